//! Reads the value that follows a label or a flag, bare or in any kind of quotes.

use std::ops::Range;

use super::scan::{head, is_base64url, offset, run};
use super::shape::Shape;

/// How much of a value is read to judge it. The rest is read only once it is known to be secret.
const SAMPLE: usize = 160;

const QUOTES: &[(&str, &str)] = &[
    ("\\\"", "\\\""),
    ("\"\"\"", "\"\"\""),
    ("\"", "\""),
    ("'", "'"),
    ("**`", "`**"),
    ("`", "`"),
    ("**", "**"),
    ("“", "”"),
    ("‘", "’"),
    ("„", "“"),
    ("«", "»"),
    ("「", "」"),
];

pub(super) struct Value<'a> {
    pub(super) text: &'a str,
    pub(super) shape: Shape,
    /// In quotes that mark a literal. Backticks and bold also mark names, so they do not count.
    pub(super) is_quoted: bool,
    /// What follows the value and its quotes.
    pub(super) rest: &'a str,
    /// Whether the value may go on past the sample.
    is_cut: bool,
}

impl<'a> Value<'a> {
    /// The value at the very start of `text`. It is empty, and harmless, if there is none.
    pub(super) fn read(text: &'a str) -> Self {
        let Some((inside, open, close)) =
            QUOTES.iter().find_map(|(open, close)| Some((text.strip_prefix(open)?, open, close)))
        else {
            return Self::bare(text);
        };
        let Some(length) = quoted_length(head(inside, SAMPLE), close) else {
            return Self::bare(inside);
        };
        let (text, rest) = (&inside[..length], &inside[length + close.len()..]);
        let is_quoted = !open.starts_with(['`', '*']);
        Self { text, shape: Shape::of(text), is_quoted, rest, is_cut: false }
    }

    /// All of `text`, as the caller has found its end.
    pub(super) fn exactly(text: &'a str) -> Self {
        Self { text, shape: Shape::of(text), is_quoted: false, rest: "", is_cut: false }
    }

    fn bare(source: &'a str) -> Self {
        let sample = head(source, SAMPLE);
        let length = bare_length(sample);
        let whole = &source[..length];
        let text = whole.trim_end_matches(['.', ',', ';', ':', '?', ')', ']', '}', '\\']);
        // With a colon after it, this is the next key of a mapping.
        let is_key = whole.ends_with(':') && source[length..].starts_with([' ', '\n', '\r']);
        let shape = if is_key { Shape::Harmless } else { Shape::of(text) };
        let is_cut = length == sample.len() && length < source.len();
        Self { text, shape, is_quoted: false, rest: &source[text.len()..], is_cut }
    }

    /// The password of `user:password`.
    pub(super) fn after_user(self, separator: char) -> Option<Self> {
        let (_, text) = self.text.split_once(separator)?;
        Some(Self { text, shape: Shape::of(text), ..self })
    }

    /// Where the whole value is in the `source` that it was read from.
    pub(super) fn span(&self, source: &str) -> Range<usize> {
        let start = offset(source, self.text);
        let end = start + self.text.len();
        start..end + if self.is_cut { bare_length(&source[end..]) } else { 0 }
    }
}

fn quoted_length(inside: &str, close: &str) -> Option<usize> {
    // In `ask("Password: ") + "…"` the quote ends a string rather than starting one.
    if inside.starts_with(' ')
        || [") ", ", ", "; ", ");", ",\""].iter().any(|end| inside.starts_with(end))
    {
        return None;
    }
    let line = inside.lines().next()?;
    let mut ends = line.match_indices(close).map(|(at, _)| at);
    ends.find(|&at| {
        !line[..at].ends_with('\\')
            && !line[at + close.len()..].starts_with(|c: char| c.is_ascii_alphanumeric())
    })
}

fn bare_length(text: &str) -> usize {
    let ends_here = |&(at, c): &(usize, char)| {
        let rest = &text[at + c.len_utf8()..];
        match c {
            '"' | '\'' | '`' => at == 0 || !rest.starts_with(|c: char| c.is_ascii_alphanumeric()),
            '\\' => rest.starts_with(['n', 'r', '"']),
            '<' => rest.starts_with('/'),
            '&' | ';' | ',' => starts_with_field(rest),
            // From here on come typographic marks and scripts that put no space after a value.
            _ => c.is_whitespace() || c >= '\u{2000}',
        }
    };
    text.char_indices().find(ends_here).map_or(text.len(), |(at, _)| at)
}

/// Whether the next field of a query, a connection string or a JSON object starts here.
fn starts_with_field(text: &str) -> bool {
    let name = run(head(text, 32), |byte| is_base64url(byte) || byte == b' ');
    name > 0 && text[name..].starts_with('=') || text.starts_with('"')
}
