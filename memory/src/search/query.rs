//! Turns what a person typed into an FTS5 query in which everything is text.

use crate::text::{is_cjk, is_stop_word, searchable};

/// Words past this many are ignored, so that a pasted page is still answered quickly.
const MAX_PHRASES: usize = 48;

/// Phrases, any of which makes a match. Each holds only letters, digits and spaces.
pub(super) struct Phrases(Vec<String>);

impl Phrases {
    /// A word with punctuation inside, such as `src/db.rs`, must match as a whole.
    pub fn exact(text: &str) -> Self {
        Self::of(text.split_whitespace())
    }

    /// The pieces of such words may match alone.
    pub fn loose(text: &str) -> Self {
        let pieces = text.split(|c: char| !c.is_alphanumeric());
        Self::of(pieces.filter(|piece| piece.len() > 2 && !is_stop_word(&piece.to_lowercase())))
    }

    fn of<'a>(chunks: impl Iterator<Item = &'a str>) -> Self {
        let mut phrases: Vec<String> = Vec::new();
        for phrase in chunks.flat_map(phrases_of) {
            if !phrases.contains(&phrase) && phrases.len() < 2 * MAX_PHRASES {
                phrases.push(phrase);
            }
        }
        if !phrases.iter().all(|phrase| is_stop_word(phrase)) {
            phrases.retain(|phrase| !is_stop_word(phrase));
        }
        phrases.truncate(MAX_PHRASES);
        Self(phrases)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn to_fts(&self) -> String {
        self.0.iter().map(|phrase| format!("\"{phrase}\"")).collect::<Vec<_>>().join(" OR ")
    }
}

/// An FTS5 query for any of `words`, if one of them can be looked for.
pub(crate) fn any_of(words: &[impl AsRef<str>]) -> Option<String> {
    let phrases = Phrases::of(words.iter().map(AsRef::as_ref));
    (!phrases.is_empty()).then(|| phrases.to_fts())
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
        let fts = |text| Phrases::exact(text).to_fts();
        assert_eq!(fts("where is src/db.rs NEAR(\"a:b\"*)"), r#""src db rs" OR "near a b""#);
        assert_eq!(fts("NOT"), r#""not""#);
        assert_eq!(fts("the"), r#""the""#);
        assert_eq!(fts("用pnpm迁移前"), r#""用" OR "pnpm" OR "迁 移" OR "移 前""#);
        assert!(Phrases::exact("\" -- *").is_empty());
    }
}
