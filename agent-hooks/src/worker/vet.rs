//! The job that checks a handoff's last words, so that no session start has to read for it.
//!
//! It reads a whole transcript, so it is asked for when a session ends, and not after each turn.

use anyhow::Result;
use crosslore_memory::Place;

use super::errands::Errands;
use super::{Glance, Job, Shift};
use crate::briefing;
use crate::home::Home;

pub(super) const JOB: Job = Job { is_due, run };

const ERRANDS: Errands = Errands("handoffs");

pub fn request(home: &Home, place: &Place) {
    ERRANDS.add(home, place);
}

fn is_due(glance: &Glance) -> Result<bool> {
    Ok(ERRANDS.has_any(glance.home))
}

fn run(home: &Home, shift: &Shift) -> Result<()> {
    ERRANDS.run_each(home, shift, |place| {
        let store = home.store()?;
        briefing::handoff(&store, &store.project(place)?).map(drop)
    })
}
