//! Reads a session from a cursor, although OpenCode updates its rows in place.
//!
//! A message may be unfinished for now, or for ever if OpenCode was killed. The cursor moves past
//! it all the same, and remembers how many of its parts were read, to look at it again next time.

use std::mem;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::parts;
use super::store::{PAGE, Position, Session, Store};
use crate::Batch;
use crate::json::Object;

/// More than a running step and the prompts queued behind it.
const MAX_UNFINISHED: usize = 16;

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    after: Option<Position>,
    unfinished: Vec<Unfinished>,
    /// The id of the latest message that stands for a `!command`, which the agent did not run.
    shell_escape: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Unfinished {
    message: Position,
    parts_read: usize,
}

/// A part that will not change again.
pub struct Part<'a> {
    pub data: Object<'a>,
    pub author: Author,
    /// The time of its message, in milliseconds since 1970.
    pub created: i64,
    /// Its place in its message, from 1.
    pub number: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    User,
    Assistant,
    /// The client, running a `!command`.
    ShellEscape,
    /// The model that summarises a session to compact it.
    Summariser,
}

struct Progress<'a, T> {
    store: &'a dyn Store,
    session: &'a Session,
    visit: &'a dyn Fn(&Part) -> Vec<T>,
    cursor: Cursor,
    batch: Batch<T>,
}

/// Gathers what `visit` makes of each new part.
pub fn read<T>(
    store: &dyn Store,
    session: &Session,
    saved: &str,
    max_bytes: u64,
    visit: &dyn Fn(&Part) -> Vec<T>,
) -> Result<Batch<T>> {
    let cursor: Cursor = serde_json::from_str(saved).unwrap_or_default();
    let mut progress = Progress { store, session, visit, cursor, batch: Batch::default() };
    progress.revisit(false)?;
    let finished = progress.read_messages(max_bytes)?;
    let cursor = serde_json::to_string(&progress.cursor)?;
    Ok(Batch { cursor, finished, ..progress.batch })
}

impl<T> Progress<'_, T> {
    /// Tells whether it reached the last message.
    fn read_messages(&mut self, max_bytes: u64) -> Result<bool> {
        loop {
            let page = self.store.messages_after(&self.session.id, self.cursor.after.as_ref())?;
            let is_last_page = page.len() < PAGE;
            let mut messages = page.into_iter();
            while let Some(message) = messages.next() {
                self.advance(message)?;
                if self.batch.bytes >= max_bytes {
                    return Ok(is_last_page && messages.len() == 0);
                }
            }
            if is_last_page {
                return Ok(true);
            }
        }
    }

    fn advance(&mut self, message: Position) -> Result<()> {
        let text = self.store.message(&self.session.id, &message.id)?;
        self.cursor.after = Some(message.clone());
        let Some(info) = Object::parse(&text) else {
            self.batch.skipped += 1;
            return Ok(());
        };
        // Steps run one at a time, so a new one shows that all before it is over.
        if info.text("role") == "assistant" {
            self.revisit(true)?;
        }
        self.read_parts(Unfinished { message, parts_read: 0 }, &info, false)?;
        let unfinished = &mut self.cursor.unfinished;
        unfinished.drain(..unfinished.len().saturating_sub(MAX_UNFINISHED));
        Ok(())
    }

    fn revisit(&mut self, is_over: bool) -> Result<()> {
        for unfinished in mem::take(&mut self.cursor.unfinished) {
            let text = self.store.message(&self.session.id, &unfinished.message.id)?;
            if let Some(info) = Object::parse(&text) {
                self.read_parts(unfinished, &info, is_over)?;
            }
        }
        Ok(())
    }

    /// Reads on in a message, up to the first part that may still change.
    fn read_parts(&mut self, mut state: Unfinished, info: &Object, is_over: bool) -> Result<()> {
        let Position { created, id } = &state.message;
        let is_user = info.text("role") == "user";
        let is_over = is_over || info.object("time").has("completed");
        let author = if is_user {
            Author::User
        } else if info.flag("summary") {
            Author::Summariser
        } else if self.cursor.shell_escape.as_deref() == Some(&*info.text("parentID")) {
            Author::ShellEscape
        } else {
            Author::Assistant
        };
        for text in self.store.parts(id)?.iter().skip(state.parts_read) {
            let part = Object::parse(text);
            if !is_over && !is_user && !part.as_ref().is_some_and(parts::is_settled) {
                break;
            }
            state.parts_read += 1;
            self.batch.bytes += text.len() as u64;
            let Some(part) = part else {
                self.batch.skipped += 1;
                continue;
            };
            if is_user && parts::announces_shell_escape(&part) {
                self.cursor.shell_escape = Some(id.clone());
            }
            let part = Part { data: part, author, created: *created, number: state.parts_read };
            self.batch.records.extend((self.visit)(&part));
        }
        // A prompt's parts are written after its row, perhaps after the next step has begun.
        if !is_over || (is_user && state.parts_read == 0) {
            self.cursor.unfinished.push(state);
        }
        Ok(())
    }
}
