//! Mends the log: an event is kept only if its hashes hold, and the chains are made anew.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::Store;
use crate::log::{self, Action, Event, Stored, link};
use crate::store::Database;

impl Store {
    /// Says whether none is missing. `is_whole` says that every row could be read.
    pub(super) fn mend_events(&self, spares: &Database, mut is_whole: bool) -> Result<bool> {
        for row in self.stored_events()?.iter().filter(|row| row.flaw().is_some()) {
            self.memory.run("DELETE FROM events WHERE seq = ?", [row.seq])?;
            is_whole = false;
        }
        let (sql, mut count) = (format!("SELECT {} FROM spare_events", Stored::COLUMNS), 0);
        // The index may be damaged too.
        let spared = spares.each(&sql, (), |row| {
            let spare = Stored::from_row(row)?;
            anyhow::ensure!(spare.flaw().is_none(), "a spare is damaged");
            count += 1;
            spare.insert(&self.memory, "events")
        });
        let sql = "SELECT count(*) = ifnull(max(seq), 0) FROM events";
        let has_no_gap = self.memory.value(sql, ())? == Some(true);
        Ok(has_no_gap && (is_whole || spared.is_ok() && count > 0))
    }

    /// Call it when every space is there.
    pub(super) fn mend_chains(&self) -> Result<()> {
        let (log, mut chains) = (self.stored_events()?, BTreeMap::<i64, Vec<u8>>::new());
        for row in &log {
            let chain = chains.entry(row.space).or_default();
            *chain = link(chain, &row.id, &row.author, row.received_at);
            self.memory.run("UPDATE events SET chain = ? WHERE seq = ?", (&*chain, row.seq))?;
        }
        self.memory.run("UPDATE spaces SET chain = NULL", ())?;
        for (space, chain) in chains {
            self.memory.run("UPDATE spaces SET chain = ? WHERE id = ?", (chain, space))?;
        }
        // A missing body shows an erasure, even if its event is lost.
        let facts = |test: fn(&Stored) -> bool| -> BTreeSet<_> {
            log.iter().filter(|row| test(row)).map(|row| (row.space, &row.fact)).collect()
        };
        let erased = facts(Stored::is_erasure);
        for &(space, fact) in facts(Stored::is_bare).difference(&erased) {
            let erasure = Event::without_body(Action::Erase, fact, Vec::new(), self.now())?;
            log::append(&self.memory, space, &erasure, log::ME, self.now())?;
        }
        let sql = "UPDATE events SET body = NULL WHERE space = ? AND fact = ?";
        erased.into_iter().try_for_each(|fact| self.memory.run(sql, fact).map(drop))
    }
}
