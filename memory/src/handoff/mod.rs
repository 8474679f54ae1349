//! The work in hand: where a session left off, for another agent or for itself after compaction.
//!
//! It is worked out on read from stored turns, so it needs no model and no clean end of a session.

mod failure;
mod recap;
mod render;
mod share;
mod vetting;

use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

pub(crate) use render::Length;
pub use vetting::Vetting;

use crate::history::{Said, Trace, mark_gaps};
use crate::store::timestamp;
use crate::{Project, Session, Store};

/// Long enough for a weekend.
const LIFETIME: SignedDuration = SignedDuration::from_hours(4 * 24);
/// How many sessions in a row may have begun with "continue".
const MAX_RELAYS: usize = 5;
const MAX_LATER_REQUESTS: u32 = 8;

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
    /// With the time of each one's first change.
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
        let Some(worker) = self.worker_before(project, i64::MAX)? else { return Ok(None) };
        let mut requests = self.requests(project, &worker, length)?;
        // A session that was only told to continue works towards the goal of the one before it.
        let mut before = worker.active_at;
        for _ in 0..MAX_RELAYS {
            let earlier = requests.is_empty().then(|| self.worker_before(project, before));
            let Some(earlier) = earlier.transpose()?.flatten() else { break };
            (requests, before) = (self.requests(project, &earlier, length)?, earlier.active_at);
        }
        Ok(Some(Handoff { requests, ..self.state_of(project, worker)? }))
    }

    /// A session's own work, without the requests.
    pub(crate) fn own_handoff(
        &self,
        project: &Project,
        session: Session,
    ) -> Result<Option<Handoff>> {
        let sql = "SELECT id, agent, name, active_at FROM sessions WHERE agent = ? AND name = ?";
        let row = self.memory.row(sql, (session.agent, session.id), |row| row.try_into())?;
        row.map(|row| self.state_of(project, self.worker(row, 0)?)).transpose()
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
        let sql = "SELECT path, min(at) FROM touches WHERE session = ? AND at >= ?
                   GROUP BY +path ORDER BY max(at) DESC, path";
        let mut files: Vec<(String, i64)> =
            self.memory.rows(sql, (row, since), |row| row.try_into())?;
        // An agent's plans, notes and scratch files lie outside the checkout.
        files.retain(|(path, _)| Path::new(path).is_relative());
        Ok(Worker { row, agent, session, active_at, files, failure: self.failure(row, since)? })
    }

    /// The first, the one that set off the work, and the latest.
    fn requests(&self, project: &Project, worker: &Worker, length: Length) -> Result<Vec<String>> {
        let edits = worker.files.iter().map(|file| file.1);
        let began = edits.chain(worker.failure.as_ref().map(|failure| failure.at)).min();
        let mut requests: Vec<Said> = [
            self.first_request(project, worker.row)?,
            self.request_until(project, worker.row, began.unwrap_or(0))?,
            self.request_until(project, worker.row, i64::MAX)?,
        ]
        .into_iter()
        .flatten()
        .collect();
        if length == Length::Long {
            let latest = "session = ? AND role IN ('prompt', 'answer') ORDER BY seq DESC LIMIT ?";
            for said in self.persons_turns(latest, (worker.row, MAX_LATER_REQUESTS))? {
                requests.extend(self.as_request(project, said)?);
            }
        }
        requests.sort_by_key(|request| request.seq);
        requests.dedup_by(|a, b| a.text == b.text);
        Ok(requests.into_iter().map(|request| request.text).collect())
    }

    fn state_of(&self, project: &Project, worker: Worker) -> Result<Handoff> {
        let sql = "SELECT text FROM todos WHERE session = ? AND is_open ORDER BY rowid";
        let todos: Vec<String> = self.memory.rows(sql, [worker.row], |row| row.get(0))?;
        let session = Session { agent: &worker.agent, id: &worker.session };
        let reply = self.last_reply(project, worker.row)?;
        let todos = todos.iter().map(|todo| mark_gaps(todo)).collect();
        let vetted = self.vet(session, &reply, todos)?;
        Ok(Handoff {
            agent: worker.agent,
            session: worker.session,
            branch: project.place.branch_name(),
            at: timestamp(worker.active_at),
            requests: Vec::new(),
            files: worker.files.into_iter().map(|file| file.0).collect(),
            failing_command: worker.failure.map(|failure| failure.command),
            todos: vetted.todos,
            last_words: vetted.words,
            vetting: vetted.due,
        })
    }

    /// Blanked where it repeats something that the person said and that no longer holds.
    fn last_reply(&self, project: &Project, session: i64) -> Result<String> {
        let sql = "SELECT seq, text FROM turns WHERE session = ? AND role = 'reply'
                   ORDER BY seq DESC LIMIT 1";
        let reply: Option<(i64, String)> = self.memory.row(sql, [session], |row| row.try_into())?;
        let Some((seq, mut reply)) = reply else { return Ok(String::new()) };
        let before = "session = ? AND role = 'prompt' AND seq < ? ORDER BY seq DESC LIMIT 1";
        for prompt in self.persons_turns(before, (session, seq))? {
            for wording in self.outdated_in(project, &prompt)? {
                Trace::new(wording, None).scrub_repeats(&mut reply);
            }
        }
        Ok(mark_gaps(&reply))
    }
}
