//! Gives the MCP server what it needs to know of this machine.

mod client;
mod project;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use crosslore_memory::{BriefingRequest, Pace, Project, Session, Source, Span, Store, Timeline};
use crosslore_server::{Caller, Desk, Host, Surroundings, TimelineRequest, Welcome};
use jiff::Timestamp;

use super::timeline;
use crate::config::{self, Config};
use crate::home::Home;
use crate::importing::{Arrivals, Look};
use crate::state::State;
use crate::{briefing, encoder, instructions, reading, reopen, rules, team, worker};
use client::Client;

/// For catching up, and for a lock, while a client waits to connect.
const PATIENCE: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
pub struct Arguments {
    /// The agent that this server was set up for, in case its client's own name is not known
    #[arg(long)]
    agent: Option<String>,
}

pub fn run(home: Home, Arguments { agent }: Arguments) -> Result<()> {
    crosslore_server::serve_stdio(Local { home, agent })
}

struct Local {
    home: Home,
    agent: Option<String>,
}

impl Host for Local {
    fn welcome(&self, caller: &Caller, room: usize) -> Welcome {
        // The first tool that is called tells what is wrong.
        self.welcome_without_hooks(self.client(caller), room).unwrap_or(Welcome::Nothing)
    }

    fn open(&self, caller: &Caller, name: Option<&str>) -> Result<Desk> {
        project::desk(self.home.store()?, &self.client(caller), name)
    }

    fn equip(&self, store: &mut Store) -> Result<(), String> {
        encoder::equip(store, &self.home, &Config::load(&self.home))
            .map_err(|absent| absent.what)?;
        // With no hooks, nothing else would start it.
        if store.awaits_vectors().unwrap_or(false) {
            let _ = worker::wake(&self.home);
        }
        Ok(())
    }

    fn after_call(&self) {
        worker::wake_for_sync(&self.home);
    }
}

impl Surroundings for Local {
    fn source(&self, caller: &Caller, project: &Project) -> Source {
        self.client(caller).source(&self.home, &project.place, caller.session.clone())
    }

    fn briefing(
        &self,
        caller: &Caller,
        store: &Store,
        project: &Project,
    ) -> Result<Option<String>> {
        if !self.briefs() {
            return Ok(None);
        }
        self.fitting_briefing(&self.client(caller), store, project, usize::MAX)
    }

    fn reopen(&self, store: &Store, session: Session) -> Result<Option<String>> {
        reopen::command(store, session)
    }

    fn timeline(
        &self,
        store: &Store,
        project: &Project,
        request: &TimelineRequest,
    ) -> Result<Timeline> {
        let since = request.since;
        let span =
            Span { path: None, agent: request.agent.as_deref(), since, limit: Some(request.limit) };
        self.catch_up(project)?;
        timeline::look_up(store, project, request.file.as_deref().map(Path::new), span)
    }
}

impl Local {
    fn client(&self, caller: &Caller) -> Client {
        Client::new(&caller.name, self.agent.as_deref())
    }

    fn briefs(&self) -> bool {
        Config::load(&self.home).is_on(&config::INJECT)
    }

    fn welcome_without_hooks(&self, client: Client, room: usize) -> Result<Welcome> {
        if !self.briefs() || client.has_hooks(&self.home, &crate::place::current()?) {
            return Ok(Welcome::Nothing);
        }
        let desk = project::desk(self.hurried_store()?, &client, None)?;
        if desk.project.is_paused() {
            return Ok(Welcome::Nothing);
        }
        let taken = desk.advice.as_ref().map_or(0, |advice| advice.len() + 1);
        let briefing =
            self.fitting_briefing(&client, &desk.store, &desk.project, room.saturating_sub(taken))?;
        Ok(match desk.advice {
            Some(advice) => {
                Welcome::NoProject(format!("{advice}\n{}", briefing.unwrap_or_default()))
            }
            None => Welcome::Briefing(briefing.filter(|text| !text.is_empty())),
        })
    }

    /// The fullest briefing of at most `room` UTF-16 units.
    fn fitting_briefing(
        &self,
        client: &Client,
        store: &Store,
        project: &Project,
        room: usize,
    ) -> Result<Option<String>> {
        self.catch_up(project)?;
        // Only an agent with a dialect is known to read the project's instruction files.
        let files = client.dialect.map_or(&[][..], |dialect| dialect.instructions);
        let instructions = &instructions::text(&project.place, files);
        let told = rules::for_briefing(&self.home, store, project, Some(&client.agent));
        let (rules, team_rules) = (told.own.as_str(), told.team.as_str());
        let (config, agent) = (Config::load(&self.home), Some(client.agent.as_str()));
        let tokens = config.number(&config::BRIEFING_TOKENS);
        let deadline = Some(Instant::now() + PATIENCE);
        let state = &State::of(&self.home);
        Arrivals { state, store: &self.hurried_store()?, project, look: Look::Full, deadline }
            .take(&config);
        team::pull_if_old(&self.home, &self.hurried_store()?, project, Instant::now() + PATIENCE);
        worker::wake_for_sync(&self.home);
        let request = BriefingRequest {
            agent,
            tokens,
            instructions,
            rules,
            team_rules,
            ..Default::default()
        };
        let fitting = briefing::fitting(store, project, &request, room, deadline)?;
        Ok(fitting.map(|(briefing, _)| briefing.text))
    }

    fn catch_up(&self, project: &Project) -> Result<()> {
        let deadline = Some(Instant::now() + PATIENCE);
        reading::catch_up(&State::of(&self.home), &self.hurried_store()?, project, deadline);
        Ok(())
    }

    fn hurried_store(&self) -> Result<Store> {
        Store::open(self.home.folder(), Pace::Hook(PATIENCE), Timestamp::now)
    }
}
