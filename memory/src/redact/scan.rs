//! Small steps over text that the scanners share.

/// How many bytes at the start of `text` are accepted. All bytes outside ASCII must get the same
/// answer, so that the count falls between characters.
pub(super) fn run(text: &str, accept: impl Fn(u8) -> bool) -> usize {
    text.bytes().position(|byte| !accept(byte)).unwrap_or(text.len())
}

/// Like [`run`], from the end.
pub(super) fn run_back(text: &str, accept: impl Fn(u8) -> bool) -> usize {
    text.bytes().rev().position(|byte| !accept(byte)).unwrap_or(text.len())
}

/// At most the first `limit` bytes.
pub(super) fn head(text: &str, limit: usize) -> &str {
    let end = (0..=limit.min(text.len())).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

/// At most the last `limit` bytes.
pub(super) fn tail(text: &str, limit: usize) -> &str {
    let start = (text.len().saturating_sub(limit)..text.len()).find(|&i| text.is_char_boundary(i));
    &text[start.unwrap_or(text.len())..]
}

/// Where `cue` occurs. Most texts are short and lack it, which `contains` tells without the cost
/// of setting up a searcher.
pub(super) fn places(text: &str, cue: &str) -> impl Iterator<Item = usize> {
    text.contains(cue)
        .then(|| memchr::memmem::find_iter(text.as_bytes(), cue))
        .into_iter()
        .flatten()
}

/// Where `part`, a slice of `text`, starts in it.
pub(super) fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Whether a word can start after `before`: also after an escape such as `\n` or `%20`.
pub(super) fn is_word_start(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'0'..=b'9', _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// What follows the first of `words` that `text` starts with, in any ASCII letter case.
pub(super) fn after_word<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    words.iter().find_map(|word| {
        let (start, rest) = text.split_at_checked(word.len())?;
        let matches = start.eq_ignore_ascii_case(word);
        (matches && !(word.ends_with(is_letter) && rest.starts_with(is_letter))).then_some(rest)
    })
}

pub(super) fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

pub(super) fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches([' ', '\t', '\u{a0}', '\u{3000}'])
}

pub(super) const fn is_alphanumeric(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
}

pub(super) const fn is_hex(byte: u8) -> bool {
    byte.is_ascii_hexdigit()
}

pub(super) const fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

pub(super) const fn is_base64url(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

pub(super) const fn is_dotted(byte: u8) -> bool {
    is_base64url(byte) || byte == b'.'
}
