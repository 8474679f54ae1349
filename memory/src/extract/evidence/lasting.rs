//! Signs that a clause describes how things are done or set up.

use super::{Cue, Parts, is_hazard};
use crate::extract::clauses::Clause;
use crate::extract::lexicon::class::*;
use crate::extract::shape::Shape;
use crate::extract::syntax::label_length;
use crate::extract::tokens::{class_at, classes};

pub fn cues(clause: &Clause, shape: Shape, parts: &Parts) -> Vec<Cue> {
    [subject_matter(shape, parts), generality(clause, shape, parts), framing(clause, shape)]
        .concat()
}

/// Facts are about the work, its machines and its tools.
fn subject_matter(shape: Shape, parts: &Parts) -> Vec<Cue> {
    let Parts { topic, verb, object, all, .. } = *parts;
    let is_about_work = topic.has(PROCESS | MACHINE | TOOL | COMMAND | MANNER);
    let forbids_a_step = shape == Shape::Prohibition
        && verb.has(PROCESS)
        && classes(object).has(PROCESS | MACHINE)
        && !all.has(I);
    vec![
        (is_about_work, 10),
        (!is_about_work && topic.has(CRAFT | PATH), 5),
        (verb.has(ARRANGE | LIKING) && shape != Shape::Method, 5),
        (all.has(COMMAND) && shape != Shape::Order, 10),
        (classes(object).has(TOOL) && shape != Shape::Order, 5),
        (forbids_a_step, 25),
    ]
}

/// Facts speak of every case, and have a few usual builds.
fn generality(clause: &Clause, shape: Shape, parts: &Parts) -> Vec<Cue> {
    let Parts { subject, verb, object, all, .. } = *parts;
    let tokens = clause.tokens;
    let is_stated = matches!(shape, Shape::Description | Shape::Requirement);
    let is_negated = classes(&tokens[..tokens.len() - object.len()]).has(NEGATION);
    let is_by_us = class_at(subject, 0).has(WE) || tokens[0].is(WE);
    let named = if subject.is_empty() { &object[..object.len().min(3)] } else { subject };
    let is_generic = named.first().is_some_and(|first| {
        first.is(UNIVERSAL) || !first.is(GRAMMAR) && classes(named).has(PLURAL)
    });
    let is_hazard = is_hazard(clause, parts);
    let goes_wrong = all.has(TRAP) || (verb.has(TROUBLE) || is_negated) && !tokens[0].is(CONDITION);
    vec![
        (is_stated && !is_negated && states_a_setting(parts), 15),
        (matches!(shape, Shape::Method | Shape::Requirement) && gives_a_command(clause), 25),
        (is_branch_rule(clause, shape, is_generic), 20),
        (shape == Shape::Decision && is_by_us, 10),
        (shape == Shape::Method && all.has(CONTRAST), 10),
        (is_generic, 5),
        (all.has(HABIT) || all.has(ALWAYS) && shape != Shape::Rule, 10),
        (all.has(CHANGED) && !all.has(TROUBLE), 5),
        (all.has(OURS), 5),
        (all.has(NORM), 5),
        (is_hazard, 10),
        (is_hazard && is_stated && goes_wrong && all.has(IF | TRAP | HABIT), 10),
    ]
}

/// The person said how to take it: "by the way", "from now on", "in this repo".
fn framing(clause: &Clause, shape: Shape) -> Vec<Cue> {
    let is_aside = clause.lead.has(ASIDE | REMEMBER);
    let is_project_wide = clause.tokens.iter().any(|token| token.is(OURS) && token.is(ADVERB));
    let is_listed_rule = clause.lead.has(NORM | LIKING)
        && matches!(shape, Shape::Order | Shape::Fragment | Shape::Wish);
    vec![
        (clause.lead.has(STANDING) || clause.has(STANDING), 50),
        (clause.lead.has(REMIND), 45),
        (is_listed_rule, 30),
        (is_aside, 10),
        (is_aside && !matches!(shape, Shape::Report | Shape::Order), 10),
        (is_project_wide, 5),
        (is_project_wide && matches!(shape, Shape::Method | Shape::Prohibition), 20),
    ]
}

/// Whether a clause gives a part of the work its value or its rule: "the linter is ruff", "branches
/// are named after their ticket".
fn states_a_setting(parts: &Parts) -> bool {
    let Parts { subject, topic, verb, object, all } = *parts;
    let is_part = topic.has(PROCESS | MACHINE)
        && subject.len() <= 6
        && !classes(subject).has(PATH | PAST | ME);
    let has_value =
        object.iter().take(4).any(|token| token.is(TOOL | COMMAND | PATH | URL | NUMBER));
    let is_every = subject.first().is_some_and(|first| {
        first.is(UNIVERSAL) || !first.is(GRAMMAR) && classes(subject).has(PLURAL)
    });
    let is_set =
        if verb == Class::NONE { has_value } else { verb.has(ARRANGE) && (has_value || is_every) };
    let is_policy = is_every
        && classes(object).has(PROCESS)
        && (topic.has(PROCESS) || subject[0].is(UNIVERSAL));
    let is_role = topic.has(TOOL | COMMAND)
        && verb == Class::NONE
        && classes(&object[..object.len().min(3)]).has(PROCESS | NORM)
        && !class_at(object, 0).has(PREPOSITION);
    (is_part && is_set || is_policy || is_role) && !all.has(TROUBLE)
}

/// Whether an instruction is about branches, commits or pull requests in general.
fn is_branch_rule(clause: &Clause, shape: Shape, is_generic: bool) -> bool {
    let is_general = is_generic || clause.has(UNIVERSAL | ALWAYS | CONTRAST);
    let mentions = clause
        .tokens
        .iter()
        .filter(|token| token.is(BRANCHING))
        .map(|token| 1 + usize::from(token.is(PLURAL)));
    matches!(shape, Shape::Method | Shape::Prohibition | Shape::Requirement)
        && is_general
        && mentions.sum::<usize>() > 1
        && !clause.has(I | WE | YOU)
}

/// Whether a clause says which command does a job: "run the tests with `make check`".
fn gives_a_command(clause: &Clause) -> bool {
    let tokens = clause.tokens;
    let has_purpose = tokens[0].is(TO | CONDITION)
        || label_length(tokens).is_some()
        || tokens.windows(2).any(|pair| {
            pair[0].is(COMMAND) && pair[1].is(TO | CONDITION)
                || pair[0].is(MEANS) && pair[1].is(COMMAND)
        });
    has_purpose && clause.has(COMMAND) && clause.has(PROCESS) && !clause.has(I)
}
