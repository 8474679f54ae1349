//! A session's transcript, and the batches in which it is read.

use std::path::PathBuf;

use anyhow::{Context, Result};
use crosslore_memory::{Record, Session};
use serde::{Deserialize, Serialize};

use crate::{Compactions, Exhibits, exhibits, reader};

/// A line or row larger than this is skipped. Pasted images make lines of a few megabytes.
pub(crate) const MAX_RECORD_BYTES: u64 = 32 << 20;

/// Where an agent keeps one session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    /// The name of a reader, such as `claude`.
    pub agent: String,
    /// The agent's own id for the session.
    pub session: String,
    /// The session's own file, or the database or folder that holds all of them.
    pub path: PathBuf,
}

/// The result of one read.
#[derive(Debug)]
pub struct Batch<T = Record> {
    pub records: Vec<T>,
    /// Where the next read starts. It holds offsets, ids, hashes and flags, never text.
    pub cursor: String,
    /// Nothing whole is left to read.
    pub finished: bool,
    /// How much of the source was consumed.
    pub bytes: u64,
    /// How many damaged or oversized lines were passed over.
    pub skipped: u64,
}

impl Transcript {
    pub fn session(&self) -> Session<'_> {
        Session { agent: &self.agent, id: &self.session }
    }

    /// Reads about `max_bytes` of source after `cursor`, in whole records, always making progress.
    ///
    /// The first cursor is `""`. One that no longer fits the source starts over; the records' keys
    /// then tell what was seen before. A missing source gives an empty, finished batch.
    pub fn read(&self, cursor: &str, max_bytes: u64) -> Result<Batch> {
        reader::named(&self.agent)?
            .read(self, cursor, max_bytes)
            .with_context(|| format!("could not read {}", self.path.display()))
    }

    /// What the model saw, in order: like [`read`](Self::read), with a cursor of its own.
    ///
    /// What each subagent saw follows the session's own exhibits, and none of it is typed.
    pub fn exhibits(&self, cursor: &str, max_bytes: u64) -> Result<Exhibits> {
        exhibits::read(reader::named(&self.agent)?, self, cursor, max_bytes)
            .with_context(|| format!("could not read {}", self.path.display()))
    }

    /// How often after `cursor` the model lost its context, and with it the briefing.
    ///
    /// It reads only what is new, with a cursor of its own. An agent that tells its hooks of a
    /// compaction gives 0.
    pub fn compactions(&self, cursor: &str) -> Result<Compactions> {
        reader::named(&self.agent)?
            .compactions(self, cursor)
            .with_context(|| format!("could not read {}", self.path.display()))
    }

    /// An estimate of the bytes that reading it all will consume; 0 if it cannot be read.
    pub fn size(&self) -> u64 {
        reader::named(&self.agent).and_then(|reader| reader.size(self)).unwrap_or(0)
    }
}

impl<T> Default for Batch<T> {
    fn default() -> Self {
        Self { records: Vec::new(), cursor: String::new(), finished: false, bytes: 0, skipped: 0 }
    }
}

impl<T> Batch<T> {
    pub(crate) fn nothing_new(cursor: &str) -> Self {
        Self { cursor: cursor.to_owned(), finished: true, ..Self::default() }
    }
}
