//! Decides whether the conversation bears a claim out, and on whose word.
//!
//! A name in lower case looks like any other word, so a claim may use no word that its exchange
//! lacks, but for a little glue.

use std::ops::Range;

use super::answer::Claim;
use super::quote::{self, overlap};
use super::unsent::Said;
use super::words::{Polarity, content, has, is_glue, is_hedged, share, substance, terms_of};
use crate::extract::{classify, prose_in};
use crate::text::{ends_in_fence, one_line, visible};
use crate::trust::is_meant;
use crate::{Draft, Kind, Role, Scope, Status, Trust, find_secret};

const MAX_TEXT_CHARS: usize = 300;
const MAX_QUOTE_CHARS: usize = 600;

/// Why a claim is dropped.
pub(super) type Objection = &'static str;

/// A claim that its turn bears out.
pub(super) struct Supported<'a> {
    pub draft: Draft,
    pub trust: Trust,
    pub turn: &'a Said,
    pub range: Range<usize>,
    /// The whole sentences of the quote.
    pub source: &'a str,
}

pub(super) fn check<'a>(claim: &Claim, turns: &'a [Said]) -> Result<Supported<'a>, Objection> {
    check_form(claim)?;
    let (index, range) = locate(&claim.quote, turns)?;
    let turn = &turns[index];
    let source = quote::sentences_around(&turn.text, &range);
    let quote = &turn.text[range.clone()];
    if source.trim_end_matches(['*', '"', ')']).ends_with(['?', '？']) || is_hedged(source) {
        return Err("it is a guess or a question");
    }

    if turn.role != Role::Reply && !is_meant(source) {
        return Err("the person only mentions it");
    }

    let exchange = exchange(turns, index);
    let words_of = |is_heard: fn(&Said) -> bool| {
        let texts = exchange.iter().filter(|turn| is_heard(turn)).map(|turn| turn.text.as_str());
        texts.collect::<Vec<_>>().join("\n")
    };
    let (everyones, persons) = (words_of(|_| true), words_of(|turn| turn.role != Role::Reply));
    let text = one_line(&claim.text);
    if share(&content(&text), &terms_of(quote)) < 0.5 || !is_made_of(&text, &everyones) {
        return Err("it says more than its quote");
    }
    if !agrees(&text, source) {
        return Err("it adds or drops a negation");
    }
    // The person's quote does not vouch for words that only the agent used.
    let is_stated = turn.role != Role::Reply && is_made_of(&text, &persons);
    let (trust, heard) =
        if is_stated { (Trust::Stated, &persons) } else { (Trust::Agent, &everyones) };
    let why = Some(one_line(&claim.why))
        .filter(|why| !content(why).is_empty() && is_made_of(why, heard) && agrees(why, heard));

    let (kind, scope) = classify(quote);
    let kind = claim.kind.unwrap_or(kind);
    let scope = match (scope, kind) {
        (_, Kind::Preference) if turn.role == Role::Reply => {
            return Err("only the person can state a preference");
        }
        (Scope::Global, _) if is_stated => Scope::Global,
        (_, Kind::Preference) => Scope::Personal,
        (Scope::Personal, Kind::Environment) => Scope::Personal,
        _ => Scope::Project,
    };
    let draft = Draft { text, why, kind, scope, status: Status::Active, quote: quote.into() };
    Ok(Supported { draft, trust, turn, range, source })
}

fn check_form(claim: &Claim) -> Result<(), Objection> {
    for (part, most) in [
        (&claim.text, MAX_TEXT_CHARS),
        (&claim.why, MAX_TEXT_CHARS),
        (&claim.quote, MAX_QUOTE_CHARS),
    ] {
        if part.chars().count() > most {
            return Err("it is too long");
        }
        if visible(part) != *part {
            return Err("it holds invisible characters");
        }
        if part.contains("[redacted") || part.contains("[forgotten") || find_secret(part).is_some()
        {
            return Err("it holds a secret, or forgotten text");
        }
    }
    let is_slight = |part: &str| {
        let words = substance(part);
        words.len() < 2 || words.iter().all(|word| is_glue(word))
    };
    // "Never npm" is short, and a fact.
    let is_prohibition = |part: &str| !(&Polarity::of(part).denied & &substance(part)).is_empty();
    if [&claim.quote, &claim.text].iter().any(|part| is_slight(part) && !is_prohibition(part)) {
        return Err("it says too little");
    }
    Ok(())
}

/// The person's turns are tried first, since the agent often repeats them.
fn locate(quote: &str, turns: &[Said]) -> Result<(usize, Range<usize>), Objection> {
    let found = turns
        .iter()
        .enumerate()
        .filter_map(|(index, turn)| quote::find(&turn.text, quote).map(|range| (index, range)));
    let first = found.min_by_key(|(index, _)| turns[*index].role == Role::Reply);
    let (index, range) = first.ok_or("its quote is in no turn")?;
    let text = &turns[index].text;
    let is_own = match turns[index].role {
        Role::Prompt => {
            prose_in(text).iter().map(|prose| overlap(prose, &range)).sum::<usize>() * 2
                >= range.len()
        }
        // What comes before the colon is the agent's question.
        Role::Answer => text.rfind(": ").is_none_or(|colon| range.end > colon + 2),
        _ => true,
    };
    let before = &text[..range.start];
    let line = &text[before.rfind('\n').map_or(0, |end| end + 1)..];
    let is_cited = ends_in_fence(before) || line.trim_start().starts_with('>');
    if is_own && !is_cited { Ok((index, range)) } else { Err("it quotes pasted text") }
}

/// From the prompt at or before `index` to the next one, with the reply that it may refer to.
fn exchange(turns: &[Said], index: usize) -> &[Said] {
    let is_prompt = |turn: &Said| turn.role == Role::Prompt;
    let start = turns[..=index].iter().rposition(is_prompt).unwrap_or(0).saturating_sub(1);
    let length = turns[index + 1..].iter().take_while(|turn| !is_prompt(turn)).count();
    &turns[start..=index + length]
}

/// Whether `heard` has each word of `text`, and each code span, number, path and flag as it stands.
fn is_made_of(text: &str, heard: &str) -> bool {
    let spans = text.split('`').skip(1).step_by(2);
    let literals = text
        .split_whitespace()
        .map(|word| word.trim_matches(|c| ".,;:!?()`\"'".contains(c)))
        .filter(|word| {
            word.contains(|c: char| c.is_ascii_digit() || "/\\._=|&$<>@".contains(c))
                || word.starts_with("--")
                || word.len() == 2 && word.starts_with('-')
        });
    let (words, heard) = (terms_of(heard), quote::plain(heard).0);
    content(text).iter().all(|term| has(&words, term))
        && spans.chain(literals).all(|literal| quote::find(&heard, literal).is_some())
}

/// Whether `text` denies nothing that `source` only affirms, and the reverse.
fn agrees(text: &str, source: &str) -> bool {
    let (text, source) = (Polarity::of(text), Polarity::of(source));
    let is_only = |term: &str, side, other| has(side, term) && !has(other, term);
    let flips_denial = text.affirmed.iter().any(|term| {
        // "Don't use npm" may well become "Use pnpm, not npm".
        is_only(term, &source.denied, &source.affirmed)
            && (text.denied.is_empty() || !is_glue(term))
    });
    let flips_assertion = text.denied.iter().any(|term| {
        source.denied.is_empty()
            || !is_glue(term) && is_only(term, &source.affirmed, &source.denied)
    });
    !flips_denial && !flips_assertion
}
