//! What two claims share, and what each says that the other does not.

use crate::relate::claim::{Claim, Slot, Term};
use crate::relate::lexicon::Role;

/// The terms of `old` that `new` has too.
pub fn shared<'a>(new: &'a Claim, old: &'a Claim) -> impl Iterator<Item = &'a Term> {
    old.terms.iter().filter(|term| new.has(term.token.sense))
}

/// The terms that only one of two claims has.
pub struct Rest<'a> {
    pub new: Vec<&'a Term>,
    pub old: Vec<&'a Term>,
}

impl<'a> Rest<'a> {
    pub fn of(new: &'a Claim, old: &'a Claim, goes_without_saying: impl Fn(&Term) -> bool) -> Self {
        let mut rest = Self { new: new.beyond(old), old: old.beyond(new) };
        rest.new.retain(|term| !goes_without_saying(term));
        rest.old.retain(|term| !goes_without_saying(term));
        rest.overlook(Role::Generic, |term| {
            // "The app" and "app tokens" say something; "the Android app" says no more than
            // "Android".
            let claim = if new.has(term.token.sense) { new } else { old };
            claim.beside(term).0.is_some()
                || term.means("new")
                || term.means("code") && term.slot == Slot::Subject
        });
        rest
    }

    /// Forgets the slight words of a role that one side has, unless the other has a different one.
    pub fn overlook(&mut self, role: Role, is_slight: impl Fn(&Term) -> bool) {
        let has = |terms: &[&Term]| terms.iter().any(|term| term.token.role == role);
        if !has(&self.new) || !has(&self.old) {
            self.new.retain(|term| term.token.role != role || !is_slight(term));
            self.old.retain(|term| term.token.role != role || !is_slight(term));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.new.is_empty() && self.old.is_empty()
    }

    pub fn has_exception(&self) -> bool {
        self.new.iter().chain(&self.old).any(|term| term.token.role == Role::Exception)
    }

    pub fn has_qualifier(&self) -> bool {
        self.new.iter().chain(&self.old).any(|term| term.is_qualifier())
    }
}
