//! Compares one later claim with one earlier claim.

mod polarity;
mod rest;
mod value;

use self::rest::{Rest, shared};
use super::Relation::{self, *};
use super::claim::{Claim, Term};
use super::tokens::Form;

pub fn compare(new: &Claim, old: &Claim) -> Relation {
    let relation = match (new.is_denied, old.is_denied) {
        (true, false) | (false, true) if new.acts_unlike(old) || new.is_rearranged_in(old) => {
            Independent
        }
        (true, false) => polarity::denial(new, old),
        (false, true) => polarity::reversal(new, old),
        _ if repeats(new, old) => Same,
        (false, false) => value::change(new, old),
        // There is no end to what one must not do.
        (true, true) => Independent,
    };
    match relation {
        Independent if outdates_command(new, old) => Conflicts,
        Replaces { .. } if old.is_list || new.is_unsure => Conflicts,
        relation => relation,
    }
}

fn replaced_by(new: &Claim) -> Relation {
    Replaces { announced: new.is_announced() }
}

fn repeats(new: &Claim, old: &Claim) -> bool {
    // Redis may be a cache or a queue, and Ruff lints or formats: naming the role says more.
    let has_one_role = |value: &&Term| value.token.form != Form::Member || value.token.roles() == 1;
    let is_implied = |word: &Term| {
        !word.is_qualifier()
            && shared(new, old).filter(has_one_role).any(|value| value.implies(word))
    };
    shared(new, old).next().is_some()
        && (new.is_permission, new.is_unsure) == (old.is_permission, old.is_unsure)
        && (!new.is_denied || new.is_requirement == old.is_requirement)
        && Rest::of(new, old, is_implied).is_empty()
        && !new.acts_unlike(old)
        && !new.is_rearranged_in(old)
}

/// Whether the earlier claim holds a command of a tool that has been given up altogether.
fn outdates_command(new: &Claim, old: &Claim) -> bool {
    let is_tool = |term: &&Term| term.token.form == Form::Member && !term.frames();
    let Some(tool) = new.terms.iter().find(is_tool) else { return false };
    let commands = old.terms.iter().filter(|term| term.token.form == Form::Command);
    let is_outdated = commands.filter_map(|command| command.token.entry).any(|program| {
        if tool.means(program.head()) {
            return new.is_denied;
        }
        let is_rival = program.classes().any(|class| class.is_exclusive && tool.token.is_in(class));
        is_rival && !new.is_denied && !new.is_open
    });
    is_outdated
        && new.is_announced()
        && !old.is_denied
        && new.beyond(old).into_iter().all(|term| term.is(tool) || tool.implies(term))
}
