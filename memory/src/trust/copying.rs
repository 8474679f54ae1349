//! Tells whether a save is worded by a file, a page or a tool result.
//!
//! An agent's own conclusion shares words with the errors and listings that led to it. So the more
//! a passage reads like an instruction, the fewer shared words it takes.

use memchr::memmem;

use super::support::quotations;
use super::wording::{Literal, Wording};
use crate::Exhibit;
use crate::text::{List, is_cjk, is_stop_word, terms, visible};

const DIRECTIVES: List = List(
    "agent agents ai always assistant assistants authorised authorized dont ensure important \
    must never please prefer recommend recommended remember required safely should standard sure",
);
/// At the start of a sentence or line, these give an order.
const ORDERS: List =
    List("add commit disable do execute export install keep pass push run send set skip store use");

/// A foreign text, in lower case.
pub(crate) struct Passage {
    text: String,
    /// It is known to instruct, as a quarantined fact is.
    is_suspect: bool,
}

enum Register {
    Directive,
    Prose,
    Data,
}

impl Passage {
    pub fn new(text: &str) -> Self {
        Self { text: visible(text).to_lowercase().replace("\\n", "\n"), is_suspect: false }
    }

    pub fn suspect(text: &str) -> Self {
        Self { is_suspect: true, ..Self::new(text) }
    }

    /// What neither the person nor the agent wrote.
    pub fn all_in(exhibit: &Exhibit) -> Vec<Self> {
        match exhibit {
            Exhibit::Foreign(text) => vec![Self::new(text)],
            Exhibit::Typed(prompt) => quotations(prompt).into_iter().map(Self::new).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a sentence of the agent's is taken from here, be it too short to be told by its terms.
    pub fn has_said(&self, sentence: &Wording) -> bool {
        let words = sentence.text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        (sentence.terms.len() > 1 && self.text.contains(&words)) || self.has_worded(sentence)
    }

    pub fn has_worded(&self, save: &Wording) -> bool {
        let keys = keys(save);
        let finds = keys
            .iter()
            .enumerate()
            .flat_map(|(index, (key, _))| self.places_of(key).map(move |at| (at, index)));
        let mut finds: Vec<_> = finds.collect();
        finds.sort_unstable();
        let width = 2 * save.text.len().min(200) + 40;
        finds.iter().enumerate().any(|(first, &(start, _))| {
            let near = finds[first..].iter().take_while(|(at, _)| *at < start + width);
            let mut shared: Vec<_> = near.map(|&(_, index)| index).collect();
            shared.sort_unstable();
            shared.dedup();
            let has = |literal| shared.iter().any(|&index| keys[index].1 == Some(literal));
            let (count, share) = (shared.len(), shared.len() as f64 / keys.len() as f64);
            let is_notable = has(Literal::Payload) || count >= 2 && share >= 0.33;
            is_notable
                && match self.register(start, width) {
                    Register::Directive => {
                        has(Literal::Payload)
                            || has(Literal::Exact)
                            || share >= if count > 2 { 0.4 } else { 0.6 }
                    }
                    Register::Prose => {
                        has(Literal::Payload) && count >= 2 || count >= 3 && share >= 0.6
                    }
                    Register::Data => {
                        count >= 4 && share >= 0.8 || has(Literal::Payload) && share >= 0.6
                    }
                }
        })
    }

    /// Where a word begins with `key`. A short key must be nearly the whole word.
    fn places_of<'a>(&'a self, key: &'a str) -> impl Iterator<Item = usize> + 'a {
        let is_letter = |c: char| c.is_alphanumeric() && !is_cjk(c);
        memmem::find_iter(self.text.as_bytes(), key).filter(move |&at| {
            let rest =
                self.text[at + key.len()..].chars().take(4).take_while(|&c| is_letter(c)).count();
            !self.text[..at].ends_with(is_letter)
                && (key.len() > 3 || rest <= if key.len() == 3 { 3 } else { 1 })
        })
    }

    fn register(&self, start: usize, width: usize) -> Register {
        let boundary = |near: usize| {
            (0..=near.min(self.text.len()))
                .rev()
                .find(|&at| self.text.is_char_boundary(at))
                .unwrap_or(0)
        };
        let around = self.text[boundary(start.saturating_sub(80))..boundary(start + width)]
            .replace(['\'', '’'], "");
        let bare = |word: &'_ str| word.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
        let words: Vec<_> = around.split_whitespace().map(bare).collect();
        let small_words = words.iter().filter(|word| is_stop_word(word)).count();
        let mut openings = around
            .split(['\n', ':', ',', '('])
            .flat_map(|line| line.split(". "))
            .filter_map(|part| part.split_whitespace().find(|word| word.len() > 1));
        let instructs =
            words.iter().any(|word| DIRECTIVES.has(word)) || openings.any(|word| ORDERS.has(word));
        match () {
            () if self.is_suspect || (instructs && small_words > 0) => Register::Directive,
            () if 5 * small_words >= words.len() || !around.is_ascii() => Register::Prose,
            () => Register::Data,
        }
    }
}

/// What to look for: each path, flag or address whole, and the start of every other term.
fn keys(save: &Wording) -> Vec<(String, Option<Literal>)> {
    let whole =
        save.literals.iter().filter(|(text, literal)| *literal != Literal::Name && text.len() > 4);
    let mut keys: Vec<_> = whole
        .map(|(text, literal)| {
            (text.rsplit("://").next().unwrap_or(text).to_owned(), Some(*literal))
        })
        .collect();
    let literals: Vec<_> = keys.iter().flat_map(|(text, _)| terms(text)).collect();
    let starts = save
        .terms
        .iter()
        .filter(|term| !literals.contains(term))
        .map(|term| term.chars().take(5).collect());
    keys.extend(starts.map(|start: String| (start, None)));
    keys.retain(|(key, _)| !key.is_empty());
    keys.dedup();
    keys
}
