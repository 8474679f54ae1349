//! Finds a model's quote in a turn.

use std::ops::Range;

use crate::text::sentences;

/// The bytes of `turn` that `quote` repeats, whatever its case, spacing and quotation marks.
pub(super) fn find(turn: &str, quote: &str) -> Option<Range<usize>> {
    let quote = plain(quote).0;
    let quote = quote.trim_matches([' ', '.', '。']);
    let (text, sources) = plain(turn);
    // Half a word is no quote: "npm" is in "pnpm".
    let splits_word = |at: usize| {
        let is_in_word = |c: char| c.is_ascii_alphanumeric();
        text[..at].ends_with(is_in_word) && text[at..].starts_with(is_in_word)
    };
    let (start, _) = text.match_indices(quote).find(|&(start, _)| {
        !quote.is_empty() && !splits_word(start) && !splits_word(start + quote.len())
    })?;
    let range = sources[start].start..sources[start + quote.len() - 1].end;
    // A code span keeps both of its marks.
    let has =
        |at: Option<usize>| usize::from(at.and_then(|at| turn.as_bytes().get(at)) == Some(&b'`'));
    Some(range.start - has(range.start.checked_sub(1))..range.end + has(Some(range.end)))
}

/// The whole sentences that `range` touches: a quote may leave out a "never" or a "maybe".
pub(super) fn sentences_around<'a>(turn: &'a str, range: &Range<usize>) -> &'a str {
    let touched = sentences(turn).into_iter().filter(|sentence| overlap(sentence, range) > 0);
    let whole = touched.fold(range.clone(), |whole, sentence| {
        whole.start.min(sentence.start)..whole.end.max(sentence.end)
    });
    &turn[whole]
}

pub(super) fn overlap(one: &Range<usize>, other: &Range<usize>) -> usize {
    one.end.min(other.end).saturating_sub(one.start.max(other.start))
}

/// `text` without its dress, and where each byte of that came from.
pub(super) fn plain(text: &str) -> (String, Vec<Range<usize>>) {
    let (mut plain, mut sources) = (String::new(), Vec::new());
    for (at, c) in text.char_indices() {
        match c {
            '`' | '*' | '"' | '\'' | '‘' | '’' | '“' | '”' => {}
            _ if c.is_whitespace() => plain.extend((!plain.ends_with(' ')).then_some(' ')),
            _ => plain.extend(c.to_lowercase()),
        }
        sources.resize(plain.len(), at..at + c.len_utf8());
    }
    (plain, sources)
}
