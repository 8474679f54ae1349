//! Finds the lasting facts in what a person typed, with no language model.
//!
//! A prompt passes through `blocks` (prose, not pastes), `tokens`, `clauses` and `syntax`. Each
//! clause gets a `shape` and a weight from its `evidence`, in the light of its `turn`. `claims`
//! joins clauses that belong together, the trained `scorer` rates each claim, `verdict` keeps or
//! drops it, and `labels` gives it a kind and scope. `exchange` reads a prompt together with the
//! agent's words. Every step is linear, and nothing is set up at run time.

mod blocks;
mod claims;
mod clauses;
mod evidence;
mod exchange;
mod labels;
mod languages;
mod lexicon;
mod literals;
mod relation;
pub mod scorer;
mod shape;
mod syntax;
mod tokens;
mod turn;
mod verdict;

use std::collections::BTreeSet;
use std::ops::Range;

use self::blocks::Block;
use self::claims::{Borrowed, Claim};
pub(crate) use self::exchange::{adopted, answered, corrected, points_back};
pub(crate) use self::labels::classify;
use self::lexicon::class::{Class, QUERY, STOP};
pub(crate) use self::literals::{is_product, paths_in};
use self::tokens::{Token, is_scrubbed};
pub use self::verdict::Overrides;
use crate::text::one_line;
use crate::{Kind, Scope, Status};

/// The most facts that one turn yields; active ones are kept first.
const MOST_FACTS: usize = 20;
/// A longer clause, in bytes, is a passage rather than a fact, unless the person dictated it.
const LONGEST_FACT: usize = 500;

/// What the agent did with the prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reception {
    /// A short reply and no tool call.
    Acknowledged,
    /// A long reply, or a tool call.
    WorkedOn,
    /// No reply yet, or the agent was killed.
    Unknown,
}

/// A fact found in a prompt and not yet stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    /// One fact in the person's own words.
    pub text: String,
    /// The reason, without its "because".
    pub why: Option<String>,
    pub kind: Kind,
    pub scope: Scope,
    /// `Active`, or `Candidate` when unsure.
    pub status: Status,
    /// The fact's clause with its reason: an exact substring of the prompt.
    pub quote: String,
}

/// The facts in a redacted prompt, in the order they were typed: at most 20.
pub fn extract(prompt: &str, reception: Reception) -> Vec<Draft> {
    extract_with(prompt, reception, &Overrides::new())
}

pub fn extract_with(prompt: &str, reception: Reception, overrides: &Overrides) -> Vec<Draft> {
    let prose = blocks::prose(prompt);
    let (english, mut found) = sort_by_language(prompt, prose.blocks);
    let readings = turn::read(&english);
    let claims = claims::gather(&readings);
    let statuses = verdict::decide(&claims, reception, prose.beside_paste, overrides);
    found.extend(
        claims
            .iter()
            .zip(statuses)
            .filter_map(|(claim, status)| Some(Finding::of(prompt, claim, status?))),
    );

    found.retain(|finding| !is_scrubbed(&finding.text) && !is_scrubbed(&prompt[finding.quote()]));
    found.sort_by_key(|finding| (finding.status, finding.span.start));
    let mut seen = BTreeSet::new();
    found.retain(|finding| seen.len() < MOST_FACTS && seen.insert(finding.text.to_lowercase()));
    found.sort_by_key(|finding| finding.span.start);
    found.into_iter().map(|finding| finding.into_draft(prompt)).collect()
}

/// The tokens to be read as English, and the facts that were dictated in another language.
fn sort_by_language(prompt: &str, blocks: Vec<Block>) -> (Vec<(Block, Vec<Token>)>, Vec<Finding>) {
    let (mut english, mut found) = (Vec::new(), Vec::new());
    for block in blocks {
        let mut kept = Vec::new();
        for sentence in tokens::tokenize(prompt, block.span.clone())
            .split_inclusive(|token| token.is(STOP | QUERY))
        {
            match dictated(prompt, sentence) {
                Some(finding) => found.push(finding),
                None => kept.extend_from_slice(sentence),
            }
        }
        english.push((block, kept));
    }
    (english, found)
}

/// The bytes of a prompt that the person wrote, as against pasted.
pub(crate) fn prose_in(prompt: &str) -> Vec<Range<usize>> {
    blocks::prose(prompt).blocks.into_iter().map(|block| block.span).collect()
}

/// A fact that still knows its place in the prompt.
struct Finding {
    text: String,
    span: Range<usize>,
    why: Option<Range<usize>>,
    lead: Class,
    status: Status,
}

impl Finding {
    fn of(prompt: &str, claim: &Claim, status: Status) -> Self {
        let text = match claim.borrowed.clone() {
            Some(Borrowed { subject, place }) => {
                let (before, after) =
                    (&prompt[claim.text.start..place.start], &prompt[place.end..claim.text.end]);
                let subject = match prompt[subject.clone()].split_once(' ') {
                    Some((word @ ("The" | "Our" | "My"), noun)) if !before.is_empty() => {
                        format!("{} {noun}", word.to_lowercase())
                    }
                    _ => prompt[subject].to_owned(),
                };
                format!("{before}{subject} {}", expand_contraction(after.trim_start()))
            }
            None => prompt[claim.text.clone()].to_owned(),
        };
        let text = match claim.head.preamble.clone() {
            Some(preamble) => format!("{} {text}", &prompt[preamble]),
            None => text,
        };
        Self {
            text: tidy(&text),
            span: claim.text.clone(),
            why: claim.why.clone(),
            lead: claim.head.clause.lead,
            status,
        }
    }

    fn quote(&self) -> Range<usize> {
        let why = self.why.as_ref().unwrap_or(&self.span);
        self.span.start.min(why.start)..self.span.end.max(why.end)
    }

    fn into_draft(self, prompt: &str) -> Draft {
        let quote = self.quote();
        let Self { text, why, lead, status, .. } = self;
        let (kind, scope) = labels::label(&text, lead, why.is_some());
        Draft {
            text,
            why: why.map(|why| tidy(&prompt[why])),
            kind,
            scope,
            status,
            quote: prompt[quote].to_owned(),
        }
    }
}

/// The fact in a sentence that says "remember that" in another language.
fn dictated(prompt: &str, sentence: &[Token]) -> Option<Finding> {
    let last = sentence.iter().rfind(|token| !token.is(STOP))?;
    let start = sentence.first()?.span.start;
    let dictation = languages::dictation(&prompt[start..last.span.end])?;
    let in_prompt = |span: Range<usize>| start + span.start..start + span.end;
    let span = in_prompt(dictation.text);
    Some(Finding {
        text: tidy(&prompt[span.clone()]),
        span,
        why: dictation.why.map(in_prompt),
        lead: Class::NONE,
        status: Status::Active,
    })
}

/// Spells out what is left of "it's" or "they're" once the pronoun is replaced.
fn expand_contraction(text: &str) -> String {
    let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
    let verb = match first.trim_start_matches(['\'', '’']) {
        "s" => "is",
        "re" => "are",
        "ll" => "will",
        "ve" => "have",
        _ => first,
    };
    format!("{verb} {rest}")
}

/// Puts text on one line, turning a fenced command into a code span.
fn tidy(text: &str) -> String {
    match text.split_once("```").and_then(|(before, fenced)| {
        Some((before, fenced.split_once('\n')?.1.strip_suffix("```")?))
    }) {
        Some((before, command)) => format!("{} `{}`", one_line(before), command.trim()),
        None => one_line(text),
    }
}
