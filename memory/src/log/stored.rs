//! An event's row, byte for byte.

use anyhow::Result;
use rusqlite::Row;

use super::{Action, Event};
use crate::id::sha256_hex;
use crate::store::Database;

pub(crate) struct Stored {
    pub seq: i64,
    pub space: i64,
    pub id: String,
    pub fact: String,
    pub event: Event,
    pub author: String,
    pub received_at: i64,
    pub chain: Vec<u8>,
}

impl Stored {
    /// The casts let a row that was given the wrong type be read, and reported like any other edit.
    pub const COLUMNS: &str = "seq, space, CAST(id AS TEXT), CAST(fact AS TEXT), CAST(header AS TEXT),
        CAST(body AS TEXT), CAST(author AS TEXT), CAST(received_at AS INTEGER), CAST(chain AS BLOB)";

    pub fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let (seq, space, id, fact, header, body, author, received_at, chain) = row.try_into()?;
        let event = Event { header, body };
        Ok(Self { seq, space, id, fact, event, author, received_at, chain })
    }

    pub fn insert(&self, database: &Database, table: &str) -> Result<()> {
        let Self { seq, space, id, fact, event, author, received_at, chain } = self;
        let sql = format!(
            "INSERT OR IGNORE INTO {table} (seq, space, id, fact, header, body, author, received_at, chain)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        );
        let row = (seq, space, id, fact, &event.header, &event.body, author, received_at, chain);
        database.run(&sql, row).map(drop)
    }

    pub fn is_erasure(&self) -> bool {
        self.event.body.is_none()
            && self.event.parse_header().is_ok_and(|header| header.action == Action::Erase)
    }

    /// Whether it should have a body, and has none.
    pub fn is_bare(&self) -> bool {
        self.event.body.is_none()
            && self.event.parse_header().is_ok_and(|header| header.body_hash.is_some())
    }

    /// What its own hashes show.
    pub fn flaw(&self) -> Option<&'static str> {
        let header = match self.event.parse_header() {
            Ok(header) if self.event.id() == self.id && header.fact == self.fact => header,
            _ => return Some("its header was edited"),
        };
        let hash = self.event.body.as_ref().map(|body| sha256_hex(body.as_bytes()));
        (hash.is_some() && hash != header.body_hash).then_some("its body was edited")
    }
}
