//! Compares one later claim with one earlier claim.

use super::Relation::{self, *};
use super::claim::{Change, Claim, Slot, Term};
use super::lexicon::Role;
use super::rivalry::{Rivalry, Value, is_participle, rivalry};
use super::tokens::Form;

pub fn compare(new: &Claim, old: &Claim) -> Relation {
    let relation = match (new.is_denied, old.is_denied) {
        (true, false) => denial(new, old),
        (false, true) => reversal(new, old),
        _ if repeats(new, old) => Same,
        (false, false) => new_value(new, old),
        (true, true) => Independent,
    };
    match relation {
        Independent if outdates_command(new, old) => Conflicts,
        Replaces { .. } if old.is_list || new.is_unsure => Conflicts,
        relation => relation,
    }
}

fn replaces(new: &Claim) -> Relation {
    Replaces { announced: new.change > Change::Unannounced }
}

/// What one claim says and the other does not, leaving out what goes without saying.
struct Rest<'a> {
    new: Vec<&'a Term>,
    old: Vec<&'a Term>,
}

impl<'a> Rest<'a> {
    fn of(new: &'a Claim, old: &'a Claim, goes_without_saying: impl Fn(&Term) -> bool) -> Self {
        let mut rest = Self { new: new.beyond(old), old: old.beyond(new) };
        rest.new.retain(|term| !goes_without_saying(term));
        rest.old.retain(|term| !goes_without_saying(term));
        rest.overlook(Role::Generic, |term| {
            // On its own, "the app" is a subject like any other.
            let claim = if new.has(term.token.sense) { new } else { old };
            !term.frames() || !matches!(claim.beside(term), (None, None)) || term.means("code")
        });
        rest
    }

    /// Forgets words of a role that one side has, unless the other has a different one.
    fn overlook(&mut self, role: Role, is_slight: impl Fn(&Term) -> bool) {
        let has = |terms: &[&Term]| terms.iter().any(|term| term.token.role == role);
        if !has(&self.new) || !has(&self.old) {
            self.new.retain(|term| term.token.role != role || !is_slight(term));
            self.old.retain(|term| term.token.role != role || !is_slight(term));
        }
    }

    fn is_empty(&self) -> bool {
        self.new.is_empty() && self.old.is_empty()
    }

    fn has_qualifier(&self) -> bool {
        self.new.iter().chain(&self.old).any(|term| term.is_qualifier())
    }
}

fn shared<'a>(new: &'a Claim, old: &'a Claim) -> impl Iterator<Item = &'a Term> {
    old.terms.iter().filter(|term| new.has(term.token.sense))
}

fn repeats(new: &Claim, old: &Claim) -> bool {
    // Redis may be a cache or a queue, and Ruff lints or formats: naming the role says more.
    let has_one_role = |value: &&Term| {
        let exclusive = value.token.classes().filter(|class| class.is_exclusive).count();
        value.token.form != Form::Member || exclusive == 1
    };
    let is_implied = |word: &Term| {
        !word.is_value()
            && !word.is_qualifier()
            && shared(new, old).filter(has_one_role).any(|value| value.implies(word))
    };
    shared(new, old).next().is_some()
        && (new.is_permission, new.is_unsure) == (old.is_permission, old.is_unsure)
        && (!new.is_denied || new.is_requirement == old.is_requirement)
        && Rest::of(new, old, is_implied).is_empty()
        && !new.is_rearranged_in(old)
}

/// Both claims affirm something: is it the same thing with another value?
fn new_value(new: &Claim, old: &Claim) -> Relation {
    if new.is_open || old.is_open && new.change < Change::Switch {
        return Independent;
    }
    let (added, lost) = (new.beyond(old), old.beyond(new));
    let pairs = added.iter().flat_map(|&a| lost.iter().map(move |&b| (a, b)));
    let relations = pairs.filter_map(|(a, b)| {
        let (a, b) = (Value { term: a, claim: new }, Value { term: b, claim: old });
        Some(rivals(a, b, rivalry(a, b)?))
    });
    match Relation::gravest(relations) {
        Replaces { .. } if old.is_open => Conflicts,
        relation => relation,
    }
}

/// Given a pair of rival values, do the claims agree in all else?
fn rivals(a: Value, b: Value, rivalry: Rivalry) -> Relation {
    let (new, old) = (a.claim, b.claim);
    let belongs_to = |value: Value, term: &Term| {
        let is_version = term.token.form == Form::Number
            && term.token.unit().is_none()
            && value.claim.beside(value.term).1.is_some_and(|next| std::ptr::eq(next, term));
        std::ptr::eq(value.term, term) || is_version
    };
    // A listed value brings its role with it; of two, only the role that they compete for counts.
    let are_listed = a.term.token.form == Form::Member && b.term.token.form == Form::Member;
    let is_implied = |word: &Term| match (a.term.implies(word), b.term.implies(word)) {
        (true, true) => true,
        (false, false) => {
            a.term.token.is_amount()
                && shared(new, old).any(|tool| {
                    tool.token.form == Form::Member && tool.implies(word) && !word.is_qualifier()
                })
        }
        _ => !are_listed,
    };
    let mut rest =
        Rest::of(new, old, |term| belongs_to(a, term) || belongs_to(b, term) || is_implied(term));
    rest.overlook(Role::Bound, |_| true);
    let roles_differ = [new.beyond(old), old.beyond(new)]
        .iter()
        .all(|terms| terms.iter().any(|word| word.frames() && is_implied(word)));
    let has_topic = shared(new, old).next().is_some();
    let is_announced = new.change > Change::Unannounced;
    let is_exclusive = rivalry == Rivalry::Exclusive;
    let is_day = a.term.token.classes().any(|class| class.role_words().all(|word| word == "day"));
    let is_tool = is_exclusive && !is_day;
    let is_narrowed = |terms: &[&Term]| terms.iter().any(|term| term.frames());
    match (rest.new.is_empty(), rest.old.is_empty()) {
        _ if new.is_rearranged_in(old) && !is_announced => Independent,
        (true, true)
            if !has_topic && !is_tool && !(are_listed || a.term.token.form == Form::Region) =>
        {
            Independent
        }
        (true, true)
            if rivalry == Rivalry::Possible || roles_differ && !has_topic && !is_exclusive =>
        {
            Conflicts
        }
        (true, true) => replaces(new),
        _ if rest.has_qualifier() && !(is_announced && rest.new.is_empty()) => Independent,
        // The later claim is the broader one.
        (true, false)
            if is_announced && is_tool && is_only_use(b, &rest.old) && !rest.has_qualifier() =>
        {
            replaces(new)
        }
        (true, false)
            if has_topic && rivalry > Rivalry::Possible
                || is_tool && (is_announced || new.terms.len() == 1) =>
        {
            Conflicts
        }
        // The later claim says more: a detail, or a special case.
        (false, true) if is_announced && is_tool && !is_narrowed(&rest.new) => replaces(new),
        (false, true) if has_topic && (is_announced || is_tool && !is_narrowed(&rest.new)) => {
            Conflicts
        }
        (false, false) if has_topic && is_announced && is_tool && !is_narrowed(&rest.new) => {
            Conflicts
        }
        _ => Independent,
    }
}

/// Whether a claim says no more than that `value` is used somewhere, given its `other` words.
fn is_only_use(value: Value, others: &[&Term]) -> bool {
    let is_frame = |term: &&Term| {
        let is_object =
            term.slot == Slot::Object && !term.is_value() && term.phrase != value.term.phrase;
        term.token.role != Role::Exception
            && term.token.role != Role::Condition
            && (term.frames() || is_participle(term) || is_object)
    };
    value.is_stated() && !value.is_modifier() && !value.claim.is_open && others.iter().all(is_frame)
}

/// The later claim denies something: is it what the earlier one affirmed?
fn denial(new: &Claim, old: &Claim) -> Relation {
    let Some(point) = shared(new, old)
        .max_by_key(|term| (!term.frames(), term.is_value() && !term.token.is_amount()))
    else {
        return Independent;
    };
    let is_version = |term: &Term| {
        term.token.form == Form::Number
            && old.has(term.token.sense)
            && old.beside(term).0.is_some_and(|tool| std::ptr::eq(tool, point))
            && !new.terms.iter().any(|term| term.token.is_amount())
    };
    let rest = Rest::of(new, old, |word| {
        is_version(word) || !word.is_value() && shared(new, old).any(|value| value.implies(word))
    });
    let is_announced = new.change > Change::Unannounced;
    let value = Value { term: point, claim: old };
    if new.is_rearranged_in(old) || new.is_requirement && old.is_permission {
        return Independent;
    }
    if !rest.new.is_empty() {
        // Only a part of what was affirmed is denied, or something else about the same tool.
        let is_left = new.is_aside
            && is_announced
            && new.find(point.token.sense).is_some_and(|term| !term.frames())
            && point.is_value()
            && !point.token.is_amount()
            && !point.frames();
        let is_tool = point.token.classes().any(|class| class.is_exclusive);
        let is_doubt = is_left
            && !rest.new.iter().any(|term| term.is_value())
            && (rest.old.is_empty()
                || is_tool
                    && !rest.has_qualifier()
                    && !rest.old.iter().any(|term| {
                        term.slot == Slot::Subject
                            && rest.new.iter().any(|term| term.slot == Slot::Subject)
                    }));
        return if is_doubt { Conflicts } else { Independent };
    }
    let is_about_it = !point.frames() || old.terms.iter().all(Term::frames);
    let is_scope =
        |term: &&Term| term.slot == Slot::Scope || term.is_qualifier() && term.slot == Slot::In;
    match () {
        () if rest.old.is_empty()
            && (is_announced || new.is_requirement == old.is_requirement)
            && (new.terms.len() > 1 || !value.is_modifier()) =>
        {
            replaces(new)
        }
        () if !is_announced && (!is_about_it || rest.has_qualifier()) => Independent,
        () if !is_announced => Conflicts,
        () if is_about_it
            && rest.old.iter().all(is_scope)
            && !rest.old.iter().any(|term| term.token.role == Role::Exception)
            && !value.is_modifier()
            && (point.slot != Slot::Object || !point.is_value()) =>
        {
            replaces(new)
        }
        () if point.slot != Slot::Object
            && is_only_use(value, &rest.old)
            && !point.token.is_amount() =>
        {
            replaces(new)
        }
        () => Conflicts,
    }
}

/// The later claim affirms what the earlier one denied.
fn reversal(new: &Claim, old: &Claim) -> Relation {
    let rest = Rest::of(new, old, |word| {
        !word.is_value()
            && !word.is_qualifier()
            && shared(new, old).any(|value| value.implies(word))
    });
    let is_announced = new.change > Change::Unannounced;
    if shared(new, old).next().is_none() || new.is_rearranged_in(old) || !rest.old.is_empty() {
        return Independent;
    }
    match (rest.new.is_empty(), old.is_requirement && !new.is_requirement) {
        (true, false) => replaces(new),
        (false, false) if is_announced && !rest.has_qualifier() => Conflicts,
        _ => Independent,
    }
}

/// Whether the earlier claim holds a command of a tool that has been given up altogether.
fn outdates_command(new: &Claim, old: &Claim) -> bool {
    let Some(tool) =
        new.terms.iter().find(|term| term.token.form == Form::Member && !term.frames())
    else {
        return false;
    };
    let is_outdated = |term: &Term| {
        term.token.entry.filter(|_| term.token.form == Form::Command).is_some_and(|program| {
            let is_rival = program.classes().any(|class| {
                class.is_exclusive && tool.token.classes().any(|other| other == class)
            });
            if tool.means(program.head()) {
                new.is_denied
            } else {
                is_rival && !new.is_denied && !new.is_open
            }
        })
    };
    new.change > Change::Unannounced
        && !old.is_denied
        && old.terms.iter().any(is_outdated)
        && new.beyond(old).into_iter().all(|term| std::ptr::eq(term, tool) || tool.implies(term))
}
