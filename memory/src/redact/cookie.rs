//! The values in a cookie header that could stand for a session.

use super::Secret;
use super::scan::{head, is_dotted, offset, places, run, skip_blanks};
use super::shape::Shape;

/// The header without its first letter, which comes in either case, and curl's flag.
const CUES: &[&str] = &["ookie", "OOKIE", " -b "];

/// Shorter values are preferences, such as `theme=dark`.
const SHORTEST: usize = 12;

const LONGEST_NAME: usize = 64;

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    for cue in CUES {
        let mut done = 0;
        for at in places(text, cue) {
            if at >= done {
                done = offset(text, after_cookies(text, &text[at + cue.len()..], found));
            }
        }
    }
}

fn after_cookies<'a>(text: &str, rest: &'a str, found: &mut Vec<Secret>) -> &'a str {
    let rest = rest.strip_prefix(" is ").unwrap_or(rest);
    let mut rest = rest.trim_start_matches([':', '=', ' ', '"', '\'', '`', '\\']);
    while let Some(after_name) = rest[run(head(rest, LONGEST_NAME), is_dotted)..].strip_prefix('=')
    {
        let value;
        (value, rest) = after_name.split_at(run(after_name, is_in_value));
        if value.len() >= SHORTEST && Shape::of(value) >= Shape::Mixed {
            let start = offset(text, value);
            found.push(Secret { span: start..start + value.len(), name: "a session cookie" });
        }
        rest = rest.strip_prefix(';').map_or(rest, skip_blanks);
    }
    rest
}

fn is_in_value(byte: u8) -> bool {
    byte.is_ascii_graphic() && !matches!(byte, b';' | b',' | b'"' | b'\'' | b'`' | b'\\')
}
