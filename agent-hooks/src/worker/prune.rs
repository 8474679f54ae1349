//! The job that removes history past the setting `history_days`, once a day.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::{Glance, Job, Shift};
use crate::config;
use crate::home::Home;
use crate::state::State;
use crate::terminal::{plural, say};

pub(super) const JOB: Job = Job { is_due, run };

const LAST_RUN: &str = "last-pruning";
const DAY: SignedDuration = SignedDuration::from_hours(24);

/// Nothing for 0 days, which means for ever.
pub fn cutoff(now: Timestamp, days: usize) -> Option<Timestamp> {
    now.checked_sub(DAY * days as i32).ok().filter(|_| days > 0)
}

fn is_due(glance: &Glance) -> Result<bool> {
    let is_recent = |last| Timestamp::now().duration_since(last).abs() < DAY;
    Ok(glance.config.number(&config::HISTORY_DAYS) > 0
        && !State::of(glance.home).time_of(LAST_RUN).is_some_and(is_recent))
}

fn run(home: &Home, _: &Shift) -> Result<()> {
    let glance = Glance::at(home);
    if !is_due(&glance)? {
        return Ok(());
    }
    let (state, now) = (State::of(home), Timestamp::now());
    // Only what was too old at the last run too, so that one wrong reading of the clock costs nothing.
    let then = state.time_of(LAST_RUN).map(|last| last.min(now));
    state.note_time(LAST_RUN);
    let days = glance.config.number(&config::HISTORY_DAYS);
    let Some(before) = then.and_then(|then| cutoff(then, days)) else {
        return Ok(());
    };
    let store = home.store()?;
    if let turns @ 1.. = store.prune_history(before)? {
        store.compact()?;
        say!("Removed {}.", plural(turns, "old turn"));
    }
    Ok(())
}
