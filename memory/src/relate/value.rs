//! What a term's place in its claim says about it as a value.

use super::claim::{Claim, Slot, Term};
use super::lexicon::Role;
use super::rivalry::Rivalry;
use super::tokens::Form;

/// A term in its claim.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub term: &'a Term,
    pub claim: &'a Claim,
}

impl<'a> Value<'a> {
    /// Whether the claim asserts this term, rather than being about it.
    pub fn is_stated(self) -> bool {
        let Self { term, claim } = self;
        let (before, _) = claim.around(term);
        let earlier =
            || before.iter().filter(|other| other.phrase != term.phrase && !other.frames());
        let has_verb = claim.terms.iter().any(|other| !other.frames());
        match term.slot {
            Slot::Scope => false,
            // With no known verb, an amount is still the point: "retry 3 times".
            Slot::Subject => {
                let is_label = term.token.unit().is_none()
                    && !term.token.text.contains('.')
                    && before.last().is_none_or(Term::is_value);
                term.token.is_amount() && !has_verb && !before.is_empty() && !is_label
            }
            _ if term.token.form == Form::Period => claim.beside(term).1.is_none(),
            _ if term.token.is_amount() || term.token.form == Form::Region => true,
            // "Indent with tabs in Go" and "flaky on Heroku" end with where they hold.
            Slot::In => !earlier().any(|other| {
                other.is_value() && other.slot != Slot::Object
                    || other.slot == Slot::Be && !other.is_participle()
            }),
            _ => true,
        }
    }

    /// Whether a number measures something, unlike the label in "shard 2".
    pub fn is_measure(self) -> bool {
        let token = &self.term.token;
        let (before, after) = self.claim.beside(self.term);
        let is_owner = |word: &Term| {
            word.token.form == Form::Member
                || matches!(word.token.role, Role::Attribute | Role::Bound)
        };
        token.form != Form::Number
            || token.unit().is_some()
            || token.text.contains('.')
            // "Retries on 502" names a case, but "listens on 8080" a place.
 || before.map_or(self.term.slot != Slot::In || self.claim.is_placement || self.claim.in_slot(Slot::Be).next().is_some(), is_owner)
            || after.is_some_and(|noun| noun.token.text.ends_with('s'))
    }

    /// Whether the term only describes the next word, as in "the Redis client".
    pub fn is_modifier(self) -> bool {
        let (_, after) = self.claim.beside(self.term);
        after.is_some_and(|next| {
            !(next.token.is_amount()
                || matches!(next.token.role, Role::Attribute | Role::Generic)
                || self.term.implies(next))
        })
    }

    /// How surely the term's place takes one value only.
    pub fn certainty(self) -> Option<Rivalry> {
        let Self { term, claim } = self;
        let is_passive = claim.in_slot(Slot::Be).any(Term::is_participle);
        let is_conditional = claim.terms.iter().any(|other| other.token.role == Role::Condition);
        match term.slot {
            Slot::Be if term.article == Some(Role::A) && term.token.form != Form::Member => None,
            // There may be many things to run before a deploy.
            _ if term.token.form == Form::Command && is_conditional => None,
            Slot::Be | Slot::With => Some(Rivalry::Sure),
            Slot::Use | Slot::Object if term.token.form == Form::Command => {
                self.has_purpose().then_some(Rivalry::Possible)
            }
            Slot::Use if self.has_purpose() => Some(Rivalry::Sure),
            Slot::Use => Some(Rivalry::Possible),
            Slot::Object | Slot::Need => None,
            _ if claim.is_placement || self.is_role_named() => Some(Rivalry::Sure),
            _ if is_passive || term.slot != Slot::In => Some(Rivalry::Possible),
            _ => None,
        }
    }

    pub fn is_role_named(self) -> bool {
        self.claim.terms.iter().any(|word| self.term.implies(word))
    }

    /// Whether the term may be one occasion of several: "closed on Fridays", "CI runs on main".
    pub fn is_occasion(self) -> bool {
        let Self { term, claim } = self;
        let is_branch = term.token.is_a("branch")
            || claim.beside(term).1.is_some_and(|next| next.means("branch"));
        let is_state = claim.in_slot(Slot::Be).next().is_some();
        term.slot == Slot::In
            && (is_branch && claim.is_placement || term.token.is_weekday() && is_state)
    }

    /// Whether the claim says what the value is for, and not just who has it.
    pub fn has_purpose(self) -> bool {
        let is_purpose = |word: &Term| match word.slot {
            Slot::Scope | Slot::To => {
                matches!(word.token.role, Role::Word | Role::Generic)
                    && word.phrase != self.term.phrase
            }
            Slot::Be => word.is_participle(),
            Slot::Subject => self.term.slot == Slot::With && !self.claim.is_placement,
            _ => false,
        };
        self.is_role_named() || self.claim.terms.iter().any(is_purpose)
    }

    /// "The default branch is X", "go to the X bucket", "in namespace X".
    pub fn fills_attribute(self) -> bool {
        let Self { term, claim } = self;
        let is_attribute = |word: &Term| word.token.role == Role::Attribute;
        let (before, after) = claim.beside(term);
        let is_single = claim.is_placement || matches!(term.slot, Slot::Use | Slot::Be);
        let names_it = |word: &Term| is_attribute(word) && !word.token.text.ends_with('s');
        // "A release branch" and "feature branch" are kinds of branch.
        let is_kind = term.article == Some(Role::A)
            || after.is_some() && term.article.is_none() && !term.is_value();
        !is_kind
            && (is_single
                && (before.is_some_and(names_it)
                    || after.is_some_and(names_it)
                    || term.token.is_a("branch"))
                || term.slot == Slot::Be
                    && before.is_none()
                    && after.is_none()
                    && claim.in_slot(Slot::Subject).last().is_some_and(names_it))
    }

    /// Rules out "protected" and "read-only", which describe a branch and do not name it.
    pub fn could_be_name(self) -> bool {
        let token = &self.term.token;
        let endings = [
            "ed", "ing", "ble", "ive", "al", "ous", "ful", "less", "ly", "ic", "ent", "ant", "ory",
        ];
        let is_adjective =
            token.entry.is_some() || endings.iter().any(|ending| token.text.ends_with(ending));
        match token.form {
            Form::Word => self.term.slot != Slot::Be || !is_adjective && self.is_naming_attribute(),
            _ => !token.is_quality(),
        }
    }

    /// A library or a tool may be "slow" or "old", but nobody says so of a name or an owner.
    fn is_naming_attribute(self) -> bool {
        let nouns = [
            "name", "owner", "lead", "manager", "contact", "provider", "codename", "prefix",
            "username", "level", "default",
        ];
        self.claim.in_slot(Slot::Subject).any(|word| nouns.iter().any(|noun| word.means(noun)))
    }

    /// A plain word is taken for a name only when it stands bare where tools and places are named.
    pub fn reads_as_name(self) -> bool {
        let Self { term, claim } = self;
        let is_alone = claim.stands_alone(term);
        term.is_value()
            || term.token.entry.is_none()
                && term.article.is_none()
                && is_alone
                && !matches!(term.slot, Slot::Be | Slot::Object)
                && (!term.token.text.ends_with('s')
                    || term.slot == Slot::With && claim.is_announced())
                && !term.is_participle()
    }

    pub fn version(self) -> Option<&'a Term> {
        let (_, after) = self.claim.beside(self.term);
        after.filter(|next| next.token.form == Form::Number && next.token.unit().is_none())
    }

    /// Whether the claim's `other` terms only say who uses this value, or what for.
    pub fn is_all_there_is(self, others: &[&Term]) -> bool {
        let is_frame = |other: &&Term| {
            let is_object =
                other.slot == Slot::Object && !other.is_value() && other.phrase != self.term.phrase;
            !matches!(other.token.role, Role::Exception | Role::Condition)
                && (other.frames() || other.is_participle() || is_object)
        };
        self.is_stated()
            && !self.is_modifier()
            && !self.claim.is_open
            && others.iter().all(is_frame)
    }
}
