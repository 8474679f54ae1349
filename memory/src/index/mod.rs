//! The index: current facts, their words and their vectors, made from `memory.db` and disposable.

mod facts;
mod layouts;
mod passages;
mod shelf;
mod spares;
mod titles;
mod turns;
mod versions;

use std::ops::Deref;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

pub(crate) use layouts::{file, remove_all};
pub use passages::Corpus;
pub(crate) use spares::{SpareProject, has_spares};
pub(crate) use turns::Card;

use crate::store::{Database, Pace};

/// Between the steps of long work, so that a hook that polls for the lock gets it.
pub const BREATHER: Duration = Duration::from_millis(2);
const SCHEMA: &[&str] = &[include_str!("schema.sql"), crate::symbols::SCHEMA];

pub(crate) struct Index(Database);

impl Index {
    /// Falls back on a scratch index when the file cannot be written, since one that cannot follow
    /// the log could brief a fact that was forgotten.
    pub fn open(folder: &Path, pace: Pace) -> Result<Self> {
        let path = file(folder);
        if !path.exists() {
            layouts::remove_earlier(folder);
        }
        let on_disk = Database::open(&path, pace).map(Self).and_then(|index| {
            match index.migrate(SCHEMA) {
                Err(_) if index.is_damaged() => index.clear(),
                outcome => outcome,
            }
            .map(|()| index)
        });
        match on_disk {
            Ok(index) if !index.is_read_only() => Ok(index),
            _ => Self::scratch(),
        }
    }

    pub fn scratch() -> Result<Self> {
        let index = Self(Database::scratch()?);
        index.migrate(SCHEMA)?;
        Ok(index)
    }

    pub fn clear(&self) -> Result<()> {
        self.reset()?;
        self.migrate(SCHEMA)
    }

    pub fn ensure_on_disk(&self) -> Result<()> {
        ensure!(!self.is_scratch(), "the index cannot be written; check its permissions");
        Ok(())
    }

    pub fn remove_other_layouts(&self) {
        self.path().parent().into_iter().for_each(layouts::remove_others);
    }

    /// The last row of `source` that was followed, or nothing if `memory.db` no longer holds it.
    /// `mark_sql` gives the mark of a row.
    fn progress(&self, memory: &Database, source: &str, mark_sql: &str) -> Result<Option<i64>> {
        let sql = "SELECT seq, mark FROM progress WHERE source = ?";
        let Some((seq, mark)): Option<(i64, String)> =
            self.row(sql, [source], |row| row.try_into())?
        else {
            return Ok(Some(0));
        };
        Ok((memory.value(mark_sql, [seq])? == Some(mark)).then_some(seq))
    }

    fn set_progress(&self, source: &str, seq: i64, mark: &str) -> Result<()> {
        self.run("INSERT OR REPLACE INTO progress VALUES (?, ?, ?)", (source, seq, mark)).map(drop)
    }
}

impl Deref for Index {
    type Target = Database;

    fn deref(&self) -> &Database {
        &self.0
    }
}
