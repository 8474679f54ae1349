//! The job that syncs each project that has joined a server.

use anyhow::{Context, Result};

use super::{Glance, Job, Shift};
use crate::home::Home;
use crate::team::{self, Attempt, Membership};
use crate::terminal::{describe, say};

pub(super) const JOB: Job = Job { is_due, run };

fn is_due(glance: &Glance) -> Result<bool> {
    Ok(!due(glance, false)?.is_empty())
}

fn due(glance: &Glance, ignores_backoff: bool) -> Result<Vec<Membership>> {
    let mut due = Vec::new();
    for membership in Membership::all(glance.home)? {
        let Some(store) = glance.store()? else { return Membership::all(glance.home) };
        let attempt = Attempt::last(glance.home, &membership);
        if attempt.is_backing_off(store)? && !ignores_backoff {
            continue;
        }
        let mut is_due = attempt.is_old();
        for &scope in membership.scopes() {
            is_due = is_due || store.awaits_sync(&membership.id, scope)?;
        }
        due.extend(is_due.then_some(membership));
    }
    Ok(due)
}

/// To be offline is no failure of the worker's: the attempt has it, for `status` and `doctor`.
fn run(home: &Home, shift: &Shift) -> Result<()> {
    for membership in due(&Glance::at(home), shift.ignores_backoff)? {
        let (store, name) = (home.store()?, &membership.member.project);
        let gone = || format!("{} is gone; `crosslore join` again", membership.folder.display());
        let outcome = match membership.project(&store)?.with_context(gone) {
            Ok(project) => team::sync(home, &store, &project, &membership),
            Err(error) => Attempt::note(home, &store, &membership, Some(&error)).and(Err(error)),
        };
        match outcome {
            Ok(tally) => say!("Synced {name}: sent {}, received {}.", tally.sent, tally.received),
            Err(error) if Attempt::last(home, &membership).error.is_some() => {
                say!("Could not sync {name}: {}", describe(&error));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
