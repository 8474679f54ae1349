//! A sync, and the quick pull at the start of a session. One runs at a time for each membership.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crosslore_memory::{Project, Store};

use super::line::Line;
use super::{Attempt, Client, Error, Membership, Tally};
use crate::home::Home;
use crate::state::State;

/// For the calls of a pull. It leaves time to store their last events within half a second.
const PULL_TIME: Duration = Duration::from_millis(350);

/// Sends and receives all that there is, and notes how it went.
pub fn sync(
    home: &Home,
    store: &Store,
    project: &Project,
    membership: &Membership,
) -> Result<Tally> {
    let _lock = State::lock(home, &membership.lock_name())?;
    let mut tally = Tally::default();
    // It may have left, or got another key, during the wait.
    let Some(mut membership) = Membership::all(home)?.into_iter().find(|it| it.id == membership.id)
    else {
        return Ok(tally);
    };
    let (client, hold) = (membership.client(), membership.hold(project));
    let outcome = each_line(home, store, project, &mut membership, &client, |line| {
        let exchanged = match hold {
            Some(_) => line.pull(&mut tally, None),
            None => line.exchange(&mut tally),
        };
        let purged = line.channel.purge().context("the files may still hold an erased fact");
        exchanged.and(purged)
    });
    if tally.erased > 0 {
        State::of(home).drop_held();
    }
    let outcome = outcome.map_err(|error| match error.downcast_ref() {
        Some(Error::Refused { status: 401, .. }) => {
            error.context(format!("run `crosslore join {}` with a new key", membership.server))
        }
        _ => error,
    });
    let outcome = hold.map_or(outcome, |hold| Err(hold.into()));
    let noted = Attempt::note(home, store, &membership, outcome.as_ref().err());
    outcome.and(noted).map(|()| tally)
}

/// Says whether anything came. Whatever goes wrong, the worker meets it too, and reports it.
pub fn pull_if_old(home: &Home, store: &Store, project: &Project, latest: Instant) -> bool {
    let deadline = latest.min(Instant::now() + PULL_TIME);
    let mut tally = Tally::default();
    let mut pull = |mut membership: Membership| -> Result<()> {
        if !Attempt::last(home, &membership).may_pull() || deadline <= Instant::now() {
            return Ok(());
        }
        let Some(_lock) = State::try_lock(home, &membership.lock_name())? else { return Ok(()) };
        // Noted first, in case the hook is ended meanwhile.
        Attempt::note_pull(home, &membership, true)?;
        let client = Client::hurried(&membership.server, &membership.key, deadline);
        let _ = each_line(home, store, project, &mut membership, &client, |line| {
            line.pull(&mut tally, Some(deadline))?;
            if Instant::now() < deadline { line.channel.purge() } else { Ok(()) }
        });
        Attempt::note_pull(home, &membership, deadline < Instant::now() + PULL_TIME / 10)
    };
    for membership in Membership::all_of(home, store, project).unwrap_or_default() {
        let _ = pull(membership);
    }
    if tally.erased > 0 {
        State::of(home).drop_held();
    }
    tally.received > 0
}

fn each_line(
    home: &Home,
    store: &Store,
    project: &Project,
    membership: &mut Membership,
    client: &Client,
    mut work: impl FnMut(&mut Line) -> Result<()>,
) -> Result<()> {
    for channel in membership.channels(home, store, project)? {
        let mut line = Line::new(channel.open()?, client, membership)?;
        let outcome = work(&mut line);
        outcome.and(membership.refresh(home, line.channel.terms.member))?;
    }
    Ok(())
}
