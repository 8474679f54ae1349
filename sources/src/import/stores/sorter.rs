//! Brings together the rows of each parcel, which lie all over a store, in a file that has no name.

use anyhow::{Result, anyhow};
use crosslore_memory::Parcel;
use rusqlite::Connection;

use crate::import::Sink;

/// A larger parcel is handed over in parts, since hooks wait while one is stored.
const MAX_MEMORIES: usize = 100;
const MAX_BYTES: usize = 1 << 20;

pub(super) struct Sorter(Connection);

impl Sorter {
    pub fn new() -> Result<Self> {
        let connection = Connection::open("")?;
        let sql = "CREATE TABLE parts (id TEXT, at INTEGER, key TEXT UNIQUE, part TEXT); BEGIN";
        connection.execute_batch(sql)?;
        Ok(Self(connection))
    }

    /// Of two parts with one memory, the later is kept.
    pub fn add(&self, part: &Parcel) -> Result<()> {
        let memory = part.memories.first();
        let at = memory.map(|it| it.at).or(part.messages.first().map(|it| it.at));
        let (at, key) = (at.map(|at| at.as_millisecond()), memory.and_then(|it| it.key.as_ref()));
        let row = (&part.id, at, key, serde_json::to_string(part)?);
        let mut insert =
            self.0.prepare_cached("INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?)")?;
        let outcome = insert.execute(row).map(drop);
        outcome.map_err(|error| anyhow!("{error}; free some space in the temporary folder"))
    }

    /// Oldest first.
    pub fn deliver(self, link: &str, sink: &mut dyn Sink) -> Result<()> {
        let sql = "SELECT part FROM parts JOIN (SELECT id, min(at) AS first FROM parts GROUP BY id)
                   USING (id) ORDER BY first, id, at, parts.rowid";
        let mut statement = self.0.prepare(sql)?;
        let (mut open, mut bytes) = (None::<Parcel>, 0);
        for text in statement.query_map([], |row| row.get::<_, String>(0))? {
            let text = text?;
            let mut part: Parcel = serde_json::from_str(&text)?;
            let has_room = |it: &Parcel| it.memories.len() < MAX_MEMORIES && bytes < MAX_BYTES;
            if let Some(parcel) = open.as_mut().filter(|it| it.id == part.id && has_room(it)) {
                parcel.messages.append(&mut part.messages);
                parcel.memories.append(&mut part.memories);
                bytes += text.len();
            } else {
                (part.link, bytes) = (Some(link.into()), text.len());
                open.replace(part).map(|full| sink.take(full)).transpose()?;
            }
        }
        open.map_or(Ok(()), |last| sink.take(last))
    }
}
