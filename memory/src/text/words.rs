//! Words, for comparing and searching texts.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::id::short_hash;

/// A hash that two texts share if they differ only in case, spacing, quotes, the final stop or how
/// accents are encoded. The case of a flag counts. It is stored with erased facts, so its definition
/// is frozen.
pub(crate) fn gist(text: &str) -> i64 {
    let bare = composed(text).replace(['`', '\'', '’', '"'], "");
    let words = bare.trim_end_matches(['.', '!', '。', ' ', '\n']).split_whitespace();
    let words: Vec<_> = words
        .map(|word| if word.starts_with('-') { word.into() } else { word.to_lowercase() })
        .collect();
    short_hash(words.join(" ").as_bytes()) as i64
}

/// Text from a Mac's file names or from a PDF often has its accents apart from their letters.
fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        return text.into();
    }
    text.nfc().collect()
}

/// A looser hash, of the terms alone, for a text that has enough of them to be told by.
pub(crate) fn essence(text: &str) -> Option<i64> {
    essence_of(&terms(text))
}

fn essence_of(terms: &[String]) -> Option<i64> {
    (terms.len() >= 2).then(|| short_hash(terms.join("\n").as_bytes()) as i64)
}

/// The essences of what `text` may have been before a few terms were added at its ends, or one
/// inside. To put a negation before or into a statement is to make another.
pub(crate) fn near_essences(text: &str) -> Vec<i64> {
    const MAX_ADDED: usize = 4;
    const MAX_INNER: usize = 60;
    let terms = terms(text);
    let (count, added) = (terms.len(), MAX_ADDED.min(terms.len() / 2));
    let mut essences = Vec::new();
    for start in (0..=added).take_while(|&start| terms[..start].iter().all(|it| it != "not")) {
        let ends = (count - added..=count).filter(|end| 2 * (end - start) >= count);
        essences.extend(ends.filter_map(|end| essence_of(&terms[start..end])));
    }
    for at in (0..count).filter(|&at| count <= MAX_INNER && terms[at] != "not") {
        essences.extend(essence_of(&[&terms[..at], &terms[at + 1..]].concat()));
    }
    essences
}

/// Scripts that are written without spaces between words, and Korean, which glues particles on.
pub(crate) fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'
        | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{323af}')
}

/// Makes each CJK character a word, so that a word of any length is found as a phrase.
pub(crate) fn searchable(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut spaced = String::with_capacity(text.len() * 2);
    for c in composed(text).chars() {
        if is_cjk(c) { spaced.extend([' ', c, ' ']) } else { spaced.push(c) }
    }
    spaced.into()
}

/// The words that carry meaning, in order, lower-cased and without their endings.
pub(crate) fn terms(text: &str) -> Vec<String> {
    let text = searchable(text).to_lowercase().replace(['\'', '’'], "");
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words
        .filter_map(|word| match word {
            _ if is_negation(word) => Some("not".into()),
            _ if is_stop_word(word) => None,
            _ => Some(stem(word).into()),
        })
        .collect()
}

fn stem(word: &str) -> &str {
    let endings = ["ing", "ed", "es", "s", "e"];
    let mut stems = endings.iter().filter_map(|ending| word.strip_suffix(ending));
    match stems.find(|stem| stem.len() >= 2 && !word.ends_with("ss")) {
        Some("not") => "note",
        stem => stem.unwrap_or(word),
    }
}

fn is_negation(word: &str) -> bool {
    matches!(
        word,
        "not"
            | "no"
            | "never"
            | "dont"
            | "doesnt"
            | "cant"
            | "cannot"
            | "isnt"
            | "arent"
            | "wont"
            | "mustnt"
            | "shouldnt"
    )
}

#[rustfmt::skip]
pub(crate) fn is_stop_word(word: &str) -> bool {
    matches!(
        word,
        "a" | "about" | "also" | "always" | "am" | "an" | "and" | "are" | "as" | "at" | "be" | "because" | "been"
            | "but" | "by" | "can" | "could" | "did" | "do" | "does" | "for" | "from" | "had" | "has" | "have"
            | "he" | "her" | "here" | "his" | "how" | "i" | "if" | "in" | "into" | "is" | "it" | "its" | "just"
            | "me" | "must" | "my" | "of" | "on" | "or" | "our" | "please" | "she" | "should" | "so" | "that"
            | "the" | "their" | "them" | "then" | "there" | "these" | "they" | "this" | "those" | "to" | "us"
            | "was" | "we" | "were" | "what" | "when" | "where" | "which" | "who" | "why" | "will" | "with"
            | "would" | "you" | "your"
    )
}

/// The byte ranges of lines and sentences. A stop inside a word, as in `app.toml`, ends nothing.
pub(crate) fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        let ends = matches!(c, '\n' | '。' | '！' | '？')
            || matches!(c, '.' | '!' | '?') && text[end..].starts_with(' ');
        if ends || end == text.len() {
            let sentence = &text[start..end];
            let first = start + sentence.len() - sentence.trim_start().len();
            ranges.extend(
                Some(first..start + sentence.trim_end().len()).filter(|range| !range.is_empty()),
            );
            start = end;
        }
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gist_ignores_dress_but_not_content() {
        assert_eq!(gist("Don't  use `npm`."), gist("dont use npm"));
        assert_ne!(gist("Run `git branch -D`"), gist("Run `git branch -d`"));
        assert_ne!(gist("We write C++"), gist("We write C"));
        assert_ne!(gist("Run `make -j4`"), gist("Run `make j4`"));
    }

    #[test]
    fn it_does_not_matter_how_accents_are_encoded() {
        for text in ["Le café ouvre à huit heures", "배포는 금요일에", "デプロイは金曜日"]
        {
            let apart: String = text.nfd().collect();
            assert_ne!(apart, text);
            assert_eq!((gist(&apart), terms(&apart)), (gist(text), terms(text)));
        }
        assert_ne!(gist("Use the résumé form"), gist("Use the resume form"));
    }

    #[test]
    fn a_small_addition_is_near_and_a_change_of_sense_is_not() {
        let is_near = |text| near_essences(text).contains(&essence("Deploy on Fridays").unwrap());
        assert!(is_near("Deploy on Fridays this year") && is_near("Deploy only on Fridays"));
        assert!(!is_near("Never deploy on Fridays") && !is_near("Deploy on Mondays"));
        assert!(!is_near("Deploy on Fridays needs two reviewers") && !is_near(""));
    }

    #[test]
    fn terms_keep_negation_and_drop_endings() {
        assert_eq!(terms("We don't use the caches"), terms("never using a cache"));
        assert_eq!(terms("Noted, notes"), ["note", "note"]);
    }

    #[test]
    fn sentences_end_at_stops_and_lines() {
        let text = "Edit app.toml. Then stop!\n\n 好。ok";
        let found: Vec<_> = sentences(text).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, ["Edit app.toml.", "Then stop!", "好。", "ok"]);
    }
}
