//! Tells whether two values compete for one place, and how surely.

use super::claim::{Change, Claim, Slot, Term};
use super::lexicon::Role;
use super::tokens::{Form, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rivalry {
    /// The place may take several values.
    Possible,
    /// The place takes one value.
    Sure,
    /// The values exclude each other wherever they appear.
    Exclusive,
}

/// A term in its claim.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub term: &'a Term,
    pub claim: &'a Claim,
}

/// Whether two tokens are values of one type.
pub fn are_alike(a: &Token, b: &Token) -> bool {
    let share_class = a.classes().any(|class| b.classes().any(|other| other == class));
    let is_script = |token: &Token| token.form == Form::Path && !token.text.ends_with('/');
    match (a.form, b.form) {
        (Form::Word, _) | (_, Form::Word) => false,
        (Form::Member, Form::Member) => share_class,
        // "Tabs" and "4 spaces" are rivals, but "4 spaces" only adds to "spaces".
        (Form::Member, Form::Number) | (Form::Number, Form::Member) => {
            share_class && a.unit().map(|unit| unit.head()) != b.unit().map(|unit| unit.head())
        }
        (Form::Number, Form::Number) => share_class || a.unit().is_none() || b.unit().is_none(),
        (Form::Command, Form::Path) => is_script(b),
        (Form::Path, Form::Command) => is_script(a),
        (a, b) => a == b,
    }
}

pub fn rivalry(new: Value, old: Value) -> Option<Rivalry> {
    let (a, b) = (&new.term.token, &old.term.token);
    if !new.is_stated() || !old.is_stated() || refines(a, b) || refines(b, a) {
        return None;
    }
    let is_announced = new.claim.change > Change::Unannounced;
    if a.is_amount() || b.is_amount() {
        let are_measures = is_announced || new.is_measure() && old.is_measure();
        return (are_alike(a, b) && are_measures).then_some(Rivalry::Sure);
    }
    let is_switch = new.claim.change == Change::Switch;
    if !is_switch && (new.term.slot == Slot::Need || old.term.slot == Slot::Need) {
        return None;
    }
    if a.classes().any(|class| class.is_exclusive && b.classes().any(|other| other == class)) {
        return Some(Rivalry::Exclusive);
    }
    if new.is_modifier() || old.is_modifier() {
        return None;
    }
    let certainty = new.certainty().min(old.certainty());
    match (a.form, b.form) {
        (Form::Member, Form::Member) if !are_alike(a, b) => None,
        (Form::Word | Form::Name, _) | (_, Form::Word | Form::Name) => {
            unlisted(new, old, certainty)
        }
        _ if !are_alike(a, b) => None,
        _ if is_switch || is_announced && certainty.is_some() && new.term.slot != Slot::Use => {
            Some(Rivalry::Sure)
        }
        _ => certainty,
    }
}

/// Rivalry where a value is in no list, so that only its place speaks for it.
fn unlisted(new: Value, old: Value, certainty: Option<Rivalry>) -> Option<Rivalry> {
    let (a, b) = (&new.term.token, &old.term.token);
    let is_announced = new.claim.change > Change::Unannounced;
    let is_switch = new.claim.change == Change::Switch;
    let letters = |token: &Token| token.text.replace(|c: char| c.is_ascii_digit(), "");
    if !is_announced && letters(a) == letters(b)
        || a.text.starts_with('-')
        || b.text.starts_with('-')
    {
        return None;
    }
    if new.fills_attribute() && old.fills_attribute() || is_switch && old.fills_attribute() {
        return (new.could_be_name() && old.could_be_name()).then_some(Rivalry::Sure);
    }
    let is_plain = |token: &Token| matches!(token.form, Form::Word | Form::Name | Form::Member);
    if !new.reads_as_name() || !old.reads_as_name() || !is_plain(a) || !is_plain(b) {
        return None;
    }
    let has_topic = |value: Value| value.claim.terms.len() > 1;
    let is_same_place = new.term.slot == old.term.slot || is_switch;
    let has_purpose = new.has_purpose() && old.has_purpose();
    let are_marked = a.form != Form::Word && b.form != Form::Word;
    let is_one_listed = (a.form == Form::Member) != (b.form == Form::Member);
    match certainty {
        _ if !has_topic(new) || !has_topic(old) || !(is_same_place || has_purpose) => None,
        Some(_) if is_announced && has_purpose => Some(Rivalry::Sure),
        Some(Rivalry::Sure) if is_one_listed && !has_purpose && !is_announced => {
            Some(Rivalry::Possible)
        }
        Some(Rivalry::Sure)
            if is_announced
                && (!is_one_listed || old.term.slot == Slot::In && !old.is_language()) =>
        {
            Some(Rivalry::Sure)
        }
        Some(Rivalry::Sure) if are_marked && !is_announced && new.term.slot != Slot::Use => {
            Some(Rivalry::Sure)
        }
        Some(_) if is_switch || has_purpose || new.term.slot != Slot::Use => {
            Some(Rivalry::Possible)
        }
        _ => None,
    }
}

/// "18.2" refines "18", and `pytest -x` refines `pytest`.
fn refines(a: &Token, b: &Token) -> bool {
    let rest = a.text.strip_prefix(b.text.trim_end_matches('/'));
    a.unit().is_none() && rest.is_some_and(|rest| rest.starts_with(['.', ' ', '/']))
}

impl Value<'_> {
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
            Slot::Subject => term.token.is_amount() && !has_verb && !before.is_empty(),
            _ if term.token.form == Form::Period => claim.beside(term).1.is_none(),
            _ if term.token.is_amount() || term.token.form == Form::Region => true,
            // "Indent with tabs in Go" and "flaky on Heroku" end with where they hold.
            Slot::In => !earlier().any(|other| {
                other.is_value() && other.slot != Slot::Object
                    || other.slot == Slot::Be && !is_participle(other)
            }),
            _ => true,
        }
    }

    /// Whether a number measures something, unlike the label in "shard 2".
    fn is_measure(self) -> bool {
        let token = &self.term.token;
        let (before, after) = self.claim.beside(self.term);
        let is_owner = |word: &Term| {
            word.token.form == Form::Member
                || matches!(word.token.role, Role::Attribute | Role::Bound)
        };
        token.form != Form::Number
            || token.unit().is_some()
            || token.text.contains('.')
            || before.is_none_or(is_owner)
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
    fn certainty(self) -> Option<Rivalry> {
        let Self { term, claim } = self;
        let is_passive = claim.in_slot(Slot::Be).any(is_participle);
        let is_conditional = claim.terms.iter().any(|other| other.token.role == Role::Condition);
        match term.slot {
            Slot::Be if term.article == Some(Role::A) && term.token.form != Form::Member => None,
            Slot::Be | Slot::With => Some(Rivalry::Sure),
            Slot::Use | Slot::Object if term.token.form == Form::Command => {
                (self.has_purpose() && !is_conditional).then_some(Rivalry::Possible)
            }
            Slot::Use if self.has_purpose() => Some(Rivalry::Sure),
            Slot::Use => Some(Rivalry::Possible),
            Slot::Object | Slot::Need => None,
            _ if claim.is_placement || self.is_role_named() => Some(Rivalry::Sure),
            _ if is_passive || term.slot != Slot::In => Some(Rivalry::Possible),
            _ => None,
        }
    }

    fn is_role_named(self) -> bool {
        self.claim.terms.iter().any(|word| self.term.implies(word))
    }

    fn is_language(self) -> bool {
        self.term.token.classes().any(|class| class.role_words().any(|word| word == "language"))
    }

    /// Whether the claim says what the value is for, and not just who has it.
    fn has_purpose(self) -> bool {
        let is_purpose = |word: &Term| match word.slot {
            Slot::Scope | Slot::To => {
                word.token.role == Role::Word && word.phrase != self.term.phrase
            }
            Slot::Be => is_participle(word),
            Slot::Subject => self.term.slot == Slot::With && !self.claim.is_placement,
            _ => false,
        };
        self.is_role_named() || self.claim.terms.iter().any(is_purpose)
    }

    /// "The default branch is X", "go to the X bucket", "in namespace X".
    fn fills_attribute(self) -> bool {
        let Self { term, claim } = self;
        let is_attribute = |word: &Term| word.token.role == Role::Attribute;
        let (before, after) = claim.beside(term);
        let is_single = claim.is_placement || matches!(term.slot, Slot::Use | Slot::Be);
        let names_it = |word: &Term| is_attribute(word) && !word.token.text.ends_with('s');
        term.article != Some(Role::A)
            && (is_single && (before.is_some_and(names_it) || after.is_some_and(names_it))
                || term.slot == Slot::Be
                    && before.is_none()
                    && after.is_none()
                    && claim.in_slot(Slot::Subject).last().is_some_and(names_it))
    }

    /// Rules out "protected" and "read-only", which describe a branch and do not name it.
    fn could_be_name(self) -> bool {
        let token = &self.term.token;
        let endings = [
            "ed", "ing", "ble", "ive", "al", "ous", "ful", "less", "ly", "ic", "ent", "ant", "ory",
        ];
        let is_adjective =
            token.entry.is_some() || endings.iter().any(|ending| token.text.ends_with(ending));
        match token.form {
            Form::Word => self.term.slot != Slot::Be || !is_adjective && self.is_naming_attribute(),
            _ => token.classes().all(|class| class.role_words().next().is_some()),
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
    fn reads_as_name(self) -> bool {
        let Self { term, claim } = self;
        let is_alone = matches!(claim.beside(term), (None, None));
        term.is_value()
            || term.token.entry.is_none()
                && term.article.is_none()
                && is_alone
                && !matches!(term.slot, Slot::Be | Slot::Object)
                && !term.token.text.ends_with('s')
                && !is_participle(term)
    }
}

pub fn is_participle(term: &Term) -> bool {
    let text = term.token.text.as_str();
    term.token.form == Form::Word
        && (text.ends_with("ed") || matches!(text, "sent" | "built" | "made" | "drawn"))
}
