//! Names what a clause does, from its subject, tense and mood.

use super::clauses::Clause;
use super::lexicon::class::*;
use super::syntax::{Form, Predicate, label_length, predicate};
use super::tokens::{Token, class_at, classes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// "Never push to main."
    Rule,
    /// "We chose SQLite", "CI has moved to Buildkite."
    Decision,
    /// "We deploy on Tuesdays."
    Practice,
    /// "I prefer tabs", "I'm on Windows."
    Personal,
    /// "The API listens on 8080", "Package manager: pnpm."
    Description,
    /// "Migrations must be reversible", "You have to start Docker first."
    Requirement,
    /// "Don't edit gen/", "No emojis in commits."
    Prohibition,
    /// "Deploy with `make ship`", "Use tabs."
    Method,
    /// "The export should be a PDF", "We need a cache."
    Wish,
    /// "Add a login page."
    Order,
    /// "The build failed", "I'm getting a 502."
    Report,
    Fragment,
    Question,
    /// "We could use Bazel."
    Hypothesis,
    /// "The readme says ..."
    Quotation,
}

impl Shape {
    /// Whether the clause wants something from the agent now.
    pub fn asks(self) -> bool {
        matches!(self, Self::Order | Self::Question | Self::Wish)
    }
}

pub fn shape(clause: &Clause) -> Shape {
    let tokens = clause.tokens;
    match clause.form {
        Form::Question => Shape::Question,
        _ if class_at(tokens, 0).has(SAY) && class_at(tokens, 0).has(PREPOSITION | PAST) => {
            Shape::Quotation
        }
        Form::Imperative { start, verb } => {
            order(clause, classes(&tokens[start..verb]), &tokens[verb..])
        }
        Form::Statement { start, verb } => {
            statement(clause, &tokens[start..verb.max(start + 1)], &predicate(tokens, verb))
        }
        Form::Opener | Form::Fragment => fragment(tokens),
    }
}

fn order(clause: &Clause, before: Class, words: &[Token]) -> Shape {
    let (verb, all) = (class_at(words, 0), classes(clause.tokens));
    let has_means = words.windows(2).any(|pair| {
        pair[0].is(MEANS)
            && (pair[1].is(COMMAND | CODE | COLON) || pair[1].is(TOOL) && words[0].word != "write")
    });
    let occasion = words_after(clause.tokens, CONDITION);
    let recurs = all.has(HABIT) && all.has(CONDITION)
        || occasion.has(YOU | ING) && all.has(PROCESS | COMMAND | MANNER | ME) && words.len() > 3
        || occasion.has(PROCESS) && all.has(COMMAND);
    let is_generic = class_at(words, 1).has(PLURAL);
    let has_purpose = all.has(COMMAND)
        && (class_at(clause.tokens, 0).has(PREPOSITION | CONDITION)
            || label_length(clause.tokens).is_some());
    match () {
        () if before.has(ALWAYS)
            || words.iter().take(4).any(|token| token.is(ALWAYS))
                && words[0].word == "make sure" =>
        {
            Shape::Rule
        }
        () if before.has(DONT) => Shape::Prohibition,
        () if clause.lead.has(REQUEST) && !verb.has(USE | DECIDE) || before.has(REQUEST) => {
            Shape::Order
        }
        () if clause.lead.has(REQUEST) => Shape::Wish,
        () if verb.has(USE)
            && (words[0].word != "write"
                || is_generic && !words[1].is(PROCESS)
                || clause.lead.has(ASIDE))
            || has_purpose =>
        {
            Shape::Method
        }
        () if (has_means || recurs) && (!verb.has(TASK) || verb.has(PROCESS) || all.has(HABIT)) => {
            Shape::Method
        }
        () if all.has(MANNER | ME)
            && (!verb.has(TASK) || all.has(HABIT))
            && all.has(CONDITION | HABIT)
            || words[0].word == "be" && all.has(MANNER) =>
        {
            Shape::Method
        }
        () if governs_process(words)
            || verb.has(BRANCHING) && (all.has(ALWAYS) || clause.tokens[0].word == "only") =>
        {
            Shape::Method
        }
        () => Shape::Order,
    }
}

/// Whether an order is about all branches or commits, not one: "open PRs against develop".
fn governs_process(words: &[Token]) -> bool {
    let (verb, object) = (&words[0], &words[1..words.len().min(4)]);
    let is_every = words.windows(2).any(|pair| {
        pair[0].is(UNIVERSAL)
            && (pair[0].is(HABIT) && pair[1].is(PROCESS | VAGUE | SCREEN) || pair[1].word == "work")
    });
    let are_all = object.iter().any(|token| token.is(PROCESS) && token.is(PLURAL))
        && !classes(object).has(DETERMINER)
        && classes(words).has(PREPOSITION);
    let is_work =
        verb.is(TASK) && verb.word != "open" || verb.word == "write" || verb.word == "run";
    is_every && classes(words).has(BRANCHING)
        || are_all && !is_work
        || verb.word == "branch" && class_at(words, 1).has(PREPOSITION)
}

/// Classes of the two tokens after the first one of a class.
fn words_after(tokens: &[Token], class: Class) -> Class {
    tokens
        .iter()
        .skip_while(|token| !token.is(class))
        .skip(1)
        .take(2)
        .fold(Class::NONE, |all, token| all | token.class)
}

fn statement(clause: &Clause, subject: &[Token], predicate: &Predicate) -> Shape {
    let Predicate { helpers, head, rest } = *predicate;
    let (who, object) = (subject[0].class, classes(&clause.tokens[rest..]));
    let is_plain_past = head.has(PAST) && !head.has(VERB) && !helpers.has(BE | MODAL);
    let is_past = is_plain_past
        || who.has(PERSON) && who.has(AUXILIARY)
        || helpers.has(PAST)
        || clause.tokens.iter().any(|token| token.word == "been");
    let is_ongoing = helpers.has(BE) && head.has(ING);
    let goes_from_to = clause.tokens[rest..].first().is_some_and(|token| token.word == "from")
        && object.has(TO)
        && object.has(LITERAL | TOOL);
    let is_settled = who.has(WE | I)
        || !who.has(ANAPHOR | ME)
            && !head.has(TROUBLE)
            && !object.has(ING)
            && classes(subject).has(PROCESS | MACHINE | TOOL | LITERAL | CRAFT);
    // "We're running Postgres 16" lasts, where "we're getting a 502" does not.
    let is_lasting = head.has(USE)
        || classes(subject).has(NORM)
        || who.has(WE) && head.has(ARRANGE) && object.has(TOOL | MACHINE | NUMBER);
    let is_deliberate =
        who.has(WE) && clause.tokens.iter().any(|token| token.is(DECIDE) && token.is(HABIT));
    let has_changed = (head.has(DECIDE) && is_settled || goes_from_to || is_deliberate)
        && (is_past || is_ongoing && who.has(WE))
        && !helpers.has(NEGATION);
    match () {
        () if (head.has(SAY)
            || subject.iter().any(|token| token.is(SAY) && token.is(PAST | THIRD)))
            && !who.has(WE | I) =>
        {
            Shape::Quotation
        }
        () if helpers.has(WOULD) => Shape::Hypothesis,
        () if who.has(YOU) => match () {
            () if is_past || is_ongoing => Shape::Report,
            () if helpers.has(ALWAYS) && helpers.has(MODAL) => Shape::Rule,
            () if helpers.has(SHOULD) => Shape::Wish,
            () if helpers.has(MODAL) || head.has(ARRANGE) || object.has(COMMAND) => {
                Shape::Requirement
            }
            () => Shape::Report,
        },
        () if who.has(I) => match () {
            () if head.has(CHANGED) || has_changed && object.has(TOOL) => Shape::Decision,
            () if is_past || helpers.has(WILL | CAN) => Shape::Report,
            () if head.has(LIKING)
                || class_at(clause.tokens, rest + 1).has(LIKING)
                || helpers.has(ALWAYS)
                    && !helpers.has(DONT)
                    && head.has(WANT | ARRANGE | PROCESS)
                || helpers.has(HABIT) =>
            {
                Shape::Personal
            }
            () if head.has(WANT) && helpers.has(NEGATION) => Shape::Prohibition,
            () if head.has(WANT)
                && class_at(clause.tokens, clause.tokens.len() - 1).has(ALWAYS) =>
            {
                Shape::Personal
            }
            () if head.has(WANT) || helpers.has(MUST | SHOULD) => Shape::Wish,
            () if (head.has(ARRANGE)
                && !helpers.has(AUXILIARY)
                && !class_at(clause.tokens, rest).has(TO)
                || head == Class::NONE && !helpers.has(NEGATION)
                || clause.tokens[rest - 1].word.starts_with("work"))
                && object.has(TOOL | MACHINE) =>
            {
                Shape::Personal
            }
            () if head.has(USE)
                || head.has(ARRANGE)
                    && !is_ongoing
                    && (object.has(UNIVERSAL) || clause.lead.has(ASIDE)) =>
            {
                Shape::Personal
            }
            () => Shape::Report,
        },
        () if has_changed => Shape::Decision,
        () if is_past && !clause.has(CHANGED) => Shape::Report,
        () if is_ongoing && !is_lasting => Shape::Report,
        () if who.has(WE) => match () {
            () if helpers.has(ALWAYS)
                && !helpers.has(WILL)
                && !(helpers.has(SHOULD) && clause.has(SCREEN)) =>
            {
                Shape::Practice
            }
            () if helpers.has(SHOULD | WILL | MUST | CAN) && !helpers.has(NEGATION)
                || head.has(WANT) && !helpers.has(NEGATION) =>
            {
                Shape::Wish
            }
            () if helpers.has(SHOULD) && clause.has(SCREEN) => Shape::Wish,
            () if helpers.has(SHOULD) || head.has(WANT) => Shape::Prohibition,
            () if helpers.has(MODAL) => Shape::Description,
            () if head.has(ARRANGE | PROCESS | LIKING)
                || head == Class::NONE && object.has(TOOL) && helpers.has(BE) =>
            {
                Shape::Practice
            }
            () => Shape::Description,
        },
        () if helpers.has(WILL) && !clause.has(TRAP | CONDITION | NEGATION | ALWAYS) => {
            Shape::Hypothesis
        }
        () if head.has(WANT)
            && !head.has(ARRANGE)
            && !helpers.has(NEGATION)
            && !who.has(UNIVERSAL) =>
        {
            Shape::Wish
        }
        () if helpers.has(SHOULD | MUST) => {
            let is_general = !who.has(DETERMINER | ANAPHOR | POINTER) || who.has(UNIVERSAL | OURS);
            let is_about_work = classes(subject).has(PROCESS | TOOL | COMMAND)
                || is_general && classes(subject).has(CRAFT | MACHINE | MANNER);
            let is_product = !is_general
                && !is_about_work
                && (classes(subject).has(SCREEN | VAGUE | ANAPHOR | POINTER)
                    || classes(subject).has(CRAFT) && !classes(subject).has(PLURAL));
            if is_about_work && is_general || helpers.has(MUST) && !is_product {
                Shape::Requirement
            } else {
                Shape::Wish
            }
        }
        () => Shape::Description,
    }
}

fn fragment(tokens: &[Token]) -> Shape {
    let all = classes(tokens);
    let label = tokens.iter().take(6).position(|token| token.is(COLON));
    let is_labelled = label.is_some_and(|colon| {
        let (name, value) = (classes(&tokens[..colon]), classes(&tokens[colon..]));
        !name.has(NUMBER | VAGUE)
            && tokens.len() < colon + 6
            && (name.has(PROCESS | MACHINE | CRAFT | TOOL)
                && (value.has(LITERAL | TOOL | PROCESS) || name.has(NORM))
                || class_at(tokens, colon + 1).has(COMMAND | TOOL))
    });
    match () {
        () if tokens.len() > 2
            && tokens[0].word == "no"
            && !all.has(TROUBLE | OPINION)
            && !tokens[1].is(WANT | MUST | GRAMMAR) =>
        {
            Shape::Prohibition
        }
        () if tokens[0].is(ALWAYS) && class_at(tokens, 1).has(COMMAND | CODE | TOOL) => Shape::Rule,
        () if is_labelled && !all.has(QUOTED) => Shape::Description,
        () if tokens.len() > 1
            && all.has(TOOL | COMMAND | CRAFT | PROCESS)
            && all.has(CONTRAST | ALWAYS | OURS | HABIT)
            && !tokens[0].is(GRAMMAR) =>
        {
            Shape::Method
        }
        () if tokens.len() > 2
            && tokens[0].is(TOOL | COMMAND)
            && classes(&tokens[1..3]).has(PREPOSITION)
            && all.has(PROCESS | CRAFT) =>
        {
            Shape::Method
        }
        () => Shape::Fragment,
    }
}
