//! Two claims that both affirm: is the later one the same thing with another value?

use super::replaced_by;
use super::rest::{Rest, shared};
use crate::relate::Relation::{self, *};
use crate::relate::claim::{Change, Claim, Slot, Term};
use crate::relate::lexicon::Role;
use crate::relate::rivalry::{Rivalry, rivalry};
use crate::relate::tokens::Form;
use crate::relate::value::Value;

/// Claims that differ in more terms are about different things, and slow to compare pair by pair.
const MOST_DIFFERENCES: usize = 14;

pub fn change(new: &Claim, old: &Claim) -> Relation {
    if new.is_open || old.is_open && new.change < Change::Switch {
        return Independent;
    }
    let (added, lost) = (new.beyond(old), old.beyond(new));
    if added.len() + lost.len() > MOST_DIFFERENCES {
        return Independent;
    }
    let pairs = added.iter().flat_map(|&a| lost.iter().map(move |&b| (a, b)));
    let relations = pairs.filter_map(|(a, b)| {
        let (a, b) = (Value { term: a, claim: new }, Value { term: b, claim: old });
        Some(between_rivals(a, b, rivalry(a, b)?))
    });
    match Relation::gravest(relations) {
        Replaces { .. } if old.is_open => Conflicts,
        relation => relation,
    }
}

/// Given a later value `a` that competes with `b`, do their claims agree in all else?
fn between_rivals(a: Value, b: Value, rivalry: Rivalry) -> Relation {
    let (new, old) = (a.claim, b.claim);
    let token = &a.term.token;
    let is_announced = new.is_announced();
    let is_tool = rivalry == Rivalry::Exclusive && !token.is_weekday() && !token.is_quality();
    // Logs "go to" or "are written to" a path, but images are stored here and served from there.
    let are_places =
        token.form == Form::Path && a.term.slot != Slot::From && b.term.slot != Slot::From;
    if new.is_rearranged_in(old) && !is_announced || new.acts_unlike(old) && !is_tool && !are_places
    {
        return Independent;
    }

    let mut rest = Rest::of(new, old, |term| {
        is_part_of(a, b, term) || is_part_of(b, a, term) || is_implied(a, b, term)
    });
    rest.overlook(Role::Bound, |_| true);
    let has_topic = shared(new, old).any(|term| term.token.role != Role::Bound);
    let is_own_topic = is_tool || matches!(token.form, Form::Member | Form::Region);
    let is_narrowed = rest.new.iter().any(|term| term.frames());
    match (rest.new.is_empty(), rest.old.is_empty()) {
        (true, true) if !has_topic && !is_own_topic => Independent,
        (true, true) if rivalry == Rivalry::Possible => Conflicts,
        (true, true)
            if !has_topic && rivalry != Rivalry::Exclusive && token.form == Form::Member =>
        {
            Conflicts
        }
        (true, true) => replaced_by(new),
        _ if rest.has_exception() => Independent,
        (true, false) if rest.has_qualifier() => {
            if is_announced && (has_topic || is_tool) {
                Conflicts
            } else {
                Independent
            }
        }
        _ if rest.has_qualifier() => Independent,
        // The later claim is the broader one.
        (true, false) if is_announced && is_tool && b.is_all_there_is(&rest.old) => {
            replaced_by(new)
        }
        (true, false) if has_topic && rivalry > Rivalry::Possible => Conflicts,
        (true, false) if is_tool && (is_announced || new.terms.len() == 1) => Conflicts,
        // The later claim says more: a detail, or a special case.
        (false, true) if is_announced && is_tool && !is_narrowed => replaced_by(new),
        (false, true) if has_topic && (is_announced || is_tool && !is_narrowed) => Conflicts,
        (false, false) if has_topic && is_announced && is_tool && !is_narrowed => Conflicts,
        _ => Independent,
    }
}

/// Whether `term` is the value, its version, or the hour that goes with its weekday.
fn is_part_of(value: Value, rival: Value, term: &Term) -> bool {
    let has_hour =
        |value: Value| value.claim.terms.iter().any(|term| term.token.form == Form::Clock);
    term.is(value.term)
        || value.version().is_some_and(|version| version.is(term))
        || term.token.form == Form::Clock
            && value.term.token.is_weekday()
            && has_hour(value)
            && has_hour(rival)
}

/// A listed value brings its role with it; of two, only the role that they compete for counts.
fn is_implied(a: Value, b: Value, word: &Term) -> bool {
    match (a.term.implies(word), b.term.implies(word)) {
        (true, true) => true,
        // "The database is Postgres 15", "we run Postgres 16".
        (false, false) => {
            let mut tools = shared(a.claim, b.claim).filter(|term| term.token.form == Form::Member);
            a.term.token.is_amount() && !word.is_qualifier() && tools.any(|tool| tool.implies(word))
        }
        _ => match (a.term.token.form, b.term.token.form) {
            (Form::Member, Form::Member) => false,
            (Form::Word, _) | (_, Form::Word) => word.token.role == Role::Attribute,
            _ => true,
        },
    }
}
