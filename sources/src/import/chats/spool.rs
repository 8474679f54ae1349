//! Holds the texts of an export that lists messages apart from their chats, until all are known.

use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result};
use crosslore_memory::redact;

use crate::import::Entry;

const NO_ROOM: &str = "could not write a temporary file; free some space, or set TMPDIR";

/// The file has no name, so it vanishes even if the process is killed.
pub struct Spool<'a> {
    entry: &'a Entry,
    file: BufWriter<File>,
    written: u64,
    taken: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    start: u64,
    length: usize,
}

impl<'a> Spool<'a> {
    pub fn new(entry: &'a Entry) -> Result<Self> {
        let file = BufWriter::new(tempfile::tempfile().context(NO_ROOM)?);
        Ok(Self { entry, file, written: 0, taken: 0 })
    }

    /// Only before the first [`Self::take`].
    pub fn put(&mut self, text: &str) -> Result<Ticket> {
        let text = redact(text);
        self.file.write_all(text.as_bytes()).context(NO_ROOM)?;
        let ticket = Ticket { start: self.written, length: text.len() };
        self.written += text.len() as u64;
        Ok(ticket)
    }

    /// Storing is the slow part, so the entry's progress follows what has been taken.
    pub fn take(&mut self, Ticket { start, length }: Ticket) -> Result<String> {
        let mut bytes = vec![0; length];
        self.file.seek(SeekFrom::Start(start)).context(NO_ROOM)?;
        self.file.get_mut().read_exact(&mut bytes)?;
        self.taken += length as u64;
        self.entry.set_progress(self.taken as f64 / self.written.max(1) as f64);
        Ok(String::from_utf8(bytes)?)
    }
}
