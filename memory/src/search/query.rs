//! Cuts what a person typed into phrases, in which everything is text to FTS5.

use anyhow::Result;

use crate::extract::{is_product, paths_in};
use crate::symbols::mentions;
use crate::text::{is_cjk, is_stop_word, searchable};

/// Words past this many are ignored, so that a pasted page is still answered quickly.
const MAX_PHRASES: usize = 48;

#[derive(Clone)]
pub(super) struct Phrase {
    /// Only letters, digits and spaces; or, of a query that has none, only punctuation.
    pub words: String,
    /// It is written as code is: a path, a flag or an identifier.
    pub is_name: bool,
}

/// Phrases, any of which makes a match.
#[derive(Default)]
pub(super) struct Phrases(pub Vec<Phrase>);

impl Phrases {
    /// A word with punctuation inside, such as `src/db.rs`, must match as a whole.
    pub fn new(text: &str) -> Self {
        let phrases = Self::of(text.split_whitespace());
        if phrases.0.is_empty() && !text.contains(char::is_alphanumeric) {
            return Self(vec![Phrase { words: text.into(), is_name: false }]);
        }
        phrases
    }

    /// With its words in place of each phrase of several that is not `is_held`.
    pub fn loosened(self, is_held: impl Fn(&str) -> Result<bool>) -> Result<Self> {
        let mut loosened = Self::default();
        for phrase in self.0 {
            let is_telling = |word: &&str| word.len() > 2 && !is_stop_word(word);
            let words: Vec<_> = phrase.words.split(' ').filter(is_telling).collect();
            let is_divisible = phrase.words.contains(' ')
                && phrase.words.starts_with(|c: char| c.is_alphanumeric() && !is_cjk(c));
            if is_divisible && !words.is_empty() && !is_held(&phrase.words)? {
                words.into_iter().for_each(|word| loosened.add(word.into(), false));
            } else {
                loosened.add(phrase.words, phrase.is_name);
            }
        }
        Ok(loosened)
    }

    fn of<'a>(chunks: impl Iterator<Item = &'a str>) -> Self {
        let (mut telling, mut stop_words) = (Self::default(), Self::default());
        for chunk in chunks {
            if telling.0.len() == MAX_PHRASES {
                break;
            }
            let owner = ["'s", "’s"].iter().find_map(|ending| chunk.strip_suffix(ending));
            for words in phrases_of(owner.unwrap_or(chunk)) {
                let phrases = if is_stop_word(&words) { &mut stop_words } else { &mut telling };
                phrases.add(words, is_name(chunk));
            }
        }
        if telling.0.is_empty() { stop_words } else { telling }
    }

    fn add(&mut self, words: String, is_name: bool) {
        if self.0.len() < MAX_PHRASES && self.0.iter().all(|phrase| phrase.words != words) {
            self.0.push(Phrase { words, is_name });
        }
    }
}

/// An FTS5 query for any of `words`, if one of them can be looked for.
pub(crate) fn any_of(words: &[impl AsRef<str>]) -> Option<String> {
    let phrases = Phrases::of(words.iter().map(AsRef::as_ref)).0;
    let quoted: Vec<_> = phrases.iter().map(|phrase| format!("\"{}\"", phrase.words)).collect();
    (!quoted.is_empty()).then(|| quoted.join(" OR "))
}

fn is_name(chunk: &str) -> bool {
    let bare = chunk.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    let is_error_code =
        bare.starts_with(char::is_uppercase) && bare.matches(char::is_numeric).count() >= 3;
    let is_flag = chunk.trim_start_matches('`').starts_with("--");
    let is_code =
        || mentions(chunk).any(|mention| mention.is_code()) || !paths_in(chunk).is_empty();
    bare.len() >= 4 && !is_product(bare) && (is_error_code || is_flag || is_code())
}

/// One phrase for a run of words, and one for each pair of CJK characters.
fn phrases_of(chunk: &str) -> Vec<String> {
    let chunk = searchable(chunk).to_lowercase();
    let is_mark = |c: char| matches!(c, '\u{300}'..='\u{36f}');
    let words: Vec<_> = chunk
        .split(|c: char| !c.is_alphanumeric() && !is_mark(c))
        .filter(|word| !word.is_empty())
        .collect();
    let runs = words.chunk_by(|a, b| a.starts_with(is_cjk) == b.starts_with(is_cjk));
    runs.flat_map(|run| {
        run.windows(if run[0].starts_with(is_cjk) { run.len().min(2) } else { run.len() })
    })
    .map(|phrase| phrase.join(" "))
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_and_punctuation_become_plain_phrases() {
        let fts = |text: &str| any_of(&text.split(' ').collect::<Vec<_>>()).unwrap_or_default();
        assert_eq!(fts("where is src/db.rs NEAR(\"a:b\"*)"), r#""src db rs" OR "near a b""#);
        assert_eq!(fts("NOT"), r#""not""#);
        assert_eq!(fts("the"), r#""the""#);
        assert_eq!(fts("what's Ada's port"), r#""ada" OR "port""#);
        assert_eq!(fts("用pnpm迁移前"), r#""用" OR "pnpm" OR "迁 移" OR "移 前""#);
        assert_eq!(fts("\" -- *"), "");
    }

    #[test]
    fn names_are_told_from_words() {
        for name in
            ["charge()", "`MAX_KM`", "src/db.rs,", "useBasket", "--skip-geo", "E0382", "fs::read"]
        {
            assert!(is_name(name), "{name}");
        }
        for word in ["Done.", "e.g.", "well-known", "macOS", "1.8.4", "GitHub", "and/or", "Node.js"]
        {
            assert!(!is_name(word), "{word}");
        }
    }
}
