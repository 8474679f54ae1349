//! The log: for each space, a set of content-addressed events, chained in order of arrival.

mod event;
mod fold;
mod foreign;
mod stored;
mod verify;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Row;
use sha2::{Digest, Sha256};

pub(crate) use event::{Action, Body, Event, Header};
pub(crate) use fold::{Standing, fold, week};
pub(crate) use foreign::Foreign;
pub(crate) use stored::Stored;
pub use verify::Integrity;

use crate::store::{Database, timestamp};

/// The author of what is written on this machine. Only a server can vouch for a name.
pub(crate) const ME: &str = "";

/// An event as the log holds it.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub seq: i64,
    pub id: String,
    pub author: String,
    pub received_at: Timestamp,
    pub header: Header,
    pub body: Option<Body>,
}

/// Adds `event` to `space`, unless it is there already. Call it inside a transaction.
pub(crate) fn append(
    memory: &Database,
    space: i64,
    event: &Event,
    author: &str,
    now: Timestamp,
) -> Result<()> {
    let Header { action, fact, .. } = event.parse_header()?;
    let id = event.id();
    let previous: Option<Vec<u8>> =
        memory.value("SELECT chain FROM spaces WHERE id = ?", [space])?;
    let chain = link(&previous.unwrap_or_default(), &id, author, now.as_millisecond());
    let inserted = memory.insert(
        "INSERT OR IGNORE INTO events (space, id, fact, header, body, author, received_at, chain)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (space, &id, &fact, &event.header, &event.body, author, now.as_millisecond(), &chain),
    )?;
    if inserted.is_none() {
        return Ok(());
    }
    memory.run("UPDATE spaces SET chain = ? WHERE id = ?", (&chain, space))?;
    if action == Action::Erase || is_erased(&entries_of(memory, space, &fact)?) {
        memory.run(
            "UPDATE events SET body = NULL WHERE fact = ? AND space = ? AND body NOT NULL",
            (&fact, space),
        )?;
    }
    Ok(())
}

/// Every event of one fact. One that cannot be read is left out, so that it spoils no other.
pub(crate) fn entries_of(memory: &Database, space: i64, fact: &str) -> Result<Vec<Entry>> {
    let sql = "SELECT seq, id, author, header, body, received_at FROM events WHERE fact = ?
               AND space = ?";
    Ok(memory.rows(sql, (fact, space), read_entry)?.into_iter().flatten().collect())
}

pub(crate) fn is_erased(entries: &[Entry]) -> bool {
    entries.iter().any(|entry| entry.header.action == Action::Erase)
}

fn read_entry(row: &Row) -> rusqlite::Result<Option<Entry>> {
    let (seq, id, author) = (row.get(0)?, row.get(1)?, row.get(2)?);
    let received_at = timestamp(row.get(5)?);
    let event = Event { header: row.get(3)?, body: row.get(4)? };
    Ok(event.parse_header().ok().map(|header| Entry {
        seq,
        id,
        author,
        received_at,
        header,
        body: event.parse_body(),
    }))
}

/// The next link of a space's chain. This layout is frozen: only the author varies in length.
pub(crate) fn link(previous: &[u8], id: &str, author: &str, received_at: i64) -> Vec<u8> {
    let hasher = Sha256::new().chain_update(previous).chain_update(id).chain_update(author);
    hasher.chain_update(received_at.to_be_bytes()).finalize().to_vec()
}

#[cfg(test)]
mod tests;
