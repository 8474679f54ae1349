//! Reads a whole prompt into weighed clauses, letting each colour those around it.

use std::ops::Range;

use super::blocks::Block;
use super::clauses::{self, Clause, FRAME};
use super::evidence::{Cue, cues, weigh};
use super::lexicon::class::*;
use super::shape::{Shape, shape};
use super::syntax::Form;
use super::tokens::{Token, class_at, classes};

#[derive(Debug)]
pub struct Reading<'a> {
    pub clause: Clause<'a>,
    pub shape: Shape,
    pub cues: Vec<Cue>,
    pub weight: i32,
    /// Whether it is part of a supposition, a quotation, a task's details or a paste.
    pub is_embedded: bool,
    pub opens_block: bool,
    /// The condition or negation that heads its list: "On Windows:", "Never:".
    pub preamble: Option<Range<usize>>,
    /// Where the "scratch that" or "Correction:" before it starts.
    pub retraction: Option<usize>,
}

impl Reading<'_> {
    /// Whether the person asked outright for this clause to be kept.
    pub fn is_dictated(&self) -> bool {
        self.clause.lead.has(REMEMBER)
            && self.shape != Shape::Question
            && self.clause.tokens.len() > 1
    }
}

/// What an embedded clause loses.
const EMBEDDED: i32 = 55;

pub fn read<'a>(blocks: &'a [(Block, Vec<Token>)]) -> Vec<Reading<'a>> {
    let mut readings: Vec<Reading> = Vec::new();
    let (mut heading, mut introduced) = (Class::NONE, false);
    let mut preamble = None;
    for (block, tokens) in blocks {
        preamble = preamble.filter(|_| block.is_item);
        introduced &= !block.follows_fence;
        let first = readings.len();
        let (mut reported, mut retraction) = (false, None);
        for tokens in tokens.split_inclusive(|token| token.is(STOP | QUERY)) {
            let (retracts, tokens) = tokens.split_at(retraction_length(tokens));
            retraction = retracts.first().map(|first| first.span.start).or(retraction);
            if tokens.is_empty() {
                continue;
            }
            let sentence = clauses::split(tokens);
            if sentence.heading.has(FRAME) {
                let looks_back =
                    !class_at(tokens, tokens.len() - 1).has(COLON) && !classes(tokens).has(PLURAL);
                match readings.last_mut() {
                    Some(last)
                        if sentence.heading.has(REMEMBER) && looks_back && !last.shape.asks() =>
                    {
                        last.clause.lead |= REMEMBER
                    }
                    _ if introduced && !sentence.heading.has(REMEMBER) => {}
                    _ => (heading, introduced) = (sentence.heading, false),
                }
            }
            let mut embedded = introduced || reported;
            for mut clause in sentence.clauses {
                clause.lead |= heading | retraction.map_or(Class::NONE, |_| RETRACT);
                if heading.has(REMEMBER) && !block.is_item {
                    heading = heading.without(REMEMBER) | ASIDE;
                }
                let shape = shape(&clause);
                let is_inside = embedded && !clause.lead.has(FRAME)
                    || clause.joint.has(COLON | SO)
                        && !clause.joint.has(STOP)
                        && readings
                            .last()
                            .is_some_and(|last| last.shape.asks() || last.clause.has(SAY));
                let cues = cues(&clause, shape);
                let weight = weigh(shape, &cues) - if is_inside { EMBEDDED } else { 0 };
                let limits = clause
                    .tokens
                    .iter()
                    .any(|token| token.is(HEDGE) || token.is(PASSING) && token.is(ADVERB));
                embedded |= limits
                    || is_inside
                    || matches!(shape, Shape::Question | Shape::Hypothesis | Shape::Quotation)
                    || shape == Shape::Wish && clause.has(SHOULD | SCREEN);
                reported |= shape == Shape::Quotation && !clause.has(QUOTED)
                    || is_inside && clause.joint.has(COLON);
                readings.push(Reading {
                    clause,
                    shape,
                    cues,
                    weight,
                    is_embedded: is_inside,
                    opens_block: readings.len() == first,
                    preamble: preamble.clone(),
                    retraction: retraction.take(),
                });
            }
        }
        // A line that ends in a colon and is no heading introduces a task's details or a paste.
        if let Some(last) =
            readings[first..].last().filter(|_| tokens.last().is_some_and(|last| last.is(COLON)))
        {
            introduced = last.shape.asks()
                || matches!(last.shape, Shape::Quotation | Shape::Report)
                || last.clause.has(POINTER | TROUBLE | SAY)
                || last.clause.tokens[0].word.starts_with("here");
            heading = Class::NONE;
            let qualifies =
                last.clause.form == Form::Opener || last.clause.has(NEGATION | DONT | ALWAYS);
            preamble = qualifies.then(|| last.clause.span().start..block.span.end);
        }
    }
    readings
}

/// How many tokens open a sentence by taking something back, with their closing mark.
fn retraction_length(sentence: &[Token]) -> usize {
    let opening = &sentence[..sentence.len().min(10)];
    let is_lead = |token: &&Token| {
        token.is(FILLER | PUNCTUATION | PERSON)
            || matches!(&*token.word, "forget" | "ignore" | "small" | "quick" | "one")
    };
    let at = opening.iter().take_while(|token| is_lead(token) && !token.is(RETRACT)).count();
    let mark = opening[at..].iter().position(|token| token.is(COMMA | COLON | BREAK | STOP));
    // "I changed my mind about X" is a clause of its own, to which the rest refers.
    let is_clause = class_at(opening, at).has(DECIDE) && class_at(opening, at + 1).has(PREPOSITION);
    mark.filter(|_| class_at(opening, at).has(RETRACT) && !is_clause)
        .map_or(0, |mark| at + mark + 1)
}
