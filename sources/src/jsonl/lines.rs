//! Splits a file into lines in bounded memory, and tells whether it is still the same file.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::source::Source;
use crate::key::digest;
use crate::transcript::MAX_RECORD_BYTES;

const BUFFER_BYTES: usize = 64 << 10;

/// Enough of a line's end to take in its id and time.
const SEAL_BYTES: usize = 512;

pub struct Lines {
    source: BufReader<Source>,
    offset: u64,
    limit: u64,
    buffer: Vec<u8>,
}

/// A line that is not blank.
pub struct Line<'a> {
    pub start: u64,
    pub end: u64,
    /// `None` if it is over the size limit.
    pub bytes: Option<&'a [u8]>,
    /// It has no newline yet, so its writer may be in the middle of it.
    pub may_grow: bool,
    tail: &'a [u8],
}

/// A hash of the bytes at the end of a line.
#[derive(Serialize, Deserialize)]
pub struct Seal {
    start: u64,
    length: u64,
    hash: String,
}

impl Line<'_> {
    pub fn seal(&self) -> Seal {
        let length = self.tail.len() as u64;
        Seal { start: self.end - length, length, hash: short_hash(self.tail) }
    }
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Self> {
        let source = BufReader::with_capacity(BUFFER_BYTES, Source::open(path)?);
        Ok(Self { source, offset: 0, limit: u64::MAX, buffer: Vec::new() })
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn is_packed(&self) -> bool {
        self.source.get_ref().is_packed()
    }

    /// Makes the file seem to end at `offset`.
    pub fn stop_at(&mut self, offset: u64) {
        self.limit = offset;
    }

    pub fn at_end(&mut self) -> io::Result<bool> {
        Ok(self.source.fill_buf()?.is_empty())
    }

    /// A quick look that rules out most other files, without consuming anything.
    pub fn looks_like_json(&mut self) -> io::Result<bool> {
        let head = self.source.fill_buf()?;
        Ok(head.contains(&b'{') && head.iter().take(32).all(|&byte| byte != 0))
    }

    pub fn seek(&mut self, offset: u64) -> io::Result<()> {
        self.source.seek_relative(offset.wrapping_sub(self.offset).cast_signed())?;
        self.offset = offset;
        Ok(())
    }

    /// Moves past the sealed bytes, and tells whether they are unchanged.
    pub fn pass(&mut self, seal: &Seal) -> io::Result<bool> {
        self.seek(seal.start)?;
        self.fill(seal.length)?;
        Ok(short_hash(&self.buffer) == seal.hash)
    }

    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        let start = loop {
            let start = self.offset;
            if self.fill(MAX_RECORD_BYTES + 1)? == 0 {
                return Ok(None);
            }
            if !is_blank(&self.buffer) {
                break start;
            }
        };
        let fits = self.offset - start <= MAX_RECORD_BYTES;
        if !fits {
            while !self.buffer.ends_with(b"\n") && self.fill(BUFFER_BYTES as u64)? > 0 {}
        }
        Ok(Some(Line {
            start,
            end: self.offset,
            bytes: fits.then_some(&self.buffer),
            may_grow: fits && !self.buffer.ends_with(b"\n"),
            tail: &self.buffer[self.buffer.len().saturating_sub(SEAL_BYTES)..],
        }))
    }

    /// Replaces the buffer with the rest of the line, or with its next `max_bytes`.
    fn fill(&mut self, max_bytes: u64) -> io::Result<usize> {
        self.buffer.clear();
        let max_bytes = max_bytes.min(self.limit.saturating_sub(self.offset));
        let length = self.source.by_ref().take(max_bytes).read_until(b'\n', &mut self.buffer)?;
        self.offset += length as u64;
        Ok(length)
    }
}

fn is_blank(line: &[u8]) -> bool {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii().is_empty()
}

/// Long enough to notice a change, and too short to confirm a guess at the text.
fn short_hash(bytes: &[u8]) -> String {
    digest(&[bytes])[..8].to_owned()
}
