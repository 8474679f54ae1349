//! The work in hand: where a session left off, for another agent or for itself after compaction.
//!
//! It is worked out on read from stored turns, so it needs no model and no clean end of a session.

mod failure;
mod goal;
mod recap;
mod render;
mod share;
mod vetting;
mod words;

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

pub(crate) use render::Length;
pub use vetting::Vetting;

use crate::history::{Trace, is_request, mark_gaps};
use crate::store::{horizon, timestamp};
use crate::{Project, Session, Store};

/// Long enough for a weekend.
const LIFETIME: SignedDuration = SignedDuration::from_hours(4 * 24);

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Handoff {
    pub agent: String,
    pub session: String,
    pub branch: Option<String>,
    /// When the session was last active.
    pub at: Timestamp,
    /// As typed: the goal, and then what else was asked.
    pub requests: Vec<String>,
    /// The most recently changed first.
    pub files: Vec<String>,
    pub failing_command: Option<String>,
    pub todos: Vec<String>,
    /// The agent's last reply, less what it took from tool output. Nothing until that is checked.
    pub last_words: Option<String>,
    /// The person asked for more after those words, and got no reply.
    pub is_cut_short: bool,
    /// The last session to change a file, if this one changed none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier: Option<Box<Handoff>>,
    /// The check that the last words wait for.
    #[serde(skip)]
    pub vetting: Option<Vetting>,
}

/// A row of `sessions` that did some work.
struct Worker {
    row: i64,
    agent: String,
    session: String,
    active_at: i64,
    /// With the time of each one's last change, newest first.
    files: Vec<(String, i64)>,
    failure: Option<failure::Failure>,
}

impl Store {
    /// Of the latest session in this checkout and on this branch that changed a file or left a
    /// command failing, unless that was days ago.
    pub fn handoff(&self, project: &Project) -> Result<Option<Handoff>> {
        if project.is_paused() {
            return Ok(None);
        }
        self.read(|| self.latest_handoff(project, Length::Long))
    }

    pub(crate) fn latest_handoff(
        &self,
        project: &Project,
        length: Length,
    ) -> Result<Option<Handoff>> {
        let latest = horizon(self.now()).as_millisecond();
        let Some(worker) = self.worker_before(project, latest)? else { return Ok(None) };
        let relay = self.relay(project, worker)?;
        let mut handoff = self.handoff_of(project, &relay, length)?;
        // A side question with one failed command must not hide the task.
        let before = relay.last().filter(|_| handoff.files.is_empty());
        let earlier = before.map(|first| self.worker_before(project, first.active_at));
        if let Some(worker) = earlier.transpose()?.flatten().filter(|it| !it.files.is_empty()) {
            let earlier = self.handoff_of(project, &self.relay(project, worker)?, Length::Short)?;
            handoff.earlier = Some(earlier.into());
        }
        Ok(Some(handoff))
    }

    /// A session's own work. Its requests are only those that it took over.
    pub(crate) fn own_handoff(
        &self,
        project: &Project,
        session: Session,
    ) -> Result<Option<Handoff>> {
        let sql = "SELECT id, agent, name, active_at FROM sessions WHERE agent = ? AND name = ?";
        let row = self.memory.row(sql, (session.agent, session.id), |row| row.try_into())?;
        let Some(row) = row else { return Ok(None) };
        let relay = self.relay(project, self.worker(row, 0)?)?;
        let requests = self.requests(project, &relay[1..], Length::Short)?;
        Ok(Some(Handoff { requests, ..self.state_of(project, &relay)? }))
    }

    fn worker_before(&self, project: &Project, before: i64) -> Result<Option<Worker>> {
        let since = (self.now() - LIFETIME).as_millisecond();
        let sql = format!(
            "SELECT id, agent, name, active_at FROM sessions
             WHERE checkout = ? AND active_at > 0 AND active_at >= ? AND active_at < ?
             AND branch IS ? AND +{} ORDER BY active_at DESC, id DESC",
            project.holds()
        );
        let place = &project.place;
        let params = (place.checkout.to_string_lossy(), since, before, place.branch_name());
        for row in self.memory.rows(&sql, params, |row| row.try_into())? {
            let worker = self.worker(row, since)?;
            if !worker.files.is_empty() || worker.failure.is_some() {
                return Ok(Some(worker));
            }
        }
        Ok(None)
    }

    fn worker(&self, session: (i64, String, String, i64), since: i64) -> Result<Worker> {
        let (row, agent, session, active_at) = session;
        let sql = "SELECT path, max(at) FROM touches WHERE session = ? AND at >= ?
                   GROUP BY +path ORDER BY max(at) DESC, path";
        let mut files: Vec<(String, i64)> =
            self.memory.rows(sql, (row, since), |row| row.try_into())?;
        // An agent's plans, notes and scratch files lie outside the checkout.
        files.retain(|(path, _)| Path::new(path).is_relative());
        Ok(Worker { row, agent, session, active_at, files, failure: self.failure(row, since)? })
    }

    fn handoff_of(&self, project: &Project, relay: &[Worker], length: Length) -> Result<Handoff> {
        let requests = self.requests(project, relay, length)?;
        Ok(Handoff { requests, ..self.state_of(project, relay)? })
    }

    /// To-dos and words are the last session's alone, since it may have dealt with earlier ones.
    fn state_of(&self, project: &Project, relay: &[Worker]) -> Result<Handoff> {
        let worker = &relay[0];
        let sql = "SELECT text FROM todos WHERE session = ? AND is_open ORDER BY rowid";
        let todos: Vec<String> = self.memory.rows(sql, [worker.row], |row| row.get(0))?;
        let session = Session { agent: &worker.agent, id: &worker.session };
        let (seq, reply) = self.last_reply(project, worker.row)?;
        let later =
            self.persons_turns("session = ? AND role = 'prompt' AND seq > ?", (worker.row, seq))?;
        let todos = todos.iter().map(|todo| mark_gaps(todo)).collect();
        let vetted = self.vet(session, &reply, todos)?;
        let mut told = HashSet::new();
        let files = relay.iter().flat_map(|worker| &worker.files).map(|file| &file.0);
        let failure = relay.iter().find_map(|worker| worker.failure.as_ref());
        Ok(Handoff {
            agent: worker.agent.clone(),
            session: worker.session.clone(),
            branch: project.place.branch_name(),
            at: timestamp(worker.active_at),
            requests: Vec::new(),
            files: files.filter(|file| told.insert(*file)).cloned().collect(),
            failing_command: failure.map(|failure| failure.command.clone()),
            todos: vetted.todos,
            last_words: vetted.words,
            is_cut_short: later.iter().any(|prompt| is_request(&prompt.text)),
            earlier: None,
            vetting: vetted.due,
        })
    }

    /// With its `seq`. Blanked where it repeats something that the person said and that no longer holds.
    fn last_reply(&self, project: &Project, session: i64) -> Result<(i64, String)> {
        let sql = "SELECT seq, text FROM turns WHERE session = ? AND role = 'reply'
                   ORDER BY seq DESC LIMIT 1";
        let reply: Option<(i64, String)> = self.memory.row(sql, [session], |row| row.try_into())?;
        let Some((seq, mut reply)) = reply else { return Ok(Default::default()) };
        let before = "session = ? AND role = 'prompt' AND seq < ? ORDER BY seq DESC LIMIT 1";
        for prompt in self.persons_turns(before, (session, seq))? {
            for wording in self.outdated_in(project, &prompt)? {
                Trace::new(wording, None).scrub_repeats(&mut reply);
            }
        }
        Ok((seq, mark_gaps(&reply)))
    }
}
