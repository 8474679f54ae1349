//! Tells what a later statement means for an earlier one, with no model.

#![allow(dead_code, reason = "the store does not call this yet")]

use crate::text::{is_stop_word, terms};

/// What a statement means for one that was made before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    /// A rewording that adds nothing.
    Same,
    /// The earlier statement is no longer true, all of it.
    Replaces { announced: bool },
    /// They may not both hold, but that is for the person to say.
    Conflicts,
    /// Both can hold.
    Independent,
}

/// A fact's text, read once so that it can be compared with many.
pub(crate) struct Statement {
    words: Vec<String>,
    terms: Vec<String>,
    announces: bool,
}

impl Statement {
    pub fn new(text: &str, _why: Option<&str>) -> Self {
        let text = text.to_lowercase().replace(" now", "\n");
        let words = text.split(|c: char| !c.is_alphanumeric());
        let words = words.filter(|word| !word.is_empty() && !is_stop_word(word));
        let words = words.take(40).map(String::from).collect();
        Self { words, terms: terms(&text), announces: text.contains('\n') }
    }

    /// Plain words of which any related fact is likely to hold at least one.
    pub fn neighbour_words(&self) -> Vec<String> {
        self.words.clone()
    }

    /// What `self`, said later, means for `earlier`.
    pub fn relation_to(&self, earlier: &Self) -> Relation {
        let is_number = |term: &String| term.parse::<u64>().is_ok();
        match (self.terms.split_last(), earlier.terms.split_last()) {
            (Some(new), Some(old)) if new == old => Relation::Same,
            (Some(new), Some(old)) if new.1 == old.1 && is_number(new.0) && is_number(old.0) => {
                Relation::Replaces { announced: self.announces }
            }
            (Some(new), Some(old)) if new.1 == old.1 && self.announces => Relation::Conflicts,
            _ => Relation::Independent,
        }
    }
}
