//! Finds where JSON values end, holding only as much of the text as the one at hand needs.

use std::io::{self, Read};
use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::Deserializer;

pub(super) const MAX_ITEM_MIB: usize = 64;
pub(super) const CHUNK_BYTES: usize = 64 << 10;

/// Where a value stops being valid, and why.
pub(super) struct Break {
    pub at: usize,
    pub cause: Cause,
}

#[derive(Clone, Copy)]
pub(super) enum Cause {
    Syntax,
    CutOff,
    TooLarge,
    Encoding,
    NoObject,
}

/// The part of the text that is in memory. Places count from the start of the text.
pub(super) struct Window<'a> {
    text: &'a mut dyn Read,
    bytes: Vec<u8>,
    start: usize,
    /// What lies before it is done with.
    pub at: usize,
    /// How the text ended, once it has.
    pub end: Option<io::Result<()>>,
}

impl<'a> Window<'a> {
    pub fn new(text: &'a mut dyn Read) -> Self {
        Self { text, bytes: Vec::new(), start: 0, at: 0, end: None }
    }

    fn limit(&self) -> usize {
        self.start + self.bytes.len()
    }

    pub fn slice(&self, range: Range<usize>) -> &[u8] {
        let index = |place: usize| place.min(self.limit()) - self.start;
        &self.bytes[index(range.start)..index(range.end)]
    }

    /// Doubles what is held, so that parsing a value anew each time stays linear.
    fn grow(&mut self) -> Result<(), Cause> {
        let done = self.at.min(self.limit()) - self.start;
        let held = self.bytes.len() - done;
        if self.end.is_some() {
            return Err(Cause::CutOff);
        } else if held >= MAX_ITEM_MIB << 20 {
            return Err(Cause::TooLarge);
        }
        self.bytes.drain(..done);
        self.start += done;
        let wanted = held.min((MAX_ITEM_MIB << 20) - held).max(CHUNK_BYTES);
        self.bytes.shrink_to(held + wanted);
        self.bytes.reserve_exact(wanted);
        match self.text.take(wanted as u64).read_to_end(&mut self.bytes) {
            Ok(count) if count == wanted => {}
            outcome => self.end = Some(outcome.map(drop)),
        }
        Ok(())
    }

    /// The first place from `at` that holds neither a blank nor one of `ignored`, and its byte.
    pub fn after(&mut self, mut at: usize, ignored: &[u8]) -> (usize, Option<u8>) {
        let is_in_item = at > self.at;
        loop {
            match self.slice(at..at + 1).first() {
                Some(byte) if *byte <= b' ' || ignored.contains(byte) => at += 1,
                Some(&byte) => return (at, Some(byte)),
                None => {
                    self.at = if is_in_item { self.at } else { at };
                    if self.grow().is_err() {
                        return (at, None);
                    }
                }
            }
        }
    }

    /// Moves to the next `byte`.
    pub fn seek(&mut self, byte: u8) -> Option<usize> {
        loop {
            if let Some(offset) = memchr::memchr(byte, self.slice(self.at..usize::MAX)) {
                self.at += offset;
                return Some(self.at);
            }
            self.at = self.limit();
            self.grow().ok()?;
        }
    }

    pub fn value_end(&mut self, start: usize) -> Result<usize, Break> {
        loop {
            let bytes = self.slice(start..usize::MAX);
            let mut values = Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
            let (length, is_whole) = match values.next() {
                Some(Ok(_)) => (values.byte_offset(), true),
                Some(Err(error)) if !error.is_eof() => (offset_of(&error, bytes), false),
                _ => (bytes.len(), false),
            };
            // At the edge, a number may go on.
            let stop = if length + 1 < bytes.len() { Err(Cause::Syntax) } else { self.grow() };
            match stop {
                Ok(()) => {}
                Err(_) if is_whole => return Ok(start + length),
                Err(cause) => return Err(Break { at: start + length, cause }),
            }
        }
    }

    /// A stray bracket ends an item early. That shows in the fields that follow it.
    pub fn item_end(&mut self, start: usize) -> Result<usize, Break> {
        let end = self.value_end(start)?;
        let is_early = match self.after(end, b",") {
            (key, Some(b'"')) => {
                self.value_end(key).is_ok_and(|end| self.after(end, b"").1 == Some(b':'))
            }
            (_, byte) => matches!(byte, Some(b':' | b'}')),
        };
        if is_early { Err(Break { at: end, cause: Cause::Syntax }) } else { Ok(end) }
    }
}

/// Of the byte that `error` is about.
fn offset_of(error: &serde_json::Error, bytes: &[u8]) -> usize {
    let line = error.line().checked_sub(2).and_then(|n| memchr::memchr_iter(b'\n', bytes).nth(n));
    (line.map_or(0, |end| end + 1) + error.column()).saturating_sub(1)
}
