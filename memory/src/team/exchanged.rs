//! What a channel's server has made of each event.
//!
//! An event counts as held only once a pull has shown it. A receipt would not do: the server could
//! lose the event afterwards, and still have all of the chain that this machine saw.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::Channel;
use super::wire::{Numbered, Offer, Outcome};
use crate::log::Header;
use crate::store::timestamp;
use crate::vocabulary::vocabulary;

/// The condition of the index `unsettled`.
pub(super) const UNSETTLED: &str = "(state != 'held' OR reason NOT NULL)";

vocabulary! {
    pub(super) State as "state" {
        Held = "held",
        /// It was held before the server's past changed.
        Lost = "lost",
        Forbidden = "forbidden",
        Invalid = "invalid",
    }
}

pub(super) struct Record {
    pub state: State,
    pub since: Timestamp,
    /// As the server stamped it, if it ever held the event.
    pub author: Option<String>,
}

/// An event that the server would not take, or that this machine would not take from it.
#[derive(Debug, Serialize)]
pub struct Refusal {
    pub fact: String,
    pub by_server: bool,
    /// The fact is erased here, and for the team only retired.
    pub is_erasure: bool,
    pub reason: String,
}

impl Channel<'_> {
    /// It is not offered again.
    pub fn note_refusal(&self, offer: &Offer, outcome: Outcome, reason: &str) -> Result<()> {
        let Header { fact, .. } = serde_json::from_str(&offer.header)?;
        let state = if outcome == Outcome::Forbidden { State::Forbidden } else { State::Invalid };
        let sql = "INSERT INTO exchanged (channel, fact, event, state, since, reason)
                   VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                   ON CONFLICT DO UPDATE SET state = ?4, since = ?5, reason = ?6";
        let row = (self.id, &fact, &offer.id, state, self.store.now().as_millisecond(), reason);
        self.store.write(|| self.store.memory.run(sql, row).map(drop))
    }

    /// Those that still matter: a refused version no longer does once another has replaced it.
    pub fn refusals(&self) -> Result<Vec<Refusal>> {
        let Self { store, .. } = self;
        let sql = format!(
            "SELECT fact, event, state, reason FROM exchanged
             WHERE channel = ? AND {UNSETTLED} AND reason NOT NULL ORDER BY since, fact"
        );
        let rows: Vec<(String, String, State, String)> =
            store.memory.rows(&sql, [self.id], |row| row.try_into())?;
        let mut refusals = Vec::new();
        for (fact, event, state, reason) in rows {
            let sql = "SELECT id FROM events WHERE fact = ? AND header ->> 'kind' = 'erase'";
            let erasures: Vec<String> = store.memory.rows(sql, [&fact], |row| row.get(0))?;
            let is_erasure = erasures.contains(&event);
            let sql = "SELECT 1 FROM replaced WHERE event = ?";
            if is_erasure
                || erasures.is_empty() && store.read(|| store.index.count(sql, [&event]))? == 0
            {
                refusals.push(Refusal {
                    fact,
                    by_server: state != State::Held,
                    is_erasure,
                    reason,
                });
            }
        }
        Ok(refusals)
    }

    /// By the events' ids.
    pub(super) fn records(&self, fact: &str) -> Result<HashMap<String, Record>> {
        let sql =
            "SELECT event, state, since, author FROM exchanged WHERE channel = ? AND fact = ?";
        let rows = self.store.memory.rows(sql, (self.id, fact), |row| {
            let (state, since, author) = (row.get(1)?, timestamp(row.get(2)?), row.get(3)?);
            Ok((row.get(0)?, Record { state, since, author }))
        })?;
        Ok(rows.into_iter().collect())
    }

    /// `flaw` is why this machine left the event out.
    pub(super) fn note_held(&self, fact: &str, event: &Numbered, flaw: Option<&str>) -> Result<()> {
        let sql =
            "INSERT OR REPLACE INTO exchanged (channel, fact, event, state, since, author, reason)
                   VALUES (?, ?, ?, 'held', ?, ?, ?)";
        let row = (self.id, fact, &event.id, event.received_at, &event.author, flaw);
        self.store.memory.run(sql, row).map(drop)
    }

    /// Once the server has erased a fact, what it refused of it is of no account.
    pub(super) fn settle_erased(&self, fact: &str) -> Result<()> {
        let sql = "DELETE FROM exchanged WHERE channel = ? AND fact = ? AND state != 'held'";
        self.store.memory.run(sql, (self.id, fact)).map(drop)
    }

    /// For a key that has become an admin's.
    pub(super) fn retry_forbidden(&self) -> Result<()> {
        let sql = "UPDATE exchanged SET state = 'lost', reason = NULL
                   WHERE channel = ? AND state = 'forbidden'";
        self.store.memory.run(sql, [self.id]).map(drop)
    }
}
