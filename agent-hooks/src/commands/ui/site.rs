//! Gives the pages one project of this machine's store.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use crosslore_installer::{Machine, Target, agents};
use crosslore_memory::team::wire::Role;
use crosslore_memory::{
    BriefingRequest, Doubt, Erasure, Explanation, Fact, Pace, Project, Session, Store,
};
use crosslore_server::ROOM_AT_CONNECTION;
use crosslore_server::dashboard::{Audience, Preview, Site};
use jiff::Timestamp;

use crate::commands::brief::with_request;
use crate::commands::review;
use crate::config::{self, Config};
use crate::home::Home;
use crate::hook::Dialect;
use crate::importing::{Arrivals, Look};
use crate::state::State;
use crate::team::Membership;
use crate::{briefing, encoder, place, reading, reopen};

/// For catching up, and for a lock, while a page waits.
const PATIENCE: Duration = Duration::from_millis(400);

pub struct Own {
    home: Home,
    store: Store,
    project: Project,
    words_only: Option<String>,
}

impl Own {
    /// Anew for each page, so that an idle dashboard holds no file.
    pub fn open(home: &Home, folder: &Path, searches: bool) -> Result<Self> {
        let mut store = home.store()?;
        let project = store.project(&place::of(folder))?;
        let encoder = searches.then(|| encoder::equip(&mut store, home, &Config::load(home)));
        let words_only = encoder.and_then(Result::err).map(|absent| absent.to_string());
        let own = Self { home: home.clone(), store, project, words_only };
        own.catch_up(Some(Instant::now() + PATIENCE)).map(|()| own)
    }

    fn catch_up(&self, deadline: Option<Instant>) -> Result<()> {
        let state = State::of(&self.home);
        if !state.pending().is_empty() {
            reading::catch_up(&state, &self.hurried_store()?, &self.project, deadline);
        }
        Ok(())
    }

    fn hurried_store(&self) -> Result<Store> {
        Store::open(self.home.folder(), Pace::Hook(PATIENCE), Timestamp::now)
    }

    fn hindrance(&self, audience: &Audience, config: &Config) -> Result<Option<String>> {
        let Audience { name, title, is_wired } = audience;
        let (machine, target) = (Machine::current()?, Target::current(self.home.folder())?);
        let is_remote =
            crosslore_installer::agent(name)?.inspect(&machine, &target).remote.is_some();
        Ok(Some(if self.project.is_paused() {
            "This project is paused. `crosslore resume` turns memory on again.".into()
        } else if !config.is_on(&config::INJECT) {
            "Agents are not told this, because `inject` is off.".into()
        } else if !is_wired {
            format!("{title} is not told this until you run `crosslore install {name}`.")
        } else if is_remote && Dialect::of(name).is_err() {
            format!(
                "{title} gets a team server's briefing instead; that server's dashboard shows it."
            )
        } else {
            return Ok(None);
        }))
    }
}

impl Site for Own {
    fn store(&self) -> &Store {
        &self.store
    }

    fn project(&self) -> &Project {
        &self.project
    }

    fn words_only(&self) -> Option<String> {
        self.words_only.clone()
    }

    fn audiences(&self) -> Result<Vec<Audience>> {
        let (machine, target) = (Machine::current()?, Target::current(self.home.folder())?);
        let audiences = agents().iter().map(|agent| {
            let is_wired = agent.inspect(&machine, &target).installed;
            Audience { name: agent.name, title: agent.title, is_wired }
        });
        Ok(audiences.collect())
    }

    fn preview(&self, audience: &Audience) -> Result<Preview> {
        let Self { home, store, project, .. } = self;
        let (config, deadline) = (Config::load(home), Some(Instant::now() + PATIENCE));
        let (state, hurried) = (&State::of(home), &self.hurried_store()?);
        Arrivals { state, store: hurried, project, look: Look::Glance, deadline }.take(&config);
        let (delivery, room) = match Dialect::of(audience.name) {
            Ok(it) if it.is_briefed_at_prompt => ("with its first prompt, by a hook", usize::MAX),
            Ok(_) => ("at its start, by a hook", usize::MAX),
            Err(_) => (
                "when its MCP client connects, if it shows its model a server's instructions",
                ROOM_AT_CONNECTION,
            ),
        };
        let tell =
            |request: &BriefingRequest| briefing::fitting(store, project, request, room, deadline);
        let fitting = with_request(home, store, project, Some(audience.name), tell)?;
        let (briefing, budget) = fitting.unwrap_or_default();
        Ok(Preview {
            briefing,
            budget,
            delivery: format!(
                "A session gets this {delivery}. The setting `briefing_tokens` is the budget."
            ),
            hindrance: self.hindrance(audience, &config)?,
        })
    }

    fn explain(&self, fact: &Fact) -> Result<Explanation> {
        let Self { home, store, project, .. } = self;
        let explain = |request: &BriefingRequest| store.explain(project, fact, request);
        let mut explanation = with_request(home, store, project, None, explain)?;
        if explanation.briefed && !Config::load(home).is_on(&config::INJECT) {
            (explanation.briefed, explanation.reason) =
                (false, "the setting `inject` is off".into());
        }
        Ok(explanation)
    }

    fn doubts(&self) -> Result<Vec<Doubt>> {
        review::doubts(&self.home, &self.store, &self.project)
    }

    fn role(&self) -> Result<Role> {
        let membership = Membership::of(&self.home, &self.store, &self.project)?;
        Ok(membership.map_or(Role::Admin, |it| it.member.role))
    }

    fn forget(&self, fact: &Fact) -> Result<Erasure> {
        // A reply that repeats the fact may still be waiting to be read.
        self.catch_up(None)?;
        State::of(&self.home).drop_held();
        self.store.forget_as(self.role()?, &self.project, fact)
    }

    fn reopen(&self, session: Session) -> Result<Option<String>> {
        reopen::command(&self.store, session)
    }
}
