//! Private key blocks: PEM, OpenSSH, PGP and PuTTY.
//!
//! A block is followed by its content rather than to its closing line, so a key that is cut off
//! goes too, and the words after it stay.

use std::ops::Range;

use super::Secret;
use super::scan::{after_word, head, is_base64, offset, places, run, run_back, tail};
use super::shape::is_random;

/// Given the text and where its cue is, the key there.
type Reader = fn(&str, usize) -> Option<Range<usize>>;

const CUES: &[(&str, Reader)] =
    &[("PRIVATE KEY", armored), (PUTTY, putty), (ENCODED_BEGIN, encoded)];

const PUTTY: &str = "Private-Lines:";

/// `-----BEGIN` in base64, as Kubernetes keeps a whole PEM file, and how private kinds go on.
const ENCODED_BEGIN: &str = "LS0tLS1CRUdJTi";
const ENCODED_KINDS: &[&str] = &["BQUklWQVRF", "BSU0EgUFJJ", "BFQyBQUklW", "BPUEVOU1NI"];

const HEADERS: &[&str] = &["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];

/// The longest opening line, header, or indent and quoting between two lines.
const REACH: usize = 120;

/// A shorter run of base64 may be a word, unless it ends the block.
const FULL_LINE: usize = 16;

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    for (cue, read) in CUES {
        let mut done = 0;
        for at in places(text, cue) {
            if let Some(span) = (at >= done).then(|| read(text, at)).flatten() {
                done = span.end;
                found.push(Secret { span, name: "a private key" });
            }
        }
    }
}

fn armored(text: &str, at: usize) -> Option<Range<usize>> {
    let start = at - run_back(tail(&text[..at], REACH), |byte| is_in_armor(byte) || byte == b'-');
    let after_cue = after_armor(&text[at..])?;
    if let Some(begin) = text[start..at].rfind("BEGIN ") {
        let start = text[..start + begin].trim_end_matches('-').len();
        return Some(start..offset(text, after_body(after_cue)?));
    }
    let end = start + text[start..at].rfind("END ")?;
    Some(before_body(text[..end].trim_end_matches('-'))?.len()..offset(text, after_cue))
}

fn putty(text: &str, at: usize) -> Option<Range<usize>> {
    let count = &text[at + PUTTY.len()..];
    let rest = after_body(count.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()))?;
    let mac = after_word(skip_gap(rest), &["Private-MAC:"]).and_then(after_body);
    Some(at..offset(text, mac.unwrap_or(rest)))
}

fn encoded(text: &str, at: usize) -> Option<Range<usize>> {
    let kind = &text[at + ENCODED_BEGIN.len()..];
    ENCODED_KINDS.iter().find(|private| kind.starts_with(**private))?;
    Some(at..offset(text, after_body(kind)?))
}

fn is_in_armor(byte: u8) -> bool {
    byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' '
}

/// What comes before the last lines of a key whose start is cut off.
fn before_body(mut text: &str) -> Option<&str> {
    let mut before = None;
    for shortest in std::iter::once(1).chain(std::iter::repeat(FULL_LINE)) {
        let line = text.trim_end();
        let length = run_back(line, is_base64);
        if length < shortest {
            break;
        }
        text = &line[..line.len() - length];
        before = (length >= FULL_LINE).then_some(text);
    }
    before
}

/// What follows `RSA PRIVATE KEY-----` and the like.
fn after_armor(text: &str) -> Option<&str> {
    let length = run(head(text, REACH), is_in_armor);
    let kind = text[..length].trim_end().trim_end_matches(" BLOCK");
    kind.ends_with("PRIVATE KEY").then(|| text[length..].trim_start_matches(['-', '—', '–']))
}

/// What follows the lines of a key, if there are any.
fn after_body(mut rest: &str) -> Option<&str> {
    let mut after = None;
    let mut headers = 0;
    loop {
        let line = skip_gap(rest);
        if let Some(closed) = after_closing(line) {
            return after.and(Some(closed));
        }
        if headers < HEADERS.len() && after_word(line, HEADERS).is_some() {
            headers += 1;
            rest = &line[run(head(line, REACH), |byte| !matches!(byte, b'\n' | b'\\'))..];
            continue;
        }
        let content;
        (content, rest) = line.split_at(run(line, is_base64));
        let is_last = || {
            let next = skip_gap(rest);
            after_closing(next).is_some() || next.starts_with('=') || content.contains('=')
        };
        let is_key = content.len() >= FULL_LINE
            || content.len() >= 8 && is_random(content)
            || after.is_some() && !content.is_empty() && is_last();
        if !is_key {
            return after;
        }
        after = Some(rest);
    }
}

fn after_closing(line: &str) -> Option<&str> {
    let line = &line[run(head(line, REACH), |byte| byte == b'-')..];
    after_armor(line.strip_prefix("END ")?)
}

/// Skips line breaks, real or escaped, with the indents, quotes, numbers and marks around them.
fn skip_gap(text: &str) -> &str {
    let mut rest = text;
    while text.len() - rest.len() < REACH {
        rest = match rest.as_bytes() {
            [b'\\', b'n' | b'r' | b't', ..]
            | [b'+' | b'-', b' ' | b'\n', ..]
            | [b'/', b'/', b' ', ..] => &rest[2..],
            [
                b'\\' | b'"' | b'\'' | b',' | b'>' | b'#' | b'|' | b' ' | b'\t' | b'\r' | b'\n',
                ..,
            ] => &rest[1..],
            _ => match after_line_number(rest) {
                Some(line) => line,
                None => break,
            },
        };
    }
    rest
}

fn after_line_number(line: &str) -> Option<&str> {
    let digits = run(head(line, 6), |byte| byte.is_ascii_digit());
    line[digits..].strip_prefix(['→', '\t', ':', '|']).filter(|_| digits > 0)
}
