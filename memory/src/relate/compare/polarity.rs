//! Two claims of which one affirms and the other denies.

use super::replaced_by;
use super::rest::{Rest, shared};
use crate::relate::Relation::{self, *};
use crate::relate::claim::{Claim, Slot, Term};
use crate::relate::lexicon::Role;
use crate::relate::value::Value;

/// The later claim denies something: is it what the earlier one affirmed?
pub fn denial(new: &Claim, old: &Claim) -> Relation {
    let is_substantial =
        |term: &&Term| !matches!(term.token.role, Role::Generic | Role::Condition | Role::Bound);
    let weight = |term: &&Term| (!term.frames(), term.slot == Slot::Subject, term.is_thing());
    let Some(point) = shared(new, old).filter(is_substantial).max_by_key(weight) else {
        return Independent;
    };
    if new.is_requirement && old.is_permission {
        return Independent;
    }
    let value = Value { term: point, claim: old };
    // Giving up Node gives up Node 18.
    let version = value.version().filter(|_| !new.terms.iter().any(|term| term.token.is_amount()));
    let rest = Rest::of(new, old, |word| {
        version.is_some_and(|version| version.is(word))
            || shared(new, old).any(|value| value.implies(word))
    });
    if !rest.new.is_empty() {
        return if may_cover(new, point, &rest) { Conflicts } else { Independent };
    }

    let is_about_it =
        !point.frames() || point.slot == Slot::Subject && old.terms.iter().all(Term::frames);
    if rest.old.is_empty() {
        let is_whole = new.terms.len() > 1 || !value.is_modifier();
        let is_same_force = new.is_announced() || new.is_requirement == old.is_requirement;
        return if is_whole && is_same_force { replaced_by(new) } else { Conflicts };
    }
    if !new.is_announced() {
        let is_pointed = point.is_thing() && !point.frames()
            || shared(new, old).filter(is_substantial).count() > 1;
        let is_close = is_about_it && is_pointed && !value.is_modifier() && rest.old.len() <= 2;
        return if is_close && !rest.has_qualifier() { Conflicts } else { Independent };
    }
    // What is no longer so at all is no longer so on CI, or when merging.
    let is_scope =
        |term: &&Term| term.slot == Slot::Scope || term.slot == Slot::In && term.is_qualifier();
    let is_special_case = is_about_it
        && rest.old.iter().all(is_scope)
        && !rest.has_exception()
        && !value.is_modifier();
    // "Flush Redis" only mentions it.
    let is_mention = point.slot == Slot::Object && point.is_value();
    let is_plain_use =
        point.slot != Slot::Object && !point.token.is_amount() && value.is_all_there_is(&rest.old);
    let is_pointed = point.is_thing() || new.terms.len() > 1 && rest.old.len() <= 3;
    match is_special_case && !is_mention || is_plain_use {
        true => replaced_by(new),
        false
            if is_pointed
                || !point.frames() && old.stands_alone(point)
                || point.token.entry.is_none() && point.slot == Slot::Subject =>
        {
            Conflicts
        }
        false => Independent,
    }
}

/// Whether "we moved X away from it" may be about the earlier claim's use of it, in other words.
fn may_cover(new: &Claim, point: &Term, rest: &Rest) -> bool {
    let is_left = new.is_aside
        && new.is_announced()
        && new.find(point.token.sense).is_some_and(|term| !term.frames());
    let has_subject = |terms: &[&Term]| terms.iter().any(|term| term.slot == Slot::Subject);
    let is_elsewhere = rest.has_qualifier() || has_subject(&rest.new) && has_subject(&rest.old);
    is_left
        && point.is_thing()
        && !point.frames()
        && !rest.new.iter().any(|term| term.is_value())
        && (rest.old.is_empty() || point.token.roles() > 0 && !is_elsewhere)
}

/// The later claim affirms something: is it what the earlier one denied?
pub fn reversal(new: &Claim, old: &Claim) -> Relation {
    let is_implied =
        |word: &Term| !word.is_qualifier() && shared(new, old).any(|value| value.implies(word));
    // Having no need of a thing does not forbid it.
    if shared(new, old).next().is_none() || old.is_requirement && !new.is_requirement {
        return Independent;
    }
    match Rest::of(new, old, is_implied) {
        rest if rest.is_empty() => replaced_by(new),
        rest if rest.old.is_empty() && new.is_announced() && !rest.has_qualifier() => Conflicts,
        _ => Independent,
    }
}
