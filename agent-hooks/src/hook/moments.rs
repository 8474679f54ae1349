//! What a hook does at each moment of a session.

use std::env;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crosslore_installer::Machine;
use crosslore_memory::{BriefingRequest, Fact, Pace, Place, Project, Session, Store};
use crosslore_sources::Transcript;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::payload::{Moment, Payload};
use super::{Dialect, notice};
use crate::config::{self, Config};
use crate::home::Home;
use crate::state::State;
use crate::terminal::describe;
use crate::{instructions, place, reading};

/// No new stretch of transcript is begun after this.
const READING_TIME: Duration = Duration::from_millis(400);
/// How long to wait for a lock. A start may wait twice, and still has its briefing to print.
const START_PATIENCE: Duration = Duration::from_millis(200);
const STOP_PATIENCE: Duration = Duration::from_millis(600);

pub struct Hook<'a> {
    home: &'a Home,
    state: &'a State,
    dialect: &'static Dialect,
    payload: Payload,
    deadline: Instant,
}

impl<'a> Hook<'a> {
    pub fn new(
        home: &'a Home,
        state: &'a State,
        dialect: &'static Dialect,
        payload: Payload,
    ) -> Self {
        Self { home, state, dialect, payload, deadline: Instant::now() + READING_TIME }
    }

    pub fn run(&self, print: impl Fn(Value)) -> Result<()> {
        let moment = self.payload.moment;
        let is_subagent_prompt = moment == Moment::Prompt && self.payload.is_from_subagent;
        if moment == Moment::Other || is_subagent_prompt || self.is_agents_own_session() {
            return Ok(());
        }
        let place = place::of(&self.folder()?);
        let transcript = self.transcript();
        if let Some(transcript) = &transcript {
            self.state.mark_pending(transcript, &place, moment == Moment::Prompt);
        }
        match (moment, &transcript) {
            (Moment::Start, _) => self.start(&place, transcript.as_ref(), print),
            (Moment::Stop | Moment::End, Some(transcript)) => self.stop(&place, transcript, print),
            (Moment::Probe, _) => {
                let error = self.open(&place, START_PATIENCE).err();
                print(json!({"home": self.home.folder(), "error": error.as_ref().map(describe)}));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn start(
        &self,
        place: &Place,
        transcript: Option<&Transcript>,
        print: impl Fn(Value),
    ) -> Result<()> {
        let config = Config::load(self.home);
        let tell = |briefing: Option<&str>, briefed: usize, saved: &[Fact]| {
            let notice = notice::line([
                notice::briefed(briefed),
                notice::saved(saved),
                notice::failing(&self.state.health()),
            ]);
            self.dialect
                .output(briefing, notice.as_deref().filter(|_| config.is_on(&config::NOTICES)))
                .map(&print);
        };
        let (store, project) =
            self.open(place, START_PATIENCE).inspect_err(|_| tell(None, 0, &[]))?;
        let saved = reading::catch_up(self.state, &store, &project, Some(self.deadline));
        if project.is_paused() {
            return Ok(());
        }
        if !config.is_on(&config::INJECT) {
            tell(None, 0, &saved);
            return Ok(());
        }

        let session = |id| Session { agent: self.dialect.agent, id };
        let earlier = self.earlier_session(transcript);
        let request = BriefingRequest {
            tokens: config.number(&config::BRIEFING_TOKENS),
            instructions: &instructions::text(place, self.dialect.instructions),
            continues: earlier.as_deref().map(session),
            drops_repeats: self.dialect.drops_repeats,
        };
        let briefing = store.briefing(&project, &request).inspect_err(|_| tell(None, 0, &saved))?;
        tell(
            Some(briefing.text.as_str()).filter(|text| !text.is_empty()),
            briefing.facts.len(),
            &saved,
        );
        self.payload
            .session
            .as_deref()
            .map_or(Ok(()), |id| store.mark_briefed(&project, session(id), &briefing))
    }

    fn stop(&self, place: &Place, transcript: &Transcript, print: impl Fn(Value)) -> Result<()> {
        let is_end = self.payload.moment == Moment::End;
        let reading = self.open(place, STOP_PATIENCE).and_then(|(store, project)| {
            let final_reply = self.payload.final_reply.as_deref();
            reading::read(&store, &project, transcript, final_reply, |_| {
                Instant::now() < self.deadline
            })
        });
        let news = match reading {
            Ok(reading) => {
                self.state.note_capture();
                if reading.finished && (is_end || self.dialect.has_database) {
                    self.state.clear_pending(transcript);
                }
                notice::saved(&reading.facts)
            }
            Err(error) => {
                self.state.note_failure(self.dialect.agent, true, &error);
                notice::failing(&self.state.health())
            }
        };
        // At the end of a session nobody is looking.
        if news.is_some() && !is_end && Config::load(self.home).is_on(&config::NOTICES) {
            self.dialect.output(None, notice::line([news]).as_deref()).map(print);
        }
        Ok(())
    }

    fn open(&self, place: &Place, patience: Duration) -> Result<(Store, Project)> {
        let store = Store::open(self.home.folder(), Pace::Hook(patience), Timestamp::now)?;
        let project = store.project(place)?;
        Ok((store, project))
    }

    fn folder(&self) -> Result<PathBuf> {
        let launched_in =
            self.dialect.folder_variable.and_then(env::var_os).filter(|folder| !folder.is_empty());
        let folder =
            launched_in.map(PathBuf::from).or(self.payload.cwd.clone()).unwrap_or(".".into());
        std::path::absolute(folder).context("a hook could not tell its folder")
    }

    fn transcript(&self) -> Option<Transcript> {
        let database = || {
            crosslore_installer::agent(self.dialect.agent)
                .ok()?
                .history(&Machine::current().ok()?)
                .into_iter()
                .next()
        };
        let path = self
            .payload
            .transcript
            .clone()
            .or_else(|| self.dialect.has_database.then(database)?)?;
        Some(Transcript {
            agent: self.dialect.agent.into(),
            session: self.payload.session.clone()?,
            path: std::path::absolute(path).ok()?,
        })
    }

    fn is_agents_own_session(&self) -> bool {
        let own_folder = || {
            let name = self.dialect.own_folder?;
            Some(
                crosslore_installer::agent(self.dialect.agent)
                    .ok()?
                    .config_folder(&Machine::current().ok()?)
                    .join(name),
            )
        };
        self.payload.transcript.is_none()
            && self.payload.cwd.is_some()
            && own_folder() == self.payload.cwd
    }

    /// The session whose briefing this one still has in its context.
    fn earlier_session(&self, transcript: Option<&Transcript>) -> Option<String> {
        match self.payload.source.as_deref()? {
            "resume" => self.payload.session.clone(),
            "fork" => crosslore_sources::discover(&transcript?.path).ok()?.found.pop()?.forked_from,
            _ => None,
        }
    }
}
