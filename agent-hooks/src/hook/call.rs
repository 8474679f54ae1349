//! One call of a hook: who calls, from where, and about which session.

use std::cell::Cell;
use std::env;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crosslore_installer::Machine;
use crosslore_memory::{Pace, Place, Project, Session, Store};
use crosslore_sources::Transcript;
use jiff::Timestamp;

use super::Dialect;
use super::dialect::Log;
use super::payload::Payload;
use crate::home::Home;
use crate::importing::{Arrivals, Look};
use crate::place;
use crate::state::State;

/// No new stretch of transcript is begun after this.
const READING_TIME: Duration = Duration::from_millis(400);

pub struct Call<'a> {
    pub home: &'a Home,
    pub state: &'a State,
    pub dialect: &'static Dialect,
    pub payload: Payload,
    pub place: Place,
    pub transcript: Option<Transcript>,
    pub deadline: Instant,
    /// One that is done with, so that the look for the worker's work need not open another.
    pub spare_store: Cell<Option<Store>>,
}

impl<'a> Call<'a> {
    pub fn new(
        home: &'a Home,
        state: &'a State,
        dialect: &'static Dialect,
        payload: Payload,
    ) -> Result<Self> {
        let launched_in =
            dialect.folder_variable.and_then(env::var_os).filter(|folder| !folder.is_empty());
        let folder = launched_in.map(PathBuf::from).or(payload.cwd.clone()).unwrap_or(".".into());
        let place =
            place::of(&std::path::absolute(folder).context("a hook could not tell its folder")?);
        let transcript = transcript(dialect, &payload);
        Ok(Self {
            home,
            state,
            dialect,
            payload,
            place,
            transcript,
            deadline: Instant::now() + READING_TIME,
            spare_store: Cell::default(),
        })
    }

    pub fn open(&self, patience: Duration) -> Result<(Store, Project)> {
        let mut store = Store::open(self.home.folder(), Pace::Hook(patience), Timestamp::now)?;
        store.stop_indexing_at(self.deadline);
        let project = store.project(&self.place)?;
        Ok((store, project))
    }

    pub fn arrivals(&self, store: &'a Store, project: &'a Project, look: Look) -> Arrivals<'a> {
        Arrivals { state: self.state, store, project, look, deadline: Some(self.deadline) }
    }

    pub fn session(&self) -> Option<Session<'_>> {
        Some(self.session_called(self.payload.session.as_deref()?))
    }

    pub fn session_called<'b>(&self, id: &'b str) -> Session<'b> {
        Session { agent: self.dialect.agent, id }
    }

    pub fn is_agents_own_session(&self) -> bool {
        let own_folder = || {
            let (name, agent) =
                (self.dialect.own_folder?, crosslore_installer::agent(self.dialect.agent).ok()?);
            Some(agent.config_folder(&Machine::current().ok()?).join(name))
        };
        self.payload.transcript.is_none()
            && self.payload.cwd.is_some()
            && own_folder() == self.payload.cwd
    }
}

fn transcript(dialect: &Dialect, payload: &Payload) -> Option<Transcript> {
    let session = payload.session.clone()?;
    let unnamed = || {
        let agent = crosslore_installer::agent(dialect.agent).ok()?;
        match dialect.log {
            Log::Named => None,
            Log::Database => agent.history(&Machine::current().ok()?).into_iter().next(),
            Log::Batched { folder, file } => {
                let name = Path::new(&session).file_name().filter(|name| **name == *session)?;
                Some(
                    agent
                        .config_folder(&Machine::current().ok()?)
                        .join(folder)
                        .join(name)
                        .join(file),
                )
            }
        }
    };
    let path = payload.transcript.clone().or_else(unnamed)?;
    Some(Transcript { agent: dialect.agent.into(), session, path: std::path::absolute(path).ok()? })
}
