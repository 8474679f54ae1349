//! Tells whether two values compete for one place, and how surely.

use super::claim::{Change, Slot};
use super::tokens::{Form, Token};
use super::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rivalry {
    /// The place may take several values.
    Possible,
    /// The place takes one value.
    Sure,
    /// The values exclude each other wherever they appear.
    Exclusive,
}

/// Whether two tokens are values of one type.
pub fn are_alike(a: &Token, b: &Token) -> bool {
    let share_class = a.classes().any(|class| b.is_in(class));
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
    let is_announced = new.claim.is_announced();
    if a.is_amount() || b.is_amount() {
        let are_measures = is_announced || new.is_measure() && old.is_measure();
        return (are_alike(a, b) && are_measures).then_some(Rivalry::Sure);
    }
    if !is_announced && new.is_occasion() && old.is_occasion() {
        return None;
    }
    let is_switch = new.claim.change == Change::Switch;
    if !is_switch && (new.term.slot == Slot::Need || old.term.slot == Slot::Need) {
        return None;
    }
    if a.classes().any(|class| class.is_exclusive && b.is_in(class)) {
        // Bun is a runtime too, and Ruff both lints and formats: which is meant?
        let is_clear = |value: Value| value.term.token.roles() == 1 || value.is_role_named();
        let is_clear = is_clear(new) && is_clear(old) || a.is_a("package") && b.is_a("package");
        return Some(if is_clear || is_announced { Rivalry::Exclusive } else { Rivalry::Possible });
    }
    if !is_switch && (new.is_modifier() || old.is_modifier()) {
        return None;
    }
    let ecosystem = |token: &Token| token.entry.and_then(|program| program.ecosystem);
    let certainty = new.certainty().min(old.certainty());
    match (a.form, b.form) {
        (Form::Member, Form::Member) if !are_alike(a, b) => None,
        // "Secrets are in .env", "we moved secrets to Doppler".
        (Form::Member, Form::Path) if is_switch && new.is_role_named() => certainty,
        (Form::Word | Form::Name, _) | (_, Form::Word | Form::Name) => {
            unlisted(new, old, certainty)
        }
        _ if !are_alike(a, b) => None,
        _ if is_switch
            || is_announced
                && certainty.is_some()
                && (new.term.slot != Slot::Use || new.has_purpose()) =>
        {
            Some(Rivalry::Sure)
        }
        _ if ecosystem(a).zip(ecosystem(b)).is_some_and(|(a, b)| a != b)
            && a.form == Form::Command =>
        {
            certainty.min(Some(Rivalry::Possible))
        }
        // Most projects use several languages, stores and formats.
        (Form::Member, _) if !is_announced && new.term.slot == Slot::Use => {
            certainty.filter(|_| new.has_purpose())
        }
        _ => certainty,
    }
}

/// Rivalry where a value is in no list, so that only its place speaks for it.
fn unlisted(new: Value, old: Value, certainty: Option<Rivalry>) -> Option<Rivalry> {
    let (a, b) = (&new.term.token, &old.term.token);
    let is_announced = new.claim.is_announced();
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
    let is_plain = |token: &Token| {
        matches!(token.form, Form::Word | Form::Name | Form::Member)
            && !token.is_weekday()
            && !token.is_quality()
    };
    if !new.reads_as_name() || !old.reads_as_name() || !is_plain(a) || !is_plain(b) {
        return None;
    }
    let has_topic = new.claim.terms.len() > 1 && old.claim.terms.len() > 1;
    let is_same_place = new.term.slot == old.term.slot || is_switch;
    let has_purpose = old.has_purpose() && (is_switch || new.has_purpose());
    if !has_topic || !is_same_place && !has_purpose {
        return None;
    }
    let are_marked = a.form != Form::Word && b.form != Form::Word;
    let is_one_listed = (a.form == Form::Member) != (b.form == Form::Member);
    let is_used = new.term.slot == Slot::Use;
    let is_single = certainty? == Rivalry::Sure;
    let is_sure = if is_announced {
        // An API "in Go" that moves to an unknown name may only have changed its host.
        let is_place = old.term.slot == Slot::In && !b.is_a("language");
        has_purpose || is_single && (!is_one_listed || is_place)
    } else {
        is_single && are_marked && !is_used && (has_purpose || !is_one_listed)
    };
    let is_named = is_announced
        || are_marked
        || is_used
        || new.term.slot == Slot::With
        || new.claim.is_placement;
    match is_sure {
        true => Some(Rivalry::Sure),
        false => (is_named && (is_switch || has_purpose || !is_used)).then_some(Rivalry::Possible),
    }
}

/// "18.2" and "18 days" refine "18", and `pytest -x` refines `pytest`.
fn refines(a: &Token, b: &Token) -> bool {
    let rest = a.text.strip_prefix(b.text.trim_end_matches('/'));
    match rest {
        Some("") => b.unit().is_none(),
        Some(rest) => a.unit().is_none() && rest.starts_with(['.', ' ', '/']),
        None => false,
    }
}
