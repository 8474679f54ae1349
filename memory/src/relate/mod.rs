//! Tells what a later statement means for an earlier one, with no model.
//!
//! A text becomes `tokens`, then `clauses`, and the `reader` turns each clause into claims: words
//! in slots, affirmed or denied. `compare` sets claim against claim, asking `rivalry` whether two
//! values compete. A wrong `Replaces` or `Same` loses a true fact, so both need every word of both
//! statements to be accounted for.

mod claim;
mod clauses;
mod compare;
mod context;
mod foreign;
mod lexicon;
mod neighbours;
mod reader;
mod readings;
mod rivalry;
#[cfg(test)]
mod tests;
mod tokens;
mod value;

use self::claim::{Change, Claim};
use self::compare::compare;
pub(crate) use self::readings::Readings;
use self::tokens::{Token, tokenize};
use crate::text::cap;

/// A longer text is a passage: it is not read, and relates only to its own copy.
const MOST_TOKENS: usize = 80;
const MOST_BYTES: usize = 2000;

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

impl Relation {
    fn gravest(relations: impl Iterator<Item = Self>) -> Self {
        let gravity = |relation: &Self| match relation {
            Self::Independent => 0,
            Self::Conflicts => 1,
            Self::Replaces { .. } => 2,
            // What is said again still holds, whatever else is said with it.
            Self::Same => 3,
        };
        relations.max_by_key(gravity).unwrap_or(Self::Independent)
    }
}

/// A fact's text, read once so that it can be compared with many.
pub(crate) struct Statement {
    text: String,
    tokens: Vec<Token>,
    is_foreign: bool,
    /// The text itself goes on with "because", which a repeat would lose.
    holds_reason: bool,
    claims: Vec<Claim>,
    /// Changes that the reason announces: "because we dropped npm".
    grounds: Vec<Claim>,
}

impl Statement {
    pub fn new(text: &str, why: Option<&str>) -> Self {
        let read = |tokens: &[Token]| {
            if tokens.len() > MOST_TOKENS { Vec::new() } else { clauses::claims(tokens) }
        };
        let tokens = tokenize(&cap(text, MOST_BYTES));
        let because = tokens.iter().position(|token| token.text == "because").filter(|&at| at > 0);
        let (fact, reason) = tokens.split_at(because.unwrap_or(tokens.len()));
        let claims = if text.len() > MOST_BYTES { Vec::new() } else { read(fact) };
        let why = why.filter(|why| why.len() <= MOST_BYTES);
        let mut grounds = read(&tokenize(why.unwrap_or_default()));
        grounds.extend(read(reason.get(1..).unwrap_or_default()));
        grounds.retain(|claim| claim.change == Change::Switch);
        Self {
            text: text.into(),
            is_foreign: foreign::is_foreign(&tokens),
            holds_reason: because.is_some(),
            tokens,
            claims,
            grounds,
        }
    }

    /// Plain words of which any related fact is likely to hold at least one: at most 40.
    pub fn neighbour_words(&self) -> Vec<String> {
        let grounds = self.grounds.iter().flat_map(|claim| &claim.terms).map(|term| &term.token);
        neighbours::neighbour_words(&self.tokens.iter().chain(grounds).collect::<Vec<_>>())
    }

    /// What `self`, said later, means for `earlier`.
    pub fn relation_to(&self, earlier: &Self) -> Relation {
        if self.text == earlier.text {
            return Relation::Same;
        }
        if self.claims.is_empty() || earlier.claims.is_empty() {
            return Relation::Independent;
        }
        if self.is_foreign || earlier.is_foreign {
            return foreign::compare(&self.tokens, &earlier.tokens);
        }
        let is_known = |new| earlier.claims.iter().any(|old| compare(new, old) == Relation::Same);
        if !self.holds_reason && self.claims.iter().all(is_known) {
            return Relation::Same;
        }
        let (asides, points): (Vec<_>, Vec<_>) =
            earlier.claims.iter().partition(|claim| claim.is_aside);
        let fates: Vec<_> = points.into_iter().map(|old| self.fate_of(old)).collect();
        let is_changed =
            |fate: &Relation| matches!(fate, Relation::Replaces { .. } | Relation::Conflicts);
        let is_settled =
            |fate: &Relation| matches!(fate, Relation::Replaces { .. } | Relation::Same);
        let is_undone = |aside| matches!(self.fate_of(aside), Relation::Replaces { .. });
        // Only a statement of which nothing is left standing is replaced.
        match fates.iter().copied().find(is_changed) {
            Some(fate) if fates.iter().all(is_settled) => fate,
            Some(_) => Relation::Conflicts,
            None if asides.into_iter().any(is_undone) => Relation::Conflicts,
            None => Relation::Independent,
        }
    }

    fn fate_of(&self, old: &Claim) -> Relation {
        let fate = |claims: &[Claim]| Relation::gravest(claims.iter().map(|new| compare(new, old)));
        match (fate(&self.claims), fate(&self.grounds)) {
            // A reason may be about only the case that its fact names.
            (Relation::Independent, Relation::Replaces { .. }) => Relation::Conflicts,
            (Relation::Conflicts, replaces @ Relation::Replaces { .. }) => replaces,
            (fate, _) => fate,
        }
    }
}

/// Whether `text` is in a language other than English.
pub(crate) fn is_foreign(text: &str) -> bool {
    foreign::is_foreign(&tokenize(text))
}
