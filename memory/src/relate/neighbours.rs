//! The words to search for when looking for facts that a statement may bear on.

use super::lexicon::Role;
use super::tokens::{Form, Token};
use crate::text::is_stop_word;

const MOST_WORDS: usize = 40;
/// A long statement still leaves room for synonyms and rivals.
const MOST_OWN_WORDS: usize = 20;

pub fn neighbour_words(tokens: &[&Token]) -> Vec<String> {
    let content = || tokens.iter().filter(|token| token.is_content());
    let mut words = Vec::new();
    content().for_each(|token| add(&mut words, &token.text));
    words.truncate(MOST_OWN_WORDS);

    let mut lists: Vec<Vec<&str>> = Vec::new();
    for (token, entry) in content().filter_map(|token| Some((token, token.entry?))) {
        if token.role != Role::Generic {
            lists.push(entry.synonyms().collect());
        }
        for class in token.classes().filter(|_| token.form == Form::Member) {
            lists.push(class.members().collect());
        }
    }
    // Lists open with their commonest words, so they take turns.
    let longest = lists.iter().map(Vec::len).max().unwrap_or_default();
    for word in (0..longest).flat_map(|at| lists.iter().filter_map(move |list| list.get(at))) {
        add(&mut words, word);
    }
    words
}

fn add(words: &mut Vec<String>, text: &str) {
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        if words.len() < MOST_WORDS
            && !word.is_empty()
            && !is_stop_word(word)
            && !words.iter().any(|known| known == word)
        {
            words.push(word.into());
        }
    }
}
