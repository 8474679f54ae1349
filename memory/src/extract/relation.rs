//! Tells what a clause is to the claim before it: its reason, the rest of it, or something else.

use super::claims::{Claim, FAINT};
use super::evidence::FIRM;
use super::lexicon::class::*;
use super::shape::Shape;
use super::syntax::Form;
use super::tokens::{Token, class_at};
use super::turn::Reading;

/// What a clause is to the claim before it.
#[derive(PartialEq)]
pub enum Relation {
    Reason,
    /// A contrast, consequence or remedy, without which the claim would mislead.
    Continuation,
    /// A practice that the claim before it is the reason for.
    Conclusion,
    /// What takes the place of the thing that the claim before it ends.
    Successor,
    Separate,
}

pub fn subject_of<'a>(reading: &Reading<'a>) -> Option<&'a [Token]> {
    let Form::Statement { start, verb } = reading.clause.form else { return None };
    let subject = &reading.clause.tokens[start..verb];
    let length = subject.iter().rposition(|token| !token.is(ADVERB))? + 1;
    Some(&subject[..length])
}

pub fn is_anaphoric(reading: &Reading) -> bool {
    let Form::Statement { start, verb } = reading.clause.form else { return false };
    let tokens = reading.clause.tokens;
    let is_pronoun = tokens[start].is(ANAPHOR) || tokens[start].is(POINTER) && verb <= start + 1;
    // "It takes an hour to build" refers to nothing.
    let is_dummy = class_at(tokens, start + 1).has(THIRD)
        && tokens[start + 1].word == "takes"
        && reading.clause.has(TO);
    is_pronoun && !is_dummy && start == 0
}

/// "This is a pnpm monorepo", where the pronoun can only be the project.
pub fn describes_project(reading: &Reading) -> bool {
    const KINDS: [&str; 9] = [
        "project",
        "repo",
        "repository",
        "monorepo",
        "codebase",
        "library",
        "app",
        "tool",
        "crate",
    ];
    let tokens = reading.clause.tokens;
    let Some(verb) = tokens.iter().take(2).position(|token| token.is(BE)) else { return false };
    let mut noun = tokens[verb + 1..].iter().skip(1).take_while(|token| !token.is(GRAMMAR));
    tokens.get(verb + 1).is_some_and(|article| matches!(&*article.word, "a" | "an"))
        && noun.any(|token| KINDS.contains(&&*token.word))
}

/// "We use pnpm and run the tests with `pnpm test`."
pub fn shares_we(claim: &Claim, next: &Reading) -> bool {
    let is_bare = matches!(next.clause.form, Form::Imperative { .. })
        && next.clause.joint.has(AND)
        && next.clause.lead.without(ASIDE) == Class::NONE;
    let verb = next.clause.tokens[0].class;
    is_bare
        && claim.head.shape == Shape::Practice
        && claim.why.is_none()
        && !claim.classes.has(NEGATION)
        && verb.has(ARRANGE | PROCESS)
        && !next.clause.has(ANAPHOR | POINTER | PASSING)
        && next.clause.has(PREPOSITION)
}

pub fn asks_for_repair(next: &Reading) -> bool {
    let tokens = next.clause.tokens;
    let is_vague = tokens.len() < 3 || next.clause.has(ANAPHOR | POINTER | WH);
    match next.shape {
        Shape::Order => {
            is_vague && tokens.iter().take(3).any(|token| token.is(REPAIR))
                || class_at(tokens, 1).has(ANAPHOR | POINTER) && tokens[0].is(TASK)
        }
        Shape::Question => is_vague,
        Shape::Wish => class_at(tokens, 0).has(ANAPHOR),
        _ => false,
    }
}

pub fn relation(claim: &Claim, next: &Reading) -> Relation {
    use Shape::*;
    let (clause, joint) = (&next.clause, next.clause.joint);
    let is_explained = joint.has(REASON) || joint.has(SINCE) && !joint.has(STOP);
    let concludes = joint.has(SO)
        && (matches!(next.shape, Decision | Practice)
            || next.shape == Rule && claim.weight < FAINT)
        && !clause.has(ANAPHOR | POINTER)
        && next.weight >= FAINT;
    if concludes
        && claim.why.is_none()
        && matches!(claim.head.shape, Report | Description)
        && !next.opens_block
        && !claim.dangles()
    {
        return Relation::Conclusion;
    }
    let is_fact = claim.weight >= FAINT || claim.head.is_dictated();
    if is_explained && is_fact {
        return Relation::Reason;
    }
    let restarts = clause.lead.without(claim.head.clause.lead | ASIDE | FILLER) != Class::NONE
        || clause.lead.has(ASIDE) && !claim.head.clause.lead.has(ASIDE | REMEMBER);
    if next.opens_block || restarts || clause.has(SCRUBBED) || next.shape == Question {
        return Relation::Separate;
    }
    if ends_something(claim) && succeeds(next) {
        return Relation::Successor;
    }
    if !is_fact {
        // "Poetry is gone, we use uv now" is one change, whatever its first half looks like.
        let completes = !joint.has(STOP)
            && clause.has(CHANGED)
            && is_anaphoric(next)
            && claim.head.shape == Report
            && !claim.dangles()
            && !clause.has(TROUBLE | OPINION | NEGATION);
        return if completes { Relation::Continuation } else { Relation::Separate };
    }
    let carries_on = if claim.why.is_some() { Relation::Reason } else { Relation::Continuation };
    let opens_with = |reading: &Reading, class: Class| reading.clause.tokens[0].is(class);
    let is_exception = opens_with(next, CONDITION | CONTRAST)
        || clause.tokens[0].word == "except"
        || joint.has(BUT);
    // What "on Windows" or "if CI is red" governs stays together.
    let is_governed = opens_with(claim.head, CONDITION | PREPOSITION)
        && joint.has(AND)
        && !joint.has(STOP)
        && next.weight >= FAINT;
    match clause.form {
        Form::Opener | Form::Fragment if is_exception => carries_on,
        _ if is_governed => carries_on,
        Form::Imperative { .. } if shares_we(claim, next) => Relation::Separate,
        Form::Imperative { .. } if is_remedy(claim, next) => carries_on,
        Form::Imperative { .. } => Relation::Separate,
        _ if joint.has(STOP) => across_sentences(claim, next),
        _ => within_sentence(claim, next, carries_on),
    }
}

/// "Heroku is gone", "the staging URL changed".
fn ends_something(claim: &Claim) -> bool {
    let Some([first, ..]) = subject_of(claim.head) else { return false };
    let mut words = claim.head.clause.tokens.iter().rev().skip_while(|token| token.is(CHANGED));
    let ends = match (words.next(), words.next()) {
        // "Staging is down" is an outage, where "Jenkins was shut down" is an end.
        (Some(last), Some(before)) if matches!(&*last.word, "down" | "off") => {
            matches!(&*before.word, "shut" | "switched" | "turned")
        }
        (Some(last), Some(before)) if last.is(PREPOSITION) => last.is(ENDED) && before.is(BE),
        (last, _) => last.is_some_and(|last| last.is(ENDED)),
    };
    ends && claim.rest.is_empty()
        && claim.why.is_none()
        && !first.is(PERSON | ANAPHOR)
        && !claim.classes.has(TROUBLE | SCREEN | VAGUE | NEGATION)
}

fn succeeds(next: &Reading) -> bool {
    let clause = &next.clause;
    !clause.joint.has(STOP | BUT | OR | THEN)
        && (!clause.joint.has(AND) || clause.has(CHANGED))
        && matches!(
            next.shape,
            Shape::Description | Shape::Practice | Shape::Decision | Shape::Method
        )
        && !clause.has(PASSING | TROUBLE)
        && (!is_anaphoric(next) || clause.has(LITERAL | TOOL | BRANCHING))
}

/// Whether an order finishes the claim ("..., so restart it after every change") or is today's
/// task.
fn is_remedy(claim: &Claim, order: &Reading) -> bool {
    let (clause, joint) = (&order.clause, order.clause.joint);
    let is_task =
        clause.tokens.iter().take(2).any(|token| token.is(TASK)) && order.shape == Shape::Order;
    let is_instruction = matches!(claim.head.clause.form, Form::Imperative { .. });
    let is_bare = !joint.has(PUNCTUATION) && joint.has(AND | OR);
    let replaces = claim.classes.has(NEGATION | DONT)
        && (order.shape == Shape::Method || clause.has(CONTRAST));
    match () {
        () if clause.has(POINTER | PASSING) || clause.lead.has(REQUEST) => false,
        () if joint.has(STOP) => replaces && clause.has(CONTRAST) && claim.why.is_none(),
        () if order.shape == Shape::Rule || order.shape == Shape::Prohibition => {
            clause.has(ANAPHOR)
                || joint.has(SO | BUT | OR)
                || !joint.has(AND) && claim.classes.has(TOOL) && clause.has(TOOL)
                || is_instruction
                    && !joint.has(AND)
                    && clause.has(NEGATION) != claim.classes.has(NEGATION)
        }
        () if joint.has(AND)
            && is_instruction
            && claim.classes.has(MEANS)
            && clause.has(MEANS)
            && clause.has(COMMAND)
            && !clause.has(CONDITION) =>
        {
            false
        }
        () if is_bare => is_instruction || !is_task || !class_at(clause.tokens, 1).has(DETERMINER),
        () if joint.has(THEN | BUT | OR | COLON) => is_instruction || !is_task,
        () if joint.has(AND) => false,
        () => {
            replaces
                || clause.has(ANAPHOR) && clause.has(CONDITION | HABIT | PATH | COMMAND)
                || !is_task
                    && (joint.has(SO) || claim.classes.has(TRAP | NEGATION | TROUBLE | CHANGED))
        }
    }
}

fn within_sentence(claim: &Claim, next: &Reading, carries_on: Relation) -> Relation {
    let (clause, joint) = (&next.clause, next.clause.joint);
    let refers_back = is_anaphoric(next) || clause.has(ANAPHOR | POINTER);
    let stands = next.weight >= FIRM - 5 && !refers_back;
    let is_change = claim.classes.has(CHANGED)
        || clause.has(CHANGED)
        || (claim.head.shape == Shape::Decision || claim.classes.has(DONT)) && clause.has(STANDING);
    let contrasts =
        claim.classes.has(NEGATION) != clause.has(NEGATION) && next.shape == Shape::Practice;
    match () {
        () if joint.has(SO | BUT | OR | THEN | COLON) => {
            if next.shape == Shape::Wish && joint.has(SO) { Relation::Separate } else { carries_on }
        }
        () if joint.has(AND) => {
            let is_open = !joint.has(PUNCTUATION)
                && (claim.why.is_some() || claim.last.clause.has(CONDITION));
            let is_own = stands
                && (claim.why.is_none() || next.shape != Shape::Description || next.weight >= FIRM);
            if is_open && !is_own
                || is_anaphoric(next) && next.weight > -20
                || !clause.form.is_whole()
            {
                carries_on
            } else {
                Relation::Separate
            }
        }
        () if next.shape == Shape::Wish && !clause.has(NEGATION) => Relation::Separate,
        () if (is_change || contrasts)
            && claim.why.is_none()
            && (is_change || !joint.has(BREAK)) =>
        {
            Relation::Continuation
        }
        () if stands || next.shape == claim.head.shape && !refers_back && next.weight >= 20 => {
            Relation::Separate
        }
        () if claim.invites_reason() && next.shape != Shape::Fragment => Relation::Reason,
        () if clause.has(PASSING | HEDGE) || joint.has(BREAK) && !refers_back => Relation::Separate,
        () => carries_on,
    }
}

/// A sentence is the reason for the one before when that one invites it and this one leans on it.
fn across_sentences(claim: &Claim, next: &Reading) -> Relation {
    let clause = &next.clause;
    let is_statement = matches!(
        next.shape,
        Shape::Description | Shape::Report | Shape::Hypothesis | Shape::Requirement
    ) || clause.has(WE)
        && clause.has(WANT)
        && claim.head.shape == Shape::Decision
        && !clause.has(TO);
    let is_chosen = matches!(
        claim.head.shape,
        Shape::Decision | Shape::Rule | Shape::Prohibition | Shape::Personal
    );
    let leans = is_anaphoric(next)
        || is_chosen
            && (clause.has(ANAPHOR | NEGATION | TROUBLE | WANT)
                || next.shape != Shape::Description);
    let has_own_subject =
        subject_of(claim.head).is_some_and(|subject| !subject[0].is(PERSON)) && is_anaphoric(next);
    let is_fresh = clause.joint.has(AND)
        || clause.has(PASSING | HEDGE)
        || next.weight >= FIRM - 5
            && !is_anaphoric(next)
            && !(clause.has(WANT) && clause.has(NEGATION | WE));
    match () {
        () if claim.why.is_some() => Relation::Separate,
        () if clause.joint.has(OR | BUT)
            && clause.form.is_whole()
            && !next.shape.asks()
            && next.weight < FIRM =>
        {
            Relation::Continuation
        }
        () if is_statement && leans && claim.invites_reason() && !has_own_subject && !is_fresh => {
            Relation::Reason
        }
        () => Relation::Separate,
    }
}
