//! Checks that the log is as it was written.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::{Stored, link};
use crate::Store;

#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Integrity {
    pub events: usize,
    /// Empty if all is well.
    pub faults: Vec<String>,
}

impl Store {
    /// Finds damaged pages, and events that were edited, dropped or reordered.
    pub fn verify(&self) -> Result<Integrity> {
        if let Some(flaw) = self.memory.flaw()? {
            let flaw = flaw.lines().last().unwrap_or_default();
            return Ok(Integrity {
                events: 0,
                faults: vec![format!("the file is damaged: {flaw}")],
            });
        }
        self.verify_log()
    }

    /// The part of [`Self::verify`] that takes no longer as history grows.
    #[doc(hidden)]
    pub fn verify_log(&self) -> Result<Integrity> {
        let snapshot = self.memory.hold()?;
        let heads: Vec<(i64, Option<Vec<u8>>)> =
            self.memory.rows("SELECT id, chain FROM spaces", (), |row| row.try_into())?;
        let log = self.stored_events()?;
        drop(snapshot);

        let erasures = log.iter().filter(|row| row.is_erasure());
        let erased: BTreeSet<_> = erasures.map(|row| (row.space, &row.fact)).collect();
        let mut chains = BTreeMap::new();
        let mut faults = Vec::new();
        for row in &log {
            let previous = chains.insert(row.space, row.chain.as_slice()).unwrap_or_default();
            if let Some(fault) = fault_of(row, previous, erased.contains(&(row.space, &row.fact))) {
                faults.push(format!("event {} (fact {}): {fault}", row.seq, row.fact));
            }
        }
        for (space, head) in heads {
            if head.as_deref() != chains.get(&space).copied() {
                faults.push(format!("space {space}: its last events are missing"));
            }
        }
        Ok(Integrity { events: log.len(), faults })
    }

    pub(crate) fn stored_events(&self) -> Result<Vec<Stored>> {
        let sql = format!("SELECT {} FROM events ORDER BY seq", Stored::COLUMNS);
        self.memory.rows(&sql, (), Stored::from_row)
    }
}

fn fault_of(row: &Stored, previous: &[u8], is_erased: bool) -> Option<&'static str> {
    row.flaw().or_else(|| {
        if link(previous, &row.id, &row.author, row.received_at) != row.chain {
            Some("the chain breaks here; an event was edited, dropped or reordered")
        } else if is_erased {
            row.event.body.as_ref().map(|_| "its body was kept after an erasure")
        } else {
            row.is_bare().then_some("its body is missing")
        }
    })
}
