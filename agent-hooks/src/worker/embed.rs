//! The job that indexes history and embeds: facts first, then the newest turns.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use crosslore_memory::{Corpus, private_file};

use super::{Glance, Job, Shift};
use crate::config::Config;
use crate::encoder;
use crate::home::Home;
use crate::terminal::{plural, say};

pub(super) const JOB: Job = Job { is_due, run };

/// Passages for each transaction: a second's work or so.
pub const BATCH: u32 = 64;
/// With no encoder, fewer turns than this are left to the next search.
const TURNS_WORTH_A_RUN: u32 = 100;
const RETRY_AFTER: Duration = Duration::from_secs(3600);

fn is_due(glance: &Glance) -> Result<bool> {
    let (home, Some(store)) = (glance.home, glance.store()?) else { return Ok(false) };
    let unindexed = store.unindexed_turns(TURNS_WORTH_A_RUN)?;
    Ok(match encoder::id(home, &glance.config).filter(|id| !has_just_failed(home, id)) {
        None => unindexed == TURNS_WORTH_A_RUN as usize,
        Some(id) => {
            unindexed > 0
                || store.unembedded(Corpus::Facts, &id, 1)? > 0
                || store.unembedded(Corpus::Turns, &id, 1)? > 0
        }
    })
}

fn run(home: &Home, shift: &Shift) -> Result<()> {
    if !is_due(&Glance::at(home))? {
        return Ok(());
    }
    let mut store = home.store()?;
    let config = Config::load(home);
    if let (Some(id), Err(absent)) =
        (encoder::id(home, &config), encoder::equip(&mut store, home, &config))
    {
        private_file().truncate(true).open(failure_note(home))?.write_all(id.as_bytes())?;
        store.index_history()?;
        return Err(absent.into());
    }
    let deadline = shift.end_of_slice();
    let (mut facts, mut turns) = (0, 0);
    while Instant::now() < deadline {
        let before = facts + turns;
        facts += store.embed(Corpus::Facts, BATCH)?;
        if facts + turns == before {
            store.index_history()?;
            turns += store.embed(Corpus::Turns, BATCH)?;
        }
        if facts + turns == before {
            break;
        }
    }
    if facts + turns > 0 {
        say!("Embedded {} and {}.", plural(facts, "fact"), plural(turns, "turn"));
    }
    Ok(())
}

/// Holds the id of an encoder whose files are all there, but which would not open.
fn failure_note(home: &Home) -> PathBuf {
    home.folder().join("state").join("failed-encoder")
}

fn has_just_failed(home: &Home, id: &str) -> bool {
    let note = failure_note(home);
    let age =
        note.metadata().and_then(|note| note.modified()).ok().and_then(|at| at.elapsed().ok());
    age.is_some_and(|age| age < RETRY_AFTER)
        && fs::read_to_string(note).is_ok_and(|failed| failed == id)
}
