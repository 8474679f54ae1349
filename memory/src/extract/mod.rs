//! Finds the lasting facts in what a person typed, with no model.

use crate::{Kind, Scope, Status};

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

/// The facts in a redacted prompt, in the order they were typed.
pub fn extract(prompt: &str, reception: Reception) -> Vec<Draft> {
    let status =
        if reception == Reception::Acknowledged { Status::Active } else { Status::Candidate };
    let sentences = prompt.lines().flat_map(|line| line.split(". ")).map(str::trim);
    sentences
        .filter(|quote| is_statement(quote))
        .take(12)
        .map(|quote| {
            let sentence = quote.trim_end_matches('.');
            let (text, why) = sentence
                .split_once(" because ")
                .map_or((sentence, None), |(t, w)| (t, Some(w.into())));
            let (kind, scope) = classify(text);
            Draft { text: text.into(), why, kind, scope, status, quote: quote.into() }
        })
        .collect()
}

fn is_statement(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    let states =
        |word| matches!(word, "we" | "is" | "are" | "never" | "always" | "prefer" | "with");
    let scrubbed = lower.contains("[redacted]") || lower.contains("[forgotten]");
    !scrubbed && !lower.ends_with('?') && lower.split_whitespace().any(states)
}

/// Kind and scope for a text that is saved as it is.
pub(crate) fn classify(text: &str) -> (Kind, Scope) {
    if text.contains("prefer") {
        (Kind::Preference, Scope::Personal)
    } else if text.contains('`') && paths_in(text).is_empty() {
        (Kind::Command, Scope::Project)
    } else {
        (Kind::Convention, Scope::Project)
    }
}

/// The relative file and folder paths that a fact names, as written.
pub(crate) fn paths_in(text: &str) -> Vec<String> {
    text.split_whitespace()
        .map(|word| word.trim_matches(['`', ',', '(', ')']).trim_end_matches('.'))
        .filter(|word| word.contains('/') && !word.contains("://") && !word.starts_with(['/', '~']))
        .map(String::from)
        .collect()
}
