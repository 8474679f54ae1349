//! Finds secrets in text and takes them out.
//!
//! This runs inside hooks, so it has nothing to set up: each family of shapes is a constant table
//! and a small scanner. Time is linear in the text, because a scanner either looks a bounded way
//! around a cue or moves past what it has read.

mod command;
mod cookie;
mod cues;
mod label;
mod private_key;
mod provider;
mod scan;
mod segmented;
mod shape;
mod url;
mod value;
mod words;

use std::borrow::Cow;
use std::ops::Range;

/// What stands in the place of a secret.
pub(crate) const REDACTED: &str = "[redacted]";

/// Taking one secret out can bring a label next to another, so redaction repeats until nothing is
/// left. Text that is built to need more passes than this is redacted whole.
const MAX_PASSES: usize = 8;

/// The families of shapes. Of two that find a secret at one place, the earlier one names it.
const FAMILIES: &[fn(&str, &mut Vec<Secret>)] = &[
    private_key::find,
    provider::find,
    segmented::find,
    url::find,
    command::find,
    cookie::find,
    label::find,
];

struct Secret {
    span: Range<usize>,
    name: &'static str,
}

/// Replaces each secret with `[redacted]`. Borrowed when there is none. Idempotent.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_PASSES {
        let secrets = secrets(&text);
        if secrets.is_empty() {
            return text;
        }
        text = Cow::Owned(without(&text, &secrets));
    }
    Cow::Owned(REDACTED.to_owned())
}

/// What the first secret is, in words fit for "refused: the text holds {}", such as
/// "a GitHub token". Never the secret itself.
pub fn find_secret(text: &str) -> Option<&'static str> {
    secrets(text).first().map(|secret| secret.name)
}

/// Also one that invisible characters break up.
pub(crate) fn find_any_secret(text: &str) -> Option<&'static str> {
    find_secret(text).or_else(|| find_secret(&crate::text::visible(text)))
}

pub(crate) fn secret_spans(text: &str) -> impl Iterator<Item = Range<usize>> + use<> {
    secrets(text).into_iter().map(|secret| secret.span)
}

/// Every secret, in order of its start. Spans may overlap.
fn secrets(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    for find in FAMILIES {
        find(text, &mut found);
    }
    found.sort_by_key(|secret| secret.span.start);
    found
}

fn without(text: &str, secrets: &[Secret]) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut done = 0;
    for Secret { span, .. } in secrets {
        if span.start >= done {
            kept.push_str(&text[done..span.start]);
            kept.push_str(REDACTED);
        }
        done = done.max(span.end);
    }
    kept + &text[done..]
}
