//! Undoes the breaking of a paragraph into lines.

use std::collections::HashSet;

use crosslore_memory::find_secret;

use super::lines::Line;
use super::strings::is_unspaced;

/// A hyphen after one of these belongs to the word.
const COMPOUNDING: &[&str] = &[
    "anti", "built", "cross", "end", "first", "high", "long", "low", "non", "open", "read", "real",
    "round", "self", "short", "single", "third", "well", "write",
];

/// A document's words in lower case, but for those that a line's end may have cut.
pub struct Words(HashSet<String>);

impl Words {
    pub fn of<'a>(lines: impl Iterator<Item = &'a Line>) -> Self {
        let (mut words, mut is_cut) = (HashSet::new(), false);
        for Line { text, .. } in lines {
            let whole = text.split(|c| !is_in_word(c)).skip(usize::from(is_cut));
            words.extend(whole.map(str::to_lowercase));
            is_cut = text.ends_with('-');
        }
        Self(words)
    }

    pub fn join(&self, lines: &[Line]) -> String {
        let widest = lines.iter().map(|line| line.width).fold(0.0, f64::max);
        let mut text = lines.first().map(|line| line.text.clone()).unwrap_or_default();
        for (line, next) in lines.iter().zip(lines.iter().skip(1)) {
            let before = line.text.rsplit(' ').next().unwrap_or_default();
            let after = next.text.split(' ').next().unwrap_or_default();
            let is_han = before.ends_with(is_unspaced) && after.starts_with(is_unspaced);
            let has_hyphen = before.strip_suffix(['-', '\u{ad}', '\u{2010}']);
            if let Some(start) = has_hyphen.filter(|start| start.ends_with(char::is_alphanumeric)) {
                if !before.ends_with('-') || self.is_one_word(start, after) {
                    text.pop();
                }
            } else if line.width < 0.7 * widest || line.width < 8.0 * line.size {
                text.push('\n');
            } else if !(is_han || is_one_secret(line, after)) {
                text.push(' ');
            }
            text += &next.text;
        }
        text
    }

    /// Whether the hyphen between the two is only there for the line's end.
    fn is_one_word(&self, before: &str, after: &str) -> bool {
        let start = before.rsplit(|c| !is_in_word(c)).next().unwrap_or_default().to_lowercase();
        let end = after.split(|c| !is_in_word(c) && !c.is_numeric()).next().unwrap_or_default();
        let has = |word: &str| self.0.contains(word);
        let is_compound = || {
            has(&format!("{start}-{end}"))
                || COMPOUNDING.contains(&&*start)
                || start.contains('-')
                || has(&start) && has(end)
        };
        !start.is_empty()
            && !end.is_empty()
            && end.chars().all(char::is_lowercase)
            && (has(&format!("{start}{end}")) || !is_compound())
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphabetic() || c == '-'
}

/// A token that is longer than the room on its line is cut anywhere, and redaction needs it whole.
fn is_one_secret(line: &Line, after: &str) -> bool {
    let is_scrambled = after.chars().skip(1).any(|c| c.is_ascii_uppercase() || c.is_ascii_digit());
    let joined = format!("{}{after}", line.text);
    is_scrambled
        && find_secret(&joined).is_some()
        && !crosslore_memory::redact(&joined).ends_with(after)
}
