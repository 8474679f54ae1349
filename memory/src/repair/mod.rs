//! Makes a sound `memory.db` out of a damaged one, and of the spares in its index.

mod events;
mod projects;
mod salvage;

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::store::Database;
use crate::{Clock, Pace, Store, index};
use salvage::Wreck;

#[derive(Debug, Default)]
pub struct Repair {
    /// Every version, retirement and erasure of every fact is back.
    pub has_all_events: bool,
    pub events: usize,
    pub turns: usize,
    /// The tables that may have lost rows, besides that of the events.
    pub incomplete: Vec<String>,
    /// The names that were given to projects that had lost theirs.
    pub nameless: Vec<String>,
}

impl Store {
    /// Replaces the store in `folder` with all that can be read of it. The caller keeps a copy of the
    /// damaged files, and gives an empty `workshop` on the same file system.
    #[doc(hidden)]
    pub fn repair(folder: &Path, workshop: &Path, clock: Clock) -> Result<Repair> {
        let mut damaged = Database::open(&Self::file(folder), Pace::Command)?;
        // If it can still be locked, no write is made that the copy would lack.
        let lock = damaged.begin().ok();
        let sound = Self::open(workshop, Pace::Command, clock)?;
        let wreck = Wreck::copy_of(&Self::file(folder), &sound.memory)?;
        let spares = Database::open(&index::file(folder), Pace::Command)?;
        let transaction = sound.memory.begin()?;
        let repair = sound.rebuild(&wreck, &spares)?;
        transaction.commit()?;
        let faults = sound.verify()?.faults;
        ensure!(faults.is_empty(), "what was salvaged fails its check ({})", faults[0]);

        drop((lock, spares));
        // Through SQLite if it lets us, so that processes that have the file open see the change.
        if sound.memory.copy_into(&mut damaged).is_err() {
            drop(damaged);
            sound.memory.move_to(&Self::file(folder)).context("could not put it in place")?;
        }
        let store = Self::open(folder, Pace::Command, clock)?;
        store.index.clear()?;
        // Until then the file itself is still the damaged one. Any later write does it too.
        let _ = store.memory.checkpoint();
        store.index_facts().map(|()| repair)
    }

    fn rebuild(&self, wreck: &Wreck, spares: &Database) -> Result<Repair> {
        let mut incomplete = wreck.pour_into(&self.memory)?;
        let is_whole = incomplete.extract_if(.., |table| table == "events").count() == 0;
        let has_all_events = self.mend_events(spares, is_whole)?;
        let nameless = self.mend_projects(spares)?;
        self.mend_chains()?;
        self.memory.script(
            "DELETE FROM sessions WHERE space NOT IN (SELECT id FROM spaces);
             DELETE FROM turns WHERE session NOT IN (SELECT id FROM sessions);
             DELETE FROM sightings WHERE turn NOT IN (SELECT seq FROM turns);
             DELETE FROM unjudged WHERE turn NOT IN (SELECT seq FROM turns);
             DELETE FROM scrubs;
             -- A team's server gives back what is missing here, from the start.
             DELETE FROM exchanged; DELETE FROM bare;
             DELETE FROM channels WHERE space NOT IN (SELECT id FROM spaces);
             UPDATE channels SET seq = 0, chain = '', examined = 0",
        )?;
        // A new session may take the number of a lost one.
        for table in ["touches", "todos", "claims", "parcels", "additions"] {
            let sql = format!("DELETE FROM {table} WHERE session NOT IN (SELECT id FROM sessions)");
            self.memory.script(&sql)?;
        }
        if incomplete.iter().any(|table| matches!(&**table, "turns" | "touches")) {
            self.memory
                .script("UPDATE sessions SET cursor = ''; UPDATE parcels SET digest = NULL")?;
        }
        let count = |table| self.memory.count(&format!("SELECT count(*) FROM {table}"), ());
        let (events, turns) = (count("events")?, count("turns")?);
        Ok(Repair { has_all_events, events, turns, incomplete, nameless })
    }
}
