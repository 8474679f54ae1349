//! History: the redacted turns of each session.

mod exchange;
mod requests;
mod retention;
mod scrub;
mod session;

use anyhow::{Result, bail};
use jiff::Timestamp;
use rusqlite::Row;
use serde::Serialize;

pub(crate) use requests::{Said, is_request, is_resumption, without_pastes};
pub(crate) use scrub::{Trace, between_blanks, blank, blanks_in, mark_blanks, mark_gaps};
pub(crate) use session::Seen;
pub use session::{Bookmark, Session, Whereabouts};

use crate::id::prefix_range;
use crate::store::timestamp;
use crate::vocabulary::vocabulary;
use crate::{Project, Store};

vocabulary! {
    /// What a turn is.
    pub Role as "role" {
        /// Typed by the person.
        Prompt = "prompt",
        /// The agent's question, with the person's answer.
        Answer = "answer",
        Reply = "reply",
        Command = "command",
        /// What another tool's model wrote down.
        Note = "note",
        /// A part of a document.
        Passage = "passage",
        /// A file in a chat: its name, and any text of it.
        Attachment = "attachment",
    }
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Turn {
    pub id: String,
    pub role: Role,
    pub text: String,
    /// One line of what a failed command printed.
    pub error: Option<String>,
    /// Of a document, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    pub agent: String,
    pub session: String,
    pub at: Timestamp,
    /// A fact that it said has been retired. Only a search looks.
    pub outdated: bool,
    #[serde(skip)]
    pub(crate) space: i64,
}

impl Turn {
    pub(crate) const SELECT: &str =
        "SELECT turns.id, role, text, error, agent, name, at, space, page
                                     FROM turns JOIN sessions ON sessions.id = session";

    /// The text, with the error of a failed command.
    pub fn with_error(&self) -> String {
        match &self.error {
            Some(error) => format!("{} (failed: {error})", self.text),
            None => self.text.clone(),
        }
    }

    pub(crate) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let (id, role, text, error, agent, session, at, space, page): (
            _,
            _,
            String,
            Option<String>,
            _,
            _,
            _,
            _,
            _,
        ) = row.try_into()?;
        let (text, error) = (scrub::mark_blanks(&text), error.as_deref().map(scrub::mark_blanks));
        Ok(Self {
            id,
            role,
            text,
            error,
            page,
            agent,
            session,
            at: timestamp(at),
            outdated: false,
            space,
        })
    }
}

impl Store {
    /// The turn, of any project, whose id begins with `id`.
    pub fn turn(&self, id: &str) -> Result<Option<Turn>> {
        let sql = format!("{} WHERE turns.id >= ? AND turns.id < ? LIMIT 2", Turn::SELECT);
        let mut found = self.memory.rows(&sql, prefix_range(id), Turn::from_row)?;
        if found.len() > 1 {
            bail!("several turns begin with {id:?}; give more of the id");
        }
        Ok(found.pop())
    }

    pub(crate) fn turn_at(&self, seq: i64) -> Result<Option<Turn>> {
        self.memory.row(&format!("{} WHERE seq = ?", Turn::SELECT), [seq], Turn::from_row)
    }

    /// How many sessions of `project` have turns, and how many turns they have.
    pub fn history_size(&self, project: &Project) -> Result<(usize, usize)> {
        let sql = format!(
            "SELECT count(DISTINCT session), count(*) FROM sessions
             JOIN turns ON sessions.id = session WHERE {}",
            project.holds()
        );
        let (sessions, turns): (u32, u32) =
            self.memory.row(&sql, (), |row| row.try_into())?.unwrap_or_default();
        Ok((sessions as usize, turns as usize))
    }
}
