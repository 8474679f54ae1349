//! The job that has the judge read the prompts that the agent worked on.

use std::time::Instant;

use anyhow::Result;
use crosslore_memory::Judge;

use super::{Glance, Job, Shift};
use crate::config::Config;
use crate::home::Home;
use crate::terminal::{plural, say};
use crate::{encoder, place};

pub(super) const JOB: Job = Job { is_due, run };

/// The judge, if the default encoder is here, whole, and not turned off.
pub fn open(home: &Home) -> Result<Option<Judge>> {
    let is_here = encoder::has_default(home, &Config::load(home));
    is_here.then(|| Judge::new(encoder::default_bert(home)?)).transpose()
}

/// Judges in the foreground, and tells `progress` how many prompts are done, of how many. Returns
/// how many facts were added, changed or dropped, or nothing if there is no judge.
pub fn catch_up(home: &Home, mut progress: impl FnMut(usize, usize)) -> Result<Option<usize>> {
    let Some(judge) = open(home)? else { return Ok(None) };
    let store = home.store()?;
    let (mut done, total, mut facts) = (0, store.unjudged(u32::MAX)?, 0);
    while done < total {
        let rulings = store.judge_next(&judge, place::of)?;
        facts += rulings.changed.len() + rulings.dropped.len();
        // A worker may have taken the rest.
        done = if rulings.prompts == 0 { total } else { total.min(done + rulings.prompts) };
        progress(done, total);
    }
    Ok(Some(facts))
}

fn is_due(glance: &Glance) -> Result<bool> {
    if !encoder::has_default(glance.home, &glance.config) {
        return Ok(false);
    }
    glance.store()?.map_or(Ok(false), |store| Ok(store.unjudged(1)? > 0))
}

fn run(home: &Home, shift: &Shift) -> Result<()> {
    if !is_due(&Glance::at(home))? {
        return Ok(());
    }
    let Some(judge) = open(home)? else { return Ok(()) };
    let (store, deadline) = (home.store()?, shift.end_of_slice());
    let mut prompts = 0;
    while Instant::now() < deadline && store.unjudged(1)? > 0 {
        let rulings = store.judge_next(&judge, place::of)?;
        prompts += rulings.prompts;
        for fact in &rulings.changed {
            say!("{} {}: {}", fact.status, fact.id, fact.sentence());
        }
        for fact in &rulings.dropped {
            say!("dropped: {}", fact.sentence());
        }
    }
    say!("Judged {}.", plural(prompts, "prompt"));
    Ok(())
}
