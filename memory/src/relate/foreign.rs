//! Compares texts in other languages, token by token.

use super::Relation;
use super::lexicon::Role;
use super::rivalry::are_alike;
use super::tokens::{Form, Token};

pub fn is_foreign(tokens: &[Token]) -> bool {
    let words = tokens.iter().filter(|token| token.form == Form::Word);
    let foreign = words.filter(|token| {
        token.role == Role::Foreign
            || token.text.contains(|c: char| !c.is_ascii() && c.is_alphabetic())
    });
    let english = tokens.iter().filter(|token| !token.is_content() && token.role != Role::Break);
    foreign.count() >= english.count().max(1)
}

/// One changed value is flagged and retires nothing, since a "never" or an "also" would go unseen.
pub fn compare(new: &[Token], old: &[Token]) -> Relation {
    fn words(tokens: &[Token]) -> impl Iterator<Item = &Token> {
        tokens.iter().filter(|token| token.role != Role::Break)
    }
    let (new, old): (Vec<_>, Vec<_>) = (words(new).collect(), words(old).collect());
    if new.len() != old.len() {
        return Relation::Independent;
    }
    let mut differences =
        (0..new.len()).filter(|&at| new[at].text != old[at].text || new[at].sense != old[at].sense);
    let is_value = |at: usize| match new[at].form {
        Form::Member => new[at].classes().any(|class| class.is_exclusive),
        // Elsewhere a number may be a label, as in "shard 2".
        Form::Number => {
            at + 1 == new.len()
                || new[at].unit().is_some()
                || at > 0 && new[at - 1].entry.is_some_and(|entry| entry.role != Role::Generic)
        }
        form => matches!(form, Form::Clock | Form::Region | Form::Host),
    };
    match (differences.next(), differences.next()) {
        (None, _) => Relation::Same,
        (Some(at), None) if are_alike(new[at], old[at]) && is_value(at) => Relation::Conflicts,
        _ => Relation::Independent,
    }
}
