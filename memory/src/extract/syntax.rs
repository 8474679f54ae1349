//! Finds a clause's subject and verb.
//!
//! This is a shallow parse: unknown words count as nouns, and only the start of a clause is read.

use super::lexicon::class::*;
use super::tokens::{Token, class_at, classes};

/// How many tokens are searched for the main verb; this keeps parsing linear.
pub const WINDOW: usize = 40;

const MODIFIER: Class = ADVERB.with(ALWAYS).with(BRACKETED);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A subject in `start..verb`, then its verb.
    Statement {
        start: usize,
        verb: usize,
    },
    /// Any "always" or "don't" in `start..verb`, then a bare verb.
    Imperative {
        start: usize,
        verb: usize,
    },
    Question,
    /// A condition, purpose or place with no main clause: "if it fails", "on Ubuntu".
    Opener,
    Fragment,
}

impl Form {
    pub fn is_whole(self) -> bool {
        !matches!(self, Self::Opener | Self::Fragment)
    }
}

pub fn parse(tokens: &[Token]) -> Form {
    let tokens = &tokens[..tokens.len().min(WINDOW)];
    let start = tokens
        .iter()
        .take_while(|token| token.is(MODIFIER | COMMA) && !token.is(ALWAYS | NEGATION))
        .count();
    let (first, second) = (class_at(tokens, start), class_at(tokens, start + 1));
    if let Some(colon) = label_length(tokens) {
        if is_question(&tokens[colon + 1..]) {
            Form::Question
        } else {
            main_clause(tokens, colon + 1)
        }
    } else if is_question(&tokens[start..]) {
        Form::Question
    } else if first.has(CONDITION | PREPOSITION | TO | REASON | SINCE)
        && !(first.has(ING) && second.has(LITERAL))
    {
        after_opener(tokens, start)
    } else if start > 0 && start == tokens.len() {
        Form::Opener
    } else {
        main_clause(tokens, start)
    }
}

/// The length of the noun phrase that labels a clause: "Branch rule: never push to main".
pub fn label_length(tokens: &[Token]) -> Option<usize> {
    let colon = tokens.iter().take(6).position(|token| token.is(COLON))?;
    is_noun_phrase(&tokens[..colon]).then_some(colon)
}

pub fn is_noun_phrase(tokens: &[Token]) -> bool {
    let is_noun = |token: &Token| !token.is(GRAMMAR | VERB | THIRD | SAY) || token.is(NOUN);
    matches!(tokens, [first, rest @ ..] if (is_noun(first) || first.is(DETERMINER) && !first.is(POINTER)) && rest.iter().all(is_noun))
}

fn is_question(tokens: &[Token]) -> bool {
    let [first, second, ..] = tokens else { return class_at(tokens, 0).has(WH) };
    let inverts = first.is(HELPER)
        && !first.is(PERSON | ANAPHOR | POINTER | THERE | MUST)
        && !first.word.starts_with("here");
    match &*first.word {
        "which" => false,
        "when" => second.is(HELPER) && !second.is(PERSON | ANAPHOR | THERE),
        "be" | "being" | "been" => false,
        "do" | "have" | "don't" | "dont" | "do not" => second.is(PERSON),
        _ => {
            first.is(WH)
                || inverts && !second.is(VERB | NEGATION | BE | ALWAYS)
                || inverts && second.is(NOUN)
        }
    }
}

/// Finds the main clause behind "if you change the schema", "to deploy" or "on a Mac".
fn after_opener(tokens: &[Token], opener: usize) -> Form {
    let starts_main = |at: usize| {
        let (previous, token, next) = (&tokens[at - 1], &tokens[at], class_at(tokens, at + 1));
        let is_order = token.is(VERB)
            && !previous.is(GRAMMAR.without(ANAPHOR))
            && (!token.is(NOUN) || next.has(DETERMINER | LITERAL | TOOL) || token.is(USE));
        let is_subject = token.is(PERSON) && !previous.is(HELPER)
            || token.is(DETERMINER | ANAPHOR) && !previous.is(VERB | THIRD | PAST | ING | GRAMMAR);
        let is_rule = token.is(ALWAYS | DONT) && !previous.is(PERSON | HELPER | ANAPHOR);
        !previous.is(CONJUNCTION | CONDITION | RELATIVE) && (is_order || is_subject || is_rule)
    };
    let after_comma =
        (opener + 2..tokens.len()).filter(|&at| tokens[at - 1].is(COMMA | COLON | THEN));
    // A condition has a subject and a verb of its own, or a gerund.
    let shortest =
        if tokens[opener].is(CONDITION) && !class_at(tokens, opener + 1).has(ING) { 3 } else { 2 };
    let unmarked = (opener + shortest..tokens.len()).filter(|&at| starts_main(at));
    // A place needs no marked subject: "in staging emails go to a sink".
    let after_place = (opener + 2..tokens.len()).take(2).filter(|&at| {
        tokens[opener].is(PREPOSITION) && !tokens[opener].is(TO) && !tokens[at - 1].is(DETERMINER)
    });
    let form_at = |at: usize| {
        if is_question(&tokens[at..]) { Form::Question } else { main_clause(tokens, at) }
    };
    let stated = after_place.map(form_at).filter(|form| matches!(form, Form::Statement { .. }));
    after_comma
        .chain(unmarked)
        .map(form_at)
        .chain(stated)
        .find(|form| form.is_whole())
        .unwrap_or(Form::Opener)
}

fn main_clause(tokens: &[Token], start: usize) -> Form {
    let skip = |class: Class, from: usize| {
        from + tokens[from..].iter().take_while(|token| token.is(class)).count()
    };
    let head = skip(MODIFIER | DONT | REQUEST, start);
    let Some(first) = tokens.get(head) else { return Form::Fragment };
    let next = class_at(tokens, head + 1);
    let imperative = Form::Imperative { start, verb: head };
    if classes(&tokens[start..head]).has(DONT | ALWAYS | REQUEST) {
        return if first.is(PREPOSITION | THERE)
            || first.is(LITERAL | TOOL) && tokens[start].is(ALWAYS)
            || first.is(HELPER) && head + 1 == tokens.len()
            || first.is(PAST | THIRD) && !first.is(VERB) && tokens[start].is(ALWAYS)
        {
            Form::Fragment
        } else {
            imperative
        };
    }
    if tokens[start].word == "not" || first.is(RELATIVE) && !first.is(POINTER) {
        return Form::Fragment;
    }
    if first.is(PERSON | THERE)
        || first.is(ANAPHOR | POINTER)
            && (first.is(HELPER) || !first.is(DETERMINER | NOUN) && !first.word.contains(' '))
    {
        let verb = if first.is(HELPER | VERB) { head } else { head + 1 };
        return if verb < tokens.len() {
            Form::Statement { start: head, verb }
        } else {
            Form::Fragment
        };
    }
    let takes_object = next.has(DETERMINER | ANAPHOR | POINTER | ME | UNIVERSAL | WH);
    let is_order = first.is(VERB) || first.word == "be" || first.is(MUST);
    if is_order
        && (takes_object
            || !first.is(NOUN | TOOL) && !next.has(HELPER | THIRD)
            || first.is(USE | REPAIR) && !next.has(HELPER | PLURAL))
    {
        return imperative;
    }
    let opens_noun_phrase =
        next.has(PLURAL) && tokens.get(head + 2).is_some_and(|token| token.word == "of");
    match finite_verb(tokens, head, is_order && !opens_noun_phrase) {
        Some(verb) => Form::Statement { start: head, verb },
        None if is_order => imperative,
        None => Form::Fragment,
    }
}

/// The verb of a clause whose subject is a noun phrase. Many words are both ("the tests run",
/// "the build fails"), so the surest signs are tried first.
fn finite_verb(tokens: &[Token], start: usize, may_be_order: bool) -> Option<usize> {
    let ends_subject = |at: usize| {
        let token = &tokens[at];
        token.is(CONDITION | COLON | BREAK | REASON) && !token.is(PAST)
            || may_be_order && token.is(RELATIVE | PERSON | ANAPHOR)
    };
    let end = (start + 1..tokens.len()).find(|&at| ends_subject(at)).unwrap_or(tokens.len());
    let before = |at: usize| {
        tokens[start..at]
            .iter()
            .rev()
            .find(|token| !token.is(MODIFIER))
            .map_or(DETERMINER, |token| token.class)
    };
    let is_free = |at: usize| {
        let is_pronoun = at == start + 1 && before(at).has(POINTER) && !tokens[at].is(NOUN);
        is_pronoun
            || !before(at).has(
                DETERMINER | PREPOSITION | TO | PERSON | RELATIVE | CONJUNCTION | COMMA | HELPER,
            )
    };
    let is_helper = |at: usize| tokens[at].is(HELPER) && !tokens[at].is(PERSON | ANAPHOR | POINTER);
    let is_present = |at: usize| {
        let (token, next) = (&tokens[at], class_at(tokens, at + 1));
        let has_plural = classes(&tokens[start..at]).has(PLURAL | THIRD | AND)
            && (before(at).has(PLURAL | THIRD)
                || !token.is(NOUN)
                || next.has(PREPOSITION | DETERMINER));
        let agrees = token.is(THIRD)
            || token.is(VERB)
                && (has_plural || !token.is(NOUN | PREPOSITION) && before(at).has(LITERAL | TOOL));
        let next_is_verb = next.has(HELPER) && !next.has(PERSON | ANAPHOR)
            || next.has(VERB) && token.is(THIRD) && !next.has(PREPOSITION | TOOL);
        let goes_on_as_noun = token.is(NOUN)
            && (next_is_verb || tokens.get(at + 1).is_some_and(|next| next.word == "of"));
        // In "run tests with make", "tests" is the object of an order.
        let is_object = may_be_order
            && token.is(NOUN)
            && (token.is(PLURAL) && !token.is(ARRANGE | TROUBLE)
                || !before(at).has(PLURAL) && !token.is(THIRD));
        // "single quotes" is a noun phrase, where "the build fails" is a clause.
        let ends_as_noun = token.is(NOUN) && at + 1 == tokens.len() && !token.is(TROUBLE);
        agrees && !goes_on_as_noun && !is_object && !ends_as_noun
    };
    let is_past = |at: usize| !may_be_order && tokens[at].is(PAST) && at + 1 < tokens.len();
    // An unknown word between a noun and an object: "the kiln vitrifies the glaze".
    let is_unlisted = |at: usize| {
        let (class, next) = (tokens[at].class, class_at(tokens, at + 1));
        let agrees = if before(at).has(PLURAL) { class == Class::NONE } else { class == PLURAL };
        let has_object = next.has(DETERMINER | LITERAL | ANAPHOR)
            || tokens[start].is(DETERMINER) && next.has(PREPOSITION | CONDITION | ADVERB);
        !may_be_order && agrees && has_object
    };
    let first = |test: &dyn Fn(usize) -> bool| (start + 1..end).find(|&at| is_free(at) && test(at));
    // "No direct commits to main" is a prohibition, not a clause.
    let is_denied = |at: usize| tokens[start].word == "no" && tokens[at].is(NOUN);
    let (helper, present) = (first(&is_helper), first(&|at| is_present(at) && !is_denied(at)));
    let sure = present.filter(|&at| {
        helper.is_none_or(|helper| {
            at < helper && (!tokens[at].is(NOUN) || class_at(tokens, at + 1).has(DETERMINER))
        })
    });
    sure.or(helper).or_else(|| first(&is_unlisted)).or_else(|| first(&is_past))
}

/// A verb with its helpers and adverbs: "has never been deployed".
pub struct Predicate {
    /// Classes of the helpers and adverbs.
    pub helpers: Class,
    /// Classes of the main verb; none in "the port is 80".
    pub head: Class,
    /// Where the object or complement starts.
    pub rest: usize,
}

pub fn predicate(tokens: &[Token], verb: usize) -> Predicate {
    let is_helper = |token: &&Token| token.is(HELPER | MODIFIER) || token.word == "all";
    let head = verb + tokens[verb..].iter().take_while(is_helper).count();
    let adverbs = tokens[..verb]
        .iter()
        .rev()
        .take_while(|token| token.is(MODIFIER))
        .fold(Class::NONE, |all, token| all | token.class);
    let helpers = adverbs | classes(&tokens[verb..head]);
    let class = class_at(tokens, head);
    let ends_in_have = tokens[verb..head]
        .iter()
        .rfind(|token| token.is(HELPER))
        .is_some_and(|token| matches!(&*token.word, "has" | "have"));
    let is_verb = if helpers.has(BE) || ends_in_have {
        class.has(PAST | ING)
    } else {
        !class.has(GRAMMAR | LITERAL) || class.has(VERB)
    };
    if is_verb && head < tokens.len() {
        Predicate { helpers, head: class, rest: head + 1 }
    } else {
        Predicate { helpers, head: Class::NONE, rest: head }
    }
}
