//! Signs that a clause is about the task in hand.

use super::{Cue, Parts, is_hazard};
use crate::extract::clauses::Clause;
use crate::extract::lexicon::class::*;
use crate::extract::shape::Shape;
use crate::extract::syntax::label_length;
use crate::extract::tokens::{Token, class_at, classes};

pub fn cues(clause: &Clause, shape: Shape, parts: &Parts) -> Vec<Cue> {
    let is_stated = matches!(shape, Shape::Description | Shape::Requirement);
    let mut report = fault_or_verdict(clause, shape, parts);
    report.iter_mut().for_each(|(present, _)| *present &= is_stated);
    [
        report,
        dependence(clause, shape, parts),
        one_off(clause, shape, parts),
        mood(clause, shape, parts),
    ]
    .concat()
}

/// A statement about how the work in hand is going.
fn fault_or_verdict(clause: &Clause, shape: Shape, parts: &Parts) -> Vec<Cue> {
    let Parts { subject, topic, verb, object, all } = *parts;
    let is_troubled = (verb | classes(object)).has(TROUBLE) && !verb.has(WANT | ARRANGE)
        || topic.has(TROUBLE) && class_at(subject, 0).has(DETERMINER);
    // "unwrap is fine in tests" grants leave; "the PR is ready for review" only reports.
    let grants = object.len() > 2 && matches!(&*object[0].word, "fine" | "ok" | "okay" | "better");
    let qualifies = object.len() > 2 && (verb.has(PAST) || all.has(TRAP | NEGATION | CONTRAST));
    let judges = if verb == Class::NONE {
        class_at(object, 0).has(OPINION) && !grants
    } else {
        verb.has(OPINION) && !qualifies
    };
    let is_new = subject
        .iter()
        .any(|token| token.word == "your" || token.word == "new" && subject[0].word == "the");
    let says = |word: &str| clause.tokens.iter().any(|token| token.word == word);
    vec![
        (is_troubled && !is_hazard(clause, parts), -30),
        (judges, -30),
        (is_new, -20),
        (shape == Shape::Description && is_thin(parts), -20),
        (classes(&clause.tokens[1..]).has(I) || says("me"), -20),
        (says("my") && !all.has(MACHINE | TOOL | LIKING), -15),
        (clause.tokens[0].is(THERE), -15),
    ]
}

/// The clause would not make sense outside the conversation.
fn dependence(clause: &Clause, shape: Shape, parts: &Parts) -> Vec<Cue> {
    let Parts { subject, object, all, .. } = *parts;
    let tokens = clause.tokens;
    let points =
        tokens.iter().enumerate().any(|(at, token)| token.is(POINTER) && !is_relative(tokens, at));
    let content = tokens.iter().filter(|token| !token.is(GRAMMAR | PUNCTUATION | FILLER)).count()
        + usize::from(tokens[0].is(ANAPHOR));
    vec![
        (acts_on_pronoun(clause, shape, parts), -60),
        (tokens.iter().filter(|token| token.is(FOREIGN)).count() > 1, -60),
        (content < 2 && !all.has(TOOL | COMMAND | MANNER), -40),
        (points, -30),
        (is_vague(if subject.is_empty() { object } else { subject }), -15),
        (tokens[0].word.starts_with("here") || tokens[0].word == "their", -15),
        (all.has(QUOTED) && !all.has(COMMAND), -10),
        (clause.joint.has(REASON), -10),
        (tokens.len() > 20, -10),
    ]
}

/// "Never commit it", "always do that".
pub fn acts_on_pronoun(clause: &Clause, shape: Shape, parts: &Parts) -> bool {
    let (first, next) = (class_at(parts.object, 0), class_at(parts.object, 1));
    // "If a test fails, rerun it" and "I hate it when ..." explain their own pronoun.
    let is_explained = clause.tokens[0].is(CONDITION | REASON | SINCE) || next.has(CONDITION);
    let stands_alone = parts.object.len() == 1 || next.has(ADVERB | PREPOSITION | HABIT | COMMA);
    (first.has(ANAPHOR) || first.has(POINTER) && stands_alone)
        && !matches!(shape, Shape::Description | Shape::Requirement)
        && !is_explained
}

/// The clause is about one thing at one moment, or about the product being built.
fn one_off(clause: &Clause, shape: Shape, parts: &Parts) -> Vec<Cue> {
    let Parts { verb, object, all, .. } = *parts;
    let (tokens, first) = (clause.tokens, class_at(object, 0));
    let is_instruction = matches!(shape, Shape::Prohibition | Shape::Method | Shape::Personal);
    let is_specific = first.has(DETERMINER) && !first.has(UNIVERSAL | OURS | NEGATION);
    let approves = shape == Shape::Personal
        && verb.has(LIKING)
        && (is_specific || first.has(LITERAL | WH))
        && !all.has(CONTRAST);
    // "Bug: ...", "Step 2: ...", "eslint: 'x' is never used".
    let has_task_label = label_length(tokens).is_some_and(|length| {
        classes(&tokens[..length]).has(VAGUE | TROUBLE | SCREEN | NUMBER)
            || tokens[0].is(TOOL) && all.has(QUOTED)
    });
    vec![
        (all.has(PASSING), -40),
        (has_task_label, -40),
        (approves, -25),
        (is_about_screen(shape, parts), -20),
        (verb.has(SCREEN) && !verb.has(NOUN), -20),
        (shape == Shape::Prohibition && classes(&tokens[1..]).has(I), -20),
        (shape == Shape::Prohibition && verb.has(TASK) && is_specific, -10),
        (is_instruction && is_specific && !all.has(COMMAND | PATH | HABIT | TOOL), -10),
    ]
}

/// The clause guesses or wishes.
fn mood(clause: &Clause, shape: Shape, parts: &Parts) -> Vec<Cue> {
    let expects = parts.all.has(SHOULD)
        && matches!(shape, Shape::Description | Shape::Practice)
        && !parts.all.has(ALWAYS);
    vec![(clause.has(HEDGE), -60), (clause.has(WOULD) && shape != Shape::Personal || expects, -30)]
}

fn is_about_screen(shape: Shape, parts: &Parts) -> bool {
    let Parts { subject, topic, verb, object, all } = *parts;
    if !matches!(shape, Shape::Description | Shape::Requirement) {
        return all.has(SCREEN) && !all.has(PROCESS | TOOL | MANNER | CRAFT);
    }
    let noun = subject.iter().take_while(|token| !token.is(PREPOSITION | ADVERB)).last();
    let is_set_up = topic.has(PROCESS | MACHINE)
        || verb.has(ARRANGE) && classes(object).has(TOOL | MACHINE | PATH);
    noun.is_some_and(|noun| noun.is(SCREEN)) && !is_set_up
        || verb.has(SCREEN)
        || verb.has(WANT) && classes(object).has(SCREEN)
}

/// Whether a description says too little to be more than the state of things: "the script prints
/// nothing".
fn is_thin(parts: &Parts) -> bool {
    let Parts { subject, verb, object, all, .. } = *parts;
    let is_plain = |token: &Token| {
        token.class != Class::NONE
            && token.class != PLURAL
            && !token.is(LITERAL | TOOL | PROCESS | MACHINE | CRAFT | QUOTED)
    };
    let is_short = object.iter().filter(|token| !token.is(GRAMMAR | UNIVERSAL)).count() < 2
        && object.iter().all(is_plain);
    let is_particular =
        subject.first().is_some_and(|first| first.is(DETERMINER | UNIVERSAL) && !first.is(OURS));
    let is_lasting =
        all.has(HABIT | NORM | TRAP | CHANGED) || verb.has(ARRANGE) && !object.is_empty();
    is_particular && is_short && !is_lasting
}

/// Whether a phrase names nothing but "the file" or "any code".
fn is_vague(phrase: &[Token]) -> bool {
    let mut words = phrase.iter().filter(|token| !token.is(GRAMMAR)).peekable();
    words.peek().is_some()
        && words.all(|token| token.is(VAGUE))
        && phrase[0].is(DETERMINER | VAGUE)
        && phrase[0].word != "every"
        && phrase[0].word != "all"
}

/// Whether "that" opens a clause ("tests that touch the network") and so points at nothing.
fn is_relative(tokens: &[Token], at: usize) -> bool {
    let is_last = at + 1 == tokens.len();
    tokens[at].word == "that"
        && at > 0
        && !is_last
        && !tokens[at - 1].is(PREPOSITION | PUNCTUATION | CONJUNCTION)
        && (!tokens[at - 1].is(VERB) || tokens[at - 1].is(NOUN) || tokens[at + 1].is(GRAMMAR))
}
