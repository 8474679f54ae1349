//! What the MCP server needs from the program that runs it.

use anyhow::Result;
use crosslore_memory::{Project, Session, Source, Store, Timeline};
use jiff::Timestamp;

/// A client, in its own words.
#[derive(Clone)]
pub struct Caller {
    pub name: String,
    /// Only Codex says which session calls. Claude Code's variable goes stale at `/clear`.
    pub session: Option<String>,
}

/// What a call of a tool works with.
pub struct Desk {
    pub store: Store,
    pub project: Project,
    /// The call has no project, so `project` holds only what is global. It says how to name one.
    pub advice: Option<String>,
}

/// What a client is told when it connects, beside what the tools are for.
pub enum Welcome {
    /// Its hooks brief it, or the user wants no briefing.
    Nothing,
    /// None if there is nothing to tell yet, or more than there is room for.
    Briefing(Option<String>),
    /// The server runs in no project. The text says how to name one, and what holds everywhere.
    NoProject(String),
}

/// The arguments of `memory_timeline`.
pub struct TimelineRequest {
    pub file: Option<String>,
    pub agent: Option<String>,
    pub since: Option<Timestamp>,
    pub limit: usize,
}

/// What the tools need beside a store.
pub trait Surroundings {
    fn source(&self, caller: &Caller, project: &Project) -> Source;

    /// None if the user wants no briefing.
    fn briefing(&self, caller: &Caller, store: &Store, project: &Project)
    -> Result<Option<String>>;

    /// A shell command that opens the session again, if its agent still has it.
    fn reopen(&self, store: &Store, session: Session) -> Result<Option<String>>;

    fn timeline(
        &self,
        store: &Store,
        project: &Project,
        request: &TimelineRequest,
    ) -> Result<Timeline>;
}

/// The machine that a server on standard input runs on.
pub trait Host: Surroundings + Send + Sync + 'static {
    /// Any text in it has at most `room` UTF-16 units.
    fn welcome(&self, caller: &Caller, room: usize) -> Welcome;

    /// Opens the project that a call names, or else the one that the server runs in. It is called
    /// for each call, so that an idle server holds no file and sees each link, pause and upgrade.
    fn open(&self, caller: &Caller, project: Option<&str>) -> Result<Desk>;

    /// Lets `store` search by meaning, or says why it cannot.
    fn equip(&self, store: &mut Store) -> Result<(), String>;

    /// A tool has run, and may have changed facts that a team should get.
    fn after_call(&self);
}
