//! What OpenCode's database and its older folders have in common: sessions, messages and parts.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

/// A batch uses only the first messages of a long session, so they are listed this many at a time.
pub const PAGE: usize = 512;

pub struct Session {
    pub id: String,
    pub project: String,
    pub folder: Option<PathBuf>,
    /// In milliseconds since 1970.
    pub created: i64,
    pub is_subagent: bool,
}

/// A message's place in its session.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    /// In milliseconds since 1970.
    pub created: i64,
    pub id: String,
}

/// Messages and parts come as JSON text, which is empty if it is gone or over the size limit.
pub trait Store {
    fn sessions(&self) -> Result<Vec<Session>>;

    fn session(&self, id: &str) -> Result<Option<Session>>;

    /// The ids of the sessions that `parent` started, oldest first.
    fn subagents(&self, parent: &str) -> Result<Vec<String>>;

    /// In order. If there are [`PAGE`] or more, the rest may be left out.
    fn messages_after(&self, session: &str, after: Option<&Position>) -> Result<Vec<Position>>;

    fn message(&self, session: &str, id: &str) -> Result<String>;

    /// In order.
    fn parts(&self, message: &str) -> Result<Vec<String>>;

    /// The bytes of the session's parts.
    fn size(&self, session: &str) -> Result<u64>;
}
