//! Weighs how likely a clause is to hold beyond the current task.
//!
//! The weight is the shape's prior plus the cues that are present. The figures were tuned
//! against model-labelled prompts (see `docs/facts.md`); only their sums matter, against the bars
//! in `verdict`.

mod lasting;
mod passing;

use super::clauses::Clause;
use super::lexicon::class::*;
use super::shape::Shape;
use super::syntax::{Form, predicate};
use super::tokens::{Token, classes};

/// A clause of this weight reads as a fact with no help from its turn.
pub const FIRM: i32 = 35;

pub fn weigh(clause: &Clause, shape: Shape) -> i32 {
    let prior = match shape {
        Shape::Rule => 45,
        Shape::Decision | Shape::Practice | Shape::Personal => 30,
        Shape::Description => 15,
        Shape::Requirement | Shape::Prohibition => 10,
        Shape::Method => 0,
        Shape::Wish => -20,
        Shape::Order | Shape::Fragment => -25,
        Shape::Report => -40,
        Shape::Question | Shape::Hypothesis | Shape::Quotation => -100,
    };
    let parts = Parts::of(clause);
    prior + lasting::weight(clause, shape, &parts) + passing::weight(clause, shape, &parts)
}

/// The weights of the cues that are present, added up.
pub fn total(cues: &[(bool, i32)]) -> i32 {
    cues.iter().filter(|(present, _)| *present).map(|(_, weight)| weight).sum()
}

struct Parts<'a> {
    subject: &'a [Token],
    /// The subject where it is a noun phrase, and otherwise all that the clause names.
    topic: Class,
    verb: Class,
    object: &'a [Token],
    all: Class,
}

impl<'a> Parts<'a> {
    fn of(clause: &Clause<'a>) -> Self {
        let (tokens, all) = (clause.tokens, classes(clause.tokens));
        match clause.form {
            Form::Statement { start, verb } => {
                let (subject, predicate) = (&tokens[start..verb], predicate(tokens, verb));
                let topic =
                    if tokens[start].is(PERSON | THERE) { all } else { classes(&tokens[..verb]) };
                Self {
                    subject,
                    topic,
                    verb: predicate.head,
                    object: &tokens[predicate.rest..],
                    all,
                }
            }
            Form::Imperative { verb, .. } => Self {
                subject: &[],
                topic: all,
                verb: tokens[verb].class,
                object: &tokens[verb + 1..],
                all,
            },
            _ => Self { subject: &[], topic: all, verb: Class::NONE, object: tokens, all },
        }
    }
}

/// Whether a clause gives the standing condition under which something goes wrong.
fn is_hazard(clause: &Clause, parts: &Parts) -> bool {
    // "After the upgrade" is one occasion; "after a restart" is any.
    let is_standing = |pair: &[Token]| {
        (pair[0].is(CONDITION) || pair[0].word == "without")
            && !(pair[0].word == "after" && pair[1].word == "the")
    };
    let is_conditional = clause.tokens.windows(2).any(is_standing);
    let is_about_work = parts.topic.has(PROCESS | MACHINE | TOOL | COMMAND);
    (parts.all | clause.lead).has(TRAP) || is_conditional && is_about_work && !parts.all.has(I)
}
