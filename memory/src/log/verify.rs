//! Checks that the log is as it was written.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::{Action, Event, link};
use crate::Store;
use crate::id::sha256_hex;

#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Integrity {
    pub events: usize,
    /// Empty if all is well.
    pub faults: Vec<String>,
}

struct Stored {
    seq: i64,
    space: i64,
    id: String,
    fact: String,
    event: Event,
    author: String,
    received_at: i64,
    chain: Vec<u8>,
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
        // The casts let a row that was given the wrong type be reported like any other edit.
        let log = self.memory.rows(
            "SELECT seq, space, CAST(id AS TEXT), CAST(fact AS TEXT), CAST(header AS TEXT), CAST(body AS TEXT),
                    CAST(author AS TEXT), CAST(received_at AS INTEGER), CAST(chain AS BLOB)
             FROM events ORDER BY seq",
            (),
            |row| {
                let (seq, space, id, fact, header, body, author, received_at, chain) = row.try_into()?;
                Ok(Stored { seq, space, id, fact, event: Event { header, body }, author, received_at, chain })
            },
        )?;
        drop(snapshot);

        let erasures = log.iter().filter(|row| {
            row.event.body.is_none()
                && row.event.parse_header().is_ok_and(|header| header.action == Action::Erase)
        });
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
}

fn fault_of(row: &Stored, previous: &[u8], erased: bool) -> Option<&'static str> {
    let header = match row.event.parse_header() {
        Ok(header) if row.event.id() == row.id && header.fact == row.fact => header,
        _ => return Some("its header was edited"),
    };
    if link(previous, &row.id, &row.author, row.received_at) != row.chain {
        return Some("the chain breaks here; an event was edited, dropped or reordered");
    }
    match (&row.event.body, header.body_hash) {
        (Some(_), _) if erased => Some("its body was kept after an erasure"),
        (None, Some(_)) if !erased => Some("its body is missing"),
        (Some(body), hash) if hash != Some(sha256_hex(body.as_bytes())) => {
            Some("its body was edited")
        }
        _ => None,
    }
}
