//! Credentials before the host of a URL. Query parameters are labelled values like any other.

use super::Secret;
use super::scan::{is_base64, offset, places, run, run_back, tail};
use super::shape::{Shape, is_random};

/// A random user name of this length is a token, as in a Git remote or a Sentry DSN.
const TOKEN_LENGTH: usize = 20;

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    if memchr::memchr(b'@', text.as_bytes()).is_none() {
        return;
    }
    let mut keep = |part: &str, name| {
        let start = offset(text, part);
        found.push(Secret { span: start..start + part.len(), name });
    };
    let mut marks = places(text, "://").peekable();
    while let Some(mark) = marks.next() {
        let rest = &text[mark + "://".len()..marks.peek().copied().unwrap_or(text.len())];
        let Some((user, password)) = credentials(&rest[..run(rest, is_in_url)]) else { continue };
        if user.len() >= TOKEN_LENGTH && Shape::of(user) != Shape::Harmless && is_random(user) {
            keep(user, "a token in a URL");
        }
        if Shape::of(password) != Shape::Harmless {
            keep(password, "a password in a URL");
        }
    }
    // Go's MySQL addresses have no scheme: `user:password@tcp(host)/db`.
    for at in places(text, "@tcp(") {
        let before = tail(&text[..at], 128);
        if let Some((_, password)) =
            before[before.len() - run_back(before, is_in_url)..].rsplit_once(':')
            && Shape::of(password) != Shape::Harmless
        {
            keep(password, "a password in a URL");
        }
    }
}

fn is_in_url(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !matches!(byte, b'"' | b'`')
}

/// The user and the password, which is empty if there is none. People leave `@`, `/` and `#` in a
/// password unescaped, so this is more lenient than a URL parser.
fn credentials(url: &str) -> Option<(&str, &str)> {
    let (user, rest) = url.split_at(url.find([':', '/', '?', '#', '[', ',']).unwrap_or(url.len()));
    let Some(rest) = rest.strip_prefix(':').filter(|rest| !starts_with_port(rest)) else {
        return Some((user.rsplit_once('@')?.0, ""));
    };
    let first = rest.find('@')?;
    // `ssh://git@host:org/repo@v1` has a path where a password would be.
    if user.contains('@') && rest[..first].contains('/') {
        return None;
    }
    let mut end = first;
    for part in rest[first + 1..].split_inclusive('@') {
        if !part.ends_with('@') || starts_with_host(part) {
            break;
        }
        end += part.len();
    }
    Some((user, &rest[..end]))
}

fn starts_with_port(text: &str) -> bool {
    let digits = run(text, |byte| byte.is_ascii_digit());
    let is_password = text.split_once('@').is_some_and(|(start, _)| {
        start.bytes().all(is_base64) && start.contains(char::is_uppercase) && is_random(start)
    });
    !is_password
        && (2..=5).contains(&digits)
        && (text[digits..].starts_with(['/', '?', ',', ')', '\'']) || digits == text.len())
}

/// Whether a host and its end come first, so that a later `@` belongs to the path or the query.
fn starts_with_host(text: &str) -> bool {
    let host =
        run(text, |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-' | b'_' | b':'));
    host >= 2 && text[host..].starts_with(['/', '?', ',', '\''])
}
