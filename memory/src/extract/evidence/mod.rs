//! Weighs how likely a clause is to hold beyond the current task.
//!
//! The weight is the shape's prior plus the cues that are present. It decides which clauses belong
//! together. Whether they are kept is for the scorer, which sees each cue and the sum.

mod lasting;
mod passing;

use super::clauses::Clause;
use super::lexicon::class::*;
use super::shape::Shape;
use super::syntax::{Form, predicate};
use super::tokens::{Token, classes};

/// A clause of this weight reads as a fact with no help from its turn.
pub const FIRM: i32 = 35;

/// Whether a sign is present, and what it weighs.
pub type Cue = (bool, i32);

/// Every cue, always in the same order.
pub fn cues(clause: &Clause, shape: Shape) -> Vec<Cue> {
    let parts = Parts::of(clause);
    [lasting::cues(clause, shape, &parts), passing::cues(clause, shape, &parts)].concat()
}

pub fn acts_on_pronoun(clause: &Clause, shape: Shape) -> bool {
    passing::acts_on_pronoun(clause, shape, &Parts::of(clause))
}

pub fn weigh(shape: Shape, cues: &[Cue]) -> i32 {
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
    prior + total(cues)
}

/// The weights of the cues that are present, added up.
pub fn total(cues: &[Cue]) -> i32 {
    cues.iter().filter(|(present, _)| *present).map(|(_, weight)| weight).sum()
}

pub struct Parts<'a> {
    pub subject: &'a [Token],
    /// The subject where it is a noun phrase, and otherwise all that the clause names.
    pub topic: Class,
    pub verb: Class,
    pub object: &'a [Token],
    pub all: Class,
}

impl<'a> Parts<'a> {
    pub fn of(clause: &Clause<'a>) -> Self {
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
