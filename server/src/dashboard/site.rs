//! What the pages need from the machine or the server that shows them.

use anyhow::Result;
use crosslore_memory::team::wire::Role;
use crosslore_memory::{Briefing, Doubt, Erasure, Explanation, Fact, Project, Session, Store};
use jiff::Timestamp;

/// One project, open for one request.
pub trait Site {
    fn store(&self) -> &Store;

    fn project(&self) -> &Project;

    /// Why search cannot go by meaning, if it cannot.
    fn words_only(&self) -> Option<String>;

    /// Those who can be briefed.
    fn audiences(&self) -> Result<Vec<Audience>>;

    fn preview(&self, audience: &Audience) -> Result<Preview>;

    fn explain(&self, fact: &Fact) -> Result<Explanation>;

    fn doubts(&self) -> Result<Vec<Doubt>>;

    /// It decides whose facts are erased, and whose only retired.
    fn role(&self) -> Result<Role>;

    fn forget(&self, fact: &Fact) -> Result<Erasure>;

    /// A shell command that opens the session again, if its agent still has it.
    fn reopen(&self, session: Session) -> Result<Option<String>>;
}

/// A project in the switcher.
#[derive(Clone)]
pub struct Choice {
    /// Stands for it in addresses. Empty for the one that is shown unless another is named.
    pub key: String,
    pub name: String,
    /// Its folder, or its workspace.
    pub place: String,
}

pub struct Audience {
    pub name: &'static str,
    pub title: &'static str,
    pub is_wired: bool,
}

pub struct Preview {
    pub briefing: Briefing,
    /// In tokens.
    pub budget: usize,
    /// A sentence on how it reaches the agent.
    pub delivery: String,
    /// A sentence on why it does not.
    pub hindrance: Option<String>,
}

/// A section of the Health page.
pub struct Checks {
    pub title: &'static str,
    pub checks: Vec<Check>,
}

pub struct Check {
    pub subject: String,
    pub level: Level,
    pub what: String,
    pub fix: Option<String>,
    /// What last happened, and when, if it ever did.
    pub last: Option<(&'static str, Option<Timestamp>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Ok,
    Note,
    Degraded,
    Problem,
}

impl Check {
    pub fn new(subject: impl Into<String>, level: Level, what: impl Into<String>) -> Self {
        Self { subject: subject.into(), level, what: what.into(), fix: None, last: None }
    }

    /// `extent` says what was checked.
    pub fn of_chain(extent: &str, faults: &[String]) -> Self {
        let Some(first) = faults.first() else {
            return Self::new("Chain", Level::Ok, format!("Intact: {extent}"));
        };
        let fix = Some("`crosslore verify` lists every fault".into());
        Self { fix, ..Self::new("Chain", Level::Problem, format!("Broken: {first}")) }
    }

    pub fn of_search(words_only: Option<String>) -> Self {
        match words_only {
            Some(why) => Self::new("Search", Level::Degraded, format!("By words only: {why}")),
            None => Self::new("Search", Level::Ok, "By words and by meaning"),
        }
    }
}
