//! Edits to JSON and TOML text that leave every other byte alone.
//!
//! Libraries parse and give positions; the edits are splices, because a library that writes the
//! document back also normalises line endings, commas or blank lines. Removing what was added is
//! the exact inverse. A path is a list of keys, with array indexes in decimal.

pub(crate) mod json;
pub(crate) mod toml;

use serde_json::{Map, Value};

pub(crate) fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// The fields in the order in which people write them.
fn in_reading_order(fields: &Map<String, Value>) -> Vec<(&String, &Value)> {
    const FIRST: [&str; 7] = ["type", "matcher", "command", "args", "url", "httpUrl", "serverUrl"];
    let mut fields: Vec<_> = fields.iter().collect();
    fields.sort_by_key(|(key, _)| {
        (FIRST.iter().position(|first| first == key).unwrap_or(FIRST.len()), *key)
    });
    fields
}
