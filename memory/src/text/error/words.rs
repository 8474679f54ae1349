//! The words by which an error is known again, wherever and whenever it is printed.

use std::collections::HashSet;

use super::line::pasted_error_line;
use crate::Role;
use crate::text::{List, is_stop_word, visible};

/// Words that any failure may print.
const COMMONPLACE: List = List(
    "bash code command err error errors exit exited fail failed failure failures fatal line npm panic \
     passed process sh status test tests uncaught zsh",
);
/// An error that says less could be any error, unless it names something.
const LEAST_LETTERS: usize = 12;
const MAX_WORDS: usize = 40;
const MAX_WORDS_OF_A_BARE_ERROR: usize = 6;
const QUOTES: [char; 7] = ['\'', '"', '`', '‘', '’', '“', '”'];

/// The telling words of the error that a turn met: a command printed it, or the person pasted it.
pub(crate) fn error_words(role: Role, text: &str, error: Option<&str>) -> Option<String> {
    let pasted = || (role == Role::Prompt).then(|| pasted_error_line(text))?;
    let line = error.map(String::from).or_else(pasted)?;
    let words = telling_words(&line);
    let is_long = words.len() >= 2 && words.iter().map(String::len).sum::<usize>() >= LEAST_LETTERS;
    let is_name = |word: &str| {
        let is_class = word.ends_with("Error") || word.ends_with("Exception");
        let is_code = word.contains('_') || word.chars().skip(1).any(char::is_uppercase);
        word.len() >= 6 && is_code && !is_class && words.contains(&word.to_lowercase())
    };
    let names_something = line.split(|c| !is_in_word(c)).any(is_name)
        || words.len() >= 2 && words.iter().any(|word| word.starts_with('\''));
    ((is_long || names_something) && words.len() <= MAX_WORDS).then(|| words.join(" "))
}

/// A prompt, as it is searched for known errors.
pub(crate) struct Paste {
    /// The telling words of all lines, each with whether its line reads like a tool's output.
    words: Vec<(String, bool)>,
    distinct: HashSet<String>,
}

impl Paste {
    pub fn new(text: &str) -> Self {
        let mut words = Vec::new();
        for line in visible(text).lines() {
            let is_output =
                line.contains(": ") || line.ends_with(':') || line.contains(['[', '!', '=']);
            words.extend(telling_words(line).into_iter().map(|word| (word, is_output)));
        }
        Self { distinct: words.iter().map(|word| word.0.clone()).collect(), words }
    }

    /// If not, [`Self::holds`] is false of every error.
    pub fn may_hold_an_error(&self) -> bool {
        !self.words.is_empty() && (self.is_short() || self.words.iter().any(|word| word.1))
    }

    fn is_short(&self) -> bool {
        self.words.len() <= MAX_WORDS_OF_A_BARE_ERROR
    }

    /// Whether it has the [`error_words`] side by side, in a tool's output or with little else. One
    /// word may come between them, and they may be in any order, as shells differ.
    pub fn holds(&self, error: &str) -> bool {
        if !error.split(' ').all(|word| self.distinct.contains(word)) {
            return false;
        }
        let width = (error.split(' ').count() + 1).min(self.words.len());
        self.words.windows(width).any(|near| {
            (width == self.words.len() && self.is_short() || near.iter().any(|word| word.1))
                && error.split(' ').all(|wanted| near.iter().any(|word| word.0 == wanted))
        })
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The words of `line`, less what changes between runs: folders, positions, times and ids. What is
/// quoted is the heart of most errors, and is kept whole behind a quote.
fn telling_words(line: &str) -> Vec<String> {
    let (mut words, mut before) = (Vec::new(), "");
    let line = line.to_lowercase();
    for chunk in line.split_whitespace() {
        let is_after_port = std::mem::replace(&mut before, chunk) == "port";
        let quoted = chunk.trim_start_matches(['(', '[']).strip_prefix(QUOTES);
        if let Some((quoted, _)) = quoted.and_then(|rest| rest.split_once(QUOTES)) {
            let name = if quoted.starts_with('@') { quoted } else { last_part(quoted) };
            words.extend((!is_id(name)).then(|| format!("'{name}")));
            continue;
        }
        let name = last_part(chunk);
        let is_address = ["localhost:", ".1:", ".0:", "::"].iter().any(|host| name.contains(host));
        let pieces: Vec<_> =
            name.split(|c| !is_in_word(c)).filter(|piece| !piece.is_empty()).collect();
        for (place, &word) in pieces.iter().enumerate() {
            let is_port = is_after_port || is_address && place + 1 == pieces.len();
            let is_status = pieces.len() == 1 && word.len() == 3 && word.starts_with(['4', '5']);
            let is_steady =
                !word.starts_with(char::is_numeric) && !is_id(word) || is_port || is_status;
            if is_steady && !is_stop_word(word) && !COMMONPLACE.has(word) {
                words.push(word.to_owned());
            }
        }
    }
    words
}

fn last_part(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(path)
}

fn is_id(word: &str) -> bool {
    word.len() > 6 && word.matches(char::is_numeric).count() >= 3
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_known(error: &str, paste: &str) -> bool {
        error_words(Role::Command, "make", Some(error))
            .is_some_and(|words| Paste::new(paste).holds(&words))
    }

    #[test]
    fn an_error_is_known_in_another_dress() {
        for (error, paste) in [
            (
                "/a/src/db.ts:12:5 - error TS2345: bad argument",
                "C:\\b\\db.ts:99:1 - error TS2345: bad argument",
            ),
            (
                "Error: connect ECONNREFUSED 127.0.0.1:5432",
                "I get connect ECONNREFUSED 127.0.0.1:5432",
            ),
            (
                "fatal: bad object 9fceb02d0ae5 in pack",
                "why?\nfatal: bad object 77aa01c3e9d2\nin pack",
            ),
            ("bash: line 1: terraform: command not found", "zsh: command not found: terraform"),
            (
                "ImportError: No module named 'yaml'",
                "\x1b[1;35mImportError\x1b[0m: \x1b[35mNo module named 'yaml'",
            ),
            ("KeyError: 'id'", "Traceback (most recent call last):\nKeyError: 'id'"),
            ("npm ERR! code ERESOLVE", "npm error code ERESOLVE"),
            (
                "--- FAIL: TestSum (0.00s)",
                "the build says\n--- FAIL: TestSum (0.12s)\n sum_test.go:9: got 3",
            ),
        ] {
            assert!(is_known(error, paste), "{error}");
        }
    }

    #[test]
    fn a_like_error_a_vague_one_and_a_request_are_not_taken_for_it() {
        for (error, paste) in [
            ("Error: Cannot find module '@playwright/test'", "Error: Cannot find module 'express'"),
            ("KeyError: 'user'", "KeyError: 'user_email'"),
            (
                "TypeError: no properties (reading 'to')",
                "TypeError: no properties (reading 'html')",
            ),
            (
                "curl: (7) no route to port 8080: refused",
                "curl: (7) no route to port 6379: refused",
            ),
            ("Command failed with exit code 1", "Command failed with exit code 1"),
            ("AssertionError", "AssertionError"),
            (
                "./deploy.sh: Permission denied",
                "add a permission denied page to the deploy dashboard",
            ),
            ("Error: request timed out", "show a spinner when a request has timed out"),
        ] {
            assert!(!is_known(error, paste), "{error}");
        }
    }
}
