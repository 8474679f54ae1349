//! Where an agent said it stood: the sentences of its last reply that are worth passing on.

use crate::text::{clip, ends_in_fence, sentences};

pub(super) const GAP: &str = "[…]";
/// A reply opens with what was done, and then says or closes with what is next.
const SENTENCES_AT_EACH_PLACE: usize = 6;
const OUTLOOK: &[&str] =
    &["next", "not yet", "remaining", "remains", "still ", "to do", "todo", "left to"];

/// Those outside code, quotations and tables, with a [`GAP`] for each that is left out.
pub(super) fn own_sentences(reply: &str) -> Vec<String> {
    let own = sentences(reply).into_iter().filter_map(|range| {
        let line = reply[reply[..range.start].rfind('\n').map_or(0, |end| end + 1)..].trim_start();
        let is_foreign = line.starts_with(['>', '|'])
            || line.starts_with("```")
            || ends_in_fence(&reply[..range.start]);
        let sentence = &reply[range];
        match is_foreign {
            true => Some(GAP.into()),
            false => sentence.contains(char::is_alphabetic).then(|| for_one_line(sentence)),
        }
    });
    let mut own: Vec<String> = own.collect();
    own.dedup();
    let last = own.len().saturating_sub(SENTENCES_AT_EACH_PLACE);
    let starts = [0, own.iter().position(|it| is_outlook(it)).unwrap_or(0), last];
    for (place, sentence) in own.iter_mut().enumerate() {
        if !starts.iter().any(|&start| (start..start + SENTENCES_AT_EACH_PLACE).contains(&place)) {
            *sentence = GAP.into();
        }
    }
    own.dedup();
    own
}

/// About `max_bytes` of `words`, which keep what is still to do.
pub(super) fn shortened(words: &str, max_bytes: usize) -> String {
    let outlook = sentences(words).into_iter().find(|range| is_outlook(&words[range.clone()]));
    match outlook.filter(|range| words.len() > max_bytes && range.start > max_bytes / 3) {
        Some(range) => {
            let rest = clip(&words[range.start..], max_bytes * 2 / 3);
            format!("{} {rest}", clip(&words[..range.start], max_bytes.saturating_sub(rest.len())))
        }
        None => clip(words, max_bytes),
    }
}

fn is_outlook(sentence: &str) -> bool {
    let lower_case = sentence.to_lowercase();
    OUTLOOK.iter().any(|sign| lower_case.contains(sign))
}

/// Without markup, and with a mark where only the end of its line set it apart.
fn for_one_line(sentence: &str) -> String {
    let bare = ["- ", "* "].iter().find_map(|bullet| sentence.strip_prefix(bullet));
    let bare = bare.unwrap_or(sentence).trim_start_matches(['#', ' ']).replace("**", "");
    match bare.ends_with(|c: char| c.is_alphanumeric() || "`)".contains(c)) {
        true if sentence.starts_with('#') => bare + ":",
        true => bare + ".",
        false => bare,
    }
}
