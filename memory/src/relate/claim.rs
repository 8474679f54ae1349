//! One thing that a statement affirms or denies, as words in slots.

use super::lexicon::{self, Key, Role};
use super::tokens::{Form, Token};

/// A word's place in its clause, named after what introduces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Subject,
    /// Where or when the claim holds: "for tests", "before merging".
    Scope,
    Be,
    Use,
    Need,
    /// The object of any other verb.
    Object,
    With,
    In,
    To,
    From,
    By,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub token: Token,
    pub slot: Slot,
    /// Terms with no joining word between them share a number.
    pub phrase: usize,
    /// Follows "a" or "the", or "our" and the like.
    pub article: Option<Role>,
}

/// How plainly a statement says that something has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    #[default]
    Unannounced,
    /// "Now", which may only add to what held before.
    Now,
    /// "Moved", "instead", "no longer".
    Switch,
}

#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub terms: Vec<Term>,
    pub change: Change,
    pub is_denied: bool,
    /// It stands or falls with the claim beside it, as "from npm" does with "to pnpm".
    pub is_aside: bool,
    /// It lists several things, or has more to it than could be read.
    pub is_list: bool,
    /// It says "also", "can" or "supports", and so leaves room for other values.
    pub is_open: bool,
    pub is_permission: bool,
    pub is_requirement: bool,
    pub is_unsure: bool,
    /// Its verb places the subject: "lives in", "is at".
    pub is_placement: bool,
    /// The sense of such a verb, which tells "write tests" from "run tests".
    pub act: Option<Key>,
}

impl Claim {
    pub fn is_announced(&self) -> bool {
        self.change > Change::Unannounced
    }

    pub fn has(&self, sense: Key) -> bool {
        self.find(sense).is_some()
    }

    pub fn find(&self, sense: Key) -> Option<&Term> {
        self.terms.iter().find(|term| term.token.sense == sense)
    }

    pub fn acts_unlike(&self, other: &Self) -> bool {
        self.act.zip(other.act).is_some_and(|(a, b)| a != b)
    }

    /// The terms that `other` lacks.
    pub fn beyond<'a>(&'a self, other: &Self) -> Vec<&'a Term> {
        self.terms.iter().filter(|term| !other.has(term.token.sense)).collect()
    }

    pub fn in_slot(&self, slot: Slot) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(move |term| term.slot == slot)
    }

    /// The terms that come before `term`, which must be one of this claim's, and those after it.
    pub fn around(&self, term: &Term) -> (&[Term], &[Term]) {
        let at = self.terms.iter().position(|other| other.is(term)).unwrap_or_default();
        (&self.terms[..at], &self.terms[at + 1..])
    }

    /// The terms just before and after `term` in its phrase.
    pub fn beside(&self, term: &Term) -> (Option<&Term>, Option<&Term>) {
        let (before, after) = self.around(term);
        let is_near = |other: &&Term| other.phrase == term.phrase;
        (before.last().filter(is_near), after.first().filter(is_near))
    }

    pub fn stands_alone(&self, term: &Term) -> bool {
        matches!(self.beside(term), (None, None))
    }

    /// Whether the same words play other parts in `other`: "A calls B", "B calls A".
    pub fn is_rearranged_in(&self, other: &Self) -> bool {
        let place = |claim: &Self, term: &Term| {
            let passed = |word: &&Term| matches!(word.token.role, Role::Condition);
            (term.slot, claim.around(term).0.iter().filter(passed).count())
        };
        let moves: Vec<_> = (self.terms.iter())
            .filter(|term| self.find(term.token.sense).is_some_and(|first| first.is(term)))
            .filter_map(|term| {
                Some((place(self, term), place(other, other.find(term.token.sense)?)))
            })
            .filter(|(here, there)| here != there)
            .collect();
        let amounts = |claim: &Self, other: &Self| -> Vec<Key> {
            let amounts = claim.terms.iter().filter(|term| term.token.is_amount());
            amounts.map(|term| term.token.sense).filter(|&sense| other.has(sense)).collect()
        };
        // "Write docs in Python" is not "write docs for Python".
        let is_recast = |term: &Term| {
            let slots = other.find(term.token.sense).map(|there| (term.slot, there.slot));
            term.token.form == Form::Member
                && matches!(
                    slots,
                    Some(
                        (Slot::Scope, Slot::In | Slot::With | Slot::Be)
                            | (Slot::In | Slot::With | Slot::Be, Slot::Scope)
                    )
                )
        };
        amounts(self, other) != amounts(other, self)
            || self.terms.iter().any(is_recast)
            || moves.iter().any(|&(here, there)| match (here.0, there.0) {
                (Slot::From, Slot::To | Slot::In) | (Slot::To | Slot::In, Slot::From) => true,
                (Slot::Be, _) | (_, Slot::Be) => false,
                _ => moves.contains(&(there, here)),
            })
    }
}

impl Term {
    /// Whether this is that very term, and not just the same word.
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    /// A value that is not an amount: a tool, a name, a place.
    pub fn is_thing(&self) -> bool {
        self.is_value() && !self.token.is_amount()
    }

    pub fn is_participle(&self) -> bool {
        let text = self.token.text.as_str();
        !self.is_value()
            && (text.ends_with("ed") || matches!(text, "sent" | "built" | "made" | "drawn"))
    }

    pub fn is_value(&self) -> bool {
        self.token.form != Form::Word
    }

    pub fn is_qualifier(&self) -> bool {
        matches!(self.token.role, Role::Qualifier | Role::Exception)
    }

    /// Whether the term says what the claim is about, or where it holds.
    pub fn frames(&self) -> bool {
        matches!(self.slot, Slot::Subject | Slot::Scope)
    }

    /// Whether this value goes without saying `word`: a URL is an address, and Black formats.
    pub fn implies(&self, word: &Self) -> bool {
        let words = match self.token.form {
            Form::Number if self.token.unit().is_none() => "version port number limit size",
            Form::Period => "frequency interval cadence",
            Form::Clock => "time",
            Form::Region => "region deploy",
            Form::Host => "url hostname host endpoint",
            Form::Path => "path folder file",
            Form::Command => "command",
            Form::Name => "name tool",
            Form::Member => "tool library",
            Form::Word | Form::Number => "",
        };
        let roles = self.token.classes().flat_map(|class| class.role_words());
        let is_plain =
            !word.is_thing() || word.token.is_a("language") || word.token.form == Form::Name;
        is_plain && words.split_ascii_whitespace().chain(roles).any(|role| word.means(role))
    }

    pub fn means(&self, word: &str) -> bool {
        lexicon::sense(word) == self.token.sense
    }
}
