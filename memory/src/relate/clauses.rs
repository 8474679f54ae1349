//! Splits a statement into clauses, and gathers their claims.

use super::claim::{Change, Claim, Slot};
use super::lexicon::Role::{self, *};
use super::reader;
use super::tokens::Token;

pub fn claims(tokens: &[Token]) -> Vec<Claim> {
    let mut claims: Vec<Claim> = Vec::new();
    for clause in split(tokens) {
        let mut read = reader::read(clause);
        if let Some(previous) = claims.last() {
            read.iter_mut().for_each(|claim| inherit(claim, previous, clause));
        }
        claims.append(&mut read);
    }
    let change = claims.iter().map(|claim| claim.change).max().unwrap_or_default();
    // "We renamed the branch, it's main now": the first clause only names the subject.
    let is_preamble = |claim: &Claim| {
        claim.change == Change::Switch
            && !claim.is_denied
            && claim.terms.iter().all(|term| term.frames() && !term.is_value())
    };
    let has_substance = !claims.iter().all(is_preamble);
    claims.retain(|claim| !(claim.terms.is_empty() || has_substance && is_preamble(claim)));
    let has_successor = claims.iter().any(|claim| !claim.is_denied);
    for claim in &mut claims {
        claim.is_aside |= has_successor && claim.is_denied && claim.change == Change::Switch;
        if !claim.is_denied || claim.is_aside {
            claim.change = change;
        }
    }
    claims
}

/// A clause with no subject of its own goes on about that of the clause before it.
fn inherit(claim: &mut Claim, previous: &Claim, clause: &[Token]) {
    let opener = clause.iter().find(|token| !matches!(token.role, And | Break));
    // "It is flaky, just rerun it."
    claim.is_aside |= clause[0].role == Break
        && opener.is_some_and(Token::is_content)
        && clause.get(2).is_some_and(|token| token.role == Pronoun);
    let has_subject = claim.in_slot(Slot::Subject).next().is_some();
    let fronted = previous.terms.iter().take_while(|term| term.slot == Slot::Scope);
    let has_scope = claim.in_slot(Slot::Scope).next().is_some();
    let subject = previous.in_slot(Slot::Subject).filter(|_| !has_subject);
    claim.terms.splice(..0, fronted.filter(|_| !has_scope).chain(subject).cloned());
}

/// Each clause but the first starts with the comma or "and" that joins it.
fn split(tokens: &[Token]) -> Vec<&[Token]> {
    let is_joint = |token: &Token| matches!(token.role, Break | And);
    let mut clauses = Vec::new();
    let mut start = 0;
    for at in (1..tokens.len()).filter(|&at| is_joint(&tokens[at]) && !is_joint(&tokens[at - 1])) {
        let mut next = tokens[at..].split(is_joint).filter(|part| !part.is_empty());
        if next.next().is_some_and(is_clause) && stands_alone(&tokens[start..at]) {
            clauses.push(&tokens[start..at]);
            start = at;
        }
    }
    clauses.push(&tokens[start..]);
    clauses
}

fn is_verb(role: Role) -> bool {
    matches!(role, Be | Was | Use | Link | Need | Move | Replace | Drop | Gone | We | Pronoun)
}

fn is_preposition(role: Role) -> bool {
    matches!(role, With | In | To | From | By | For | Condition)
}

fn is_clause(tokens: &[Token]) -> bool {
    // A short denial is a contrast: "with slog, not logrus".
    let is_denial = tokens[0].role == Not && tokens[0].text != "not" && tokens.len() > 2;
    is_denial || tokens.iter().any(|token| is_verb(token.role) || token.role == Open)
}

/// "In CI" and "if it fails" wait for the rest of their clause.
fn stands_alone(tokens: &[Token]) -> bool {
    let mut parts = tokens.split(|token| token.role == Break).filter(|part| !part.is_empty());
    parts.any(|part| match part[0].role {
        Condition => false,
        role if is_preposition(role) => part.iter().any(|token| is_verb(token.role)),
        _ => part.iter().any(|token| {
            is_verb(token.role) || is_preposition(token.role) || matches!(token.role, Not | Open)
        }),
    })
}
