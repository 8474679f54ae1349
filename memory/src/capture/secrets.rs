//! Redacts what only the session gives away as a secret: a password that is repeated with no label,
//! or typed in answer to a question.
//!
//! A session keeps the length and 16 bits of a salted hash of each secret. That finds it again in
//! text, but is too little to tell it from the thousands of other strings that match.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::id::short_hash;
use crate::redact::{REDACTED, secret_spans};
use crate::text::{cap, sentences, visible};
use crate::{Act, Record, Session};

const MAX_MARKS: usize = 16;
/// A shorter one is not worth its false alarms, and a longer one is known by its shape.
const LENGTHS: std::ops::RangeInclusive<usize> = 6..=128;
/// Far more than is stored of any turn.
const MAX_BYTES: usize = 128 << 10;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Secrets {
    marks: Vec<(usize, u16)>,
    /// The agent's last words asked for a secret.
    is_asked_for: bool,
}

impl Secrets {
    pub fn hide<'a>(&mut self, session: Session, record: &'a Record) -> Cow<'a, Record> {
        let salt = short_hash(session.id.as_bytes());
        let act = match &record.act {
            Act::Prompt(text) => {
                let is_bare = !text.trim().contains(char::is_whitespace);
                if std::mem::take(&mut self.is_asked_for) && is_bare {
                    self.mark(salt, text.trim());
                }
                self.scan(salt, text).map(Act::Prompt)
            }
            Act::Reply(text) => {
                self.is_asked_for = asks_for_secret(text);
                self.scan(salt, text).map(Act::Reply)
            }
            Act::Answer { question, answer } => {
                if asks_for_secret(question) {
                    self.mark(salt, answer.trim());
                }
                self.scan(salt, answer)
                    .map(|answer| Act::Answer { question: question.clone(), answer })
            }
            Act::Command { line, error } => {
                let line = self.scan(salt, line).unwrap_or_else(|| line.clone());
                let error = error
                    .as_ref()
                    .map(|error| self.scan(salt, error).unwrap_or_else(|| error.clone()));
                Some(Act::Command { line, error })
            }
            Act::Todos { items, is_whole } => {
                let mut items = items.clone();
                for text in items.iter_mut().filter_map(|item| item.text.as_mut()) {
                    *text = self.scan(salt, text).unwrap_or_else(|| text.clone());
                }
                Some(Act::Todos { items, is_whole: *is_whole })
            }
            _ => None,
        };
        act.map_or(Cow::Borrowed(record), |act| {
            Cow::Owned(Record { key: record.key.clone(), at: record.at, act })
        })
    }

    /// Marks the secrets of `text`, and returns it without the marked ones, if it has any.
    fn scan(&mut self, salt: u64, text: &str) -> Option<String> {
        let text = cap(text, MAX_BYTES);
        let text = visible(&text);
        for span in secret_spans(&text) {
            self.mark(salt, &text[span]);
        }
        if self.marks.is_empty() {
            return None;
        }
        let is_edge = |at: usize| {
            text.is_char_boundary(at)
                && !(text[..at].ends_with(char::is_alphanumeric)
                    && text[at..].starts_with(char::is_alphanumeric))
        };
        let (mut kept, mut done) = (String::new(), 0);
        for (start, _) in text.char_indices().filter(|&(at, c)| !c.is_whitespace() && is_edge(at)) {
            let is_marked = |&&(length, hash): &&(usize, u16)| {
                let candidate = text.get(start..start + length).filter(|_| is_edge(start + length));
                candidate
                    .is_some_and(|candidate| is_unusual(candidate) && mix(salt, candidate) == hash)
            };
            if let Some((length, _)) = self.marks.iter().find(is_marked).filter(|_| start >= done) {
                kept += &text[done..start];
                kept += REDACTED;
                done = start + length;
            }
        }
        (done > 0).then(|| kept + &text[done..])
    }

    fn mark(&mut self, salt: u64, secret: &str) {
        // A closing mark may belong to the sentence or to the secret.
        let secret = secret.trim_end_matches(['.', ',', '!', '?']);
        let mark = (secret.len(), mix(salt, secret));
        if LENGTHS.contains(&secret.len()) && is_unusual(secret) && !self.marks.contains(&mark) {
            self.marks.insert(0, mark);
            self.marks.truncate(MAX_MARKS);
        }
    }
}

/// A password such as `postgres` is also a word, and must stay one.
fn is_unusual(text: &str) -> bool {
    !text.contains(char::is_whitespace)
        && (text.len() >= 14 || text.bytes().skip(1).any(|byte| !byte.is_ascii_lowercase()))
}

fn asks_for_secret(text: &str) -> bool {
    let text = text.trim_end();
    let tail = &text[text.char_indices().rev().nth(200).map_or(0, |(at, _)| at)..];
    let last =
        sentences(tail).pop().map_or(String::new(), |sentence| tail[sentence].to_lowercase());
    let is_request = last.ends_with(['?', ':'])
        || ["paste", "provide", "enter", "give me", "send"].iter().any(|verb| last.contains(verb));
    is_request
        && ["password", "passphrase", "secret", "token", "api key", "credential"]
            .iter()
            .any(|noun| last.contains(noun))
}

/// FNV-1a, which is quick enough to try at every word.
fn mix(salt: u64, text: &str) -> u16 {
    let hash = text
        .bytes()
        .fold(salt, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
    (hash ^ hash >> 21 ^ hash >> 42) as u16
}
