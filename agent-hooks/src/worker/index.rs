//! The job that finishes a new index of the facts, after an upgrade or damage.

use anyhow::Result;

use super::{Glance, Job, Shift};
use crate::home::Home;

pub(super) const JOB: Job = Job { is_due, run };

fn is_due(glance: &Glance) -> Result<bool> {
    glance.store()?.map_or(Ok(false), |store| Ok(!store.has_indexed_facts()?))
}

fn run(home: &Home, _: &Shift) -> Result<()> {
    if is_due(&Glance::at(home))? { home.store()?.index_facts() } else { Ok(()) }
}
