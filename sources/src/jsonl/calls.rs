//! Tool calls that wait for their result, which may come in a later batch.
//!
//! A command may hold a secret, so the cursor keeps only where the call is, and it is read again.

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;

use crosslore_memory::Act;
use serde::{Deserialize, Serialize};

use super::lines::Lines;
use crate::json::{self, Object};

/// Beyond this many the oldest is given up: the calls of a killed agent never end.
const MAX_OPEN: usize = 64;

pub struct Call {
    pub id: String,
    pub intent: Intent,
}

pub enum Intent {
    Run(String),
    Edit(Vec<PathBuf>),
    /// Questions to the person, each after its id.
    Ask(Vec<(String, String)>),
    /// A change to the to-do list.
    Plan(Act),
    /// Words that are the person's unless a later line shows otherwise.
    Say(String),
}

/// The offset of a line, and which of its calls is meant.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Bookmark(u64, usize);

#[derive(Default)]
pub struct OpenCalls(VecDeque<(Bookmark, Call)>);

impl OpenCalls {
    /// What the call with this id set out to do. It is no longer open afterwards.
    pub fn close(&mut self, id: &str) -> Option<Intent> {
        let index = self.0.iter().rposition(|(_, call)| call.id == id)?;
        self.0.remove(index).map(|(_, call)| call.intent)
    }

    pub(super) fn add(&mut self, offset: u64, calls: Vec<Call>) {
        self.0.extend(calls.into_iter().enumerate().map(|(n, call)| (Bookmark(offset, n), call)));
        self.0.drain(..self.0.len().saturating_sub(MAX_OPEN));
    }

    pub(super) fn bookmarks(&self) -> Vec<Bookmark> {
        self.0.iter().map(|(bookmark, _)| *bookmark).collect()
    }

    pub(super) fn reread(
        lines: &mut Lines,
        bookmarks: &[Bookmark],
        calls_of: fn(&Object) -> Vec<Call>,
    ) -> io::Result<Self> {
        let mut open = Self::default();
        for &bookmark @ Bookmark(offset, index) in bookmarks {
            lines.seek(offset)?;
            let text = json::decode(lines.next()?.and_then(|line| line.bytes).unwrap_or_default());
            let calls = calls_of(&Object::parse(&text).unwrap_or_default());
            open.0.extend(calls.into_iter().nth(index).map(|call| (bookmark, call)));
        }
        Ok(open)
    }
}
