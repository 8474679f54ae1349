//! Capture: takes what a reader found, and commits turns, facts and the cursor together.

mod earlier;
mod forgotten;
mod hint;
mod learn;
mod prepare;
mod progress;
mod relayed;
mod remark;
mod secrets;
mod work;

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use earlier::Earlier;
pub use prepare::drafts_in;
use prepare::prepare;
pub(crate) use prepare::{NewTurn, Sighting, sightings, storable_prompt};
pub(crate) use relayed::relayed_prompts;
use secrets::Secrets;

use crate::{Fact, Project, Reception, Record, Session, Store};

/// The records between two cursors of a transcript.
pub struct Stretch<'a> {
    pub session: Session<'a>,
    pub transcript: &'a Path,
    pub from: &'a str,
    pub to: &'a str,
    pub records: &'a [Record],
    /// The agent's last reply, where a hook knows it before the transcript does.
    pub final_reply: Option<&'a str>,
}

/// What was new.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Captured {
    pub turns: usize,
    /// Facts that were added or became active.
    pub facts: Vec<Fact>,
}

/// A stretch that is redacted and has its facts drafted. That needs no lock, so others wait less.
pub struct Prepared {
    records: Vec<Record>,
    turns: Vec<NewTurn>,
    secrets: Secrets,
}

impl Prepared {
    /// For the start of a session that the store does not know, and so needs no store.
    pub fn opening(project: &Project, stretch: &Stretch, now: Timestamp) -> Result<Self> {
        Self::new(project, stretch, Secrets::default(), now, |records| {
            Ok(Earlier::at_the_start(records))
        })
    }

    fn new(
        project: &Project,
        stretch: &Stretch,
        mut secrets: Secrets,
        now: Timestamp,
        earlier: impl FnOnce(&[&Record]) -> Result<Earlier>,
    ) -> Result<Self> {
        let kept =
            stretch.records.iter().filter(|record| project.keeps_what_was_said_at(record.at));
        let records: Vec<_> =
            kept.map(|record| secrets.hide(stretch.session, record).into_owned()).collect();
        let all: Vec<_> = records.iter().collect();
        let turns = prepare(stretch.session.agent, &all, &earlier(&all)?, stretch.final_reply, now);
        Ok(Self { records, turns, secrets })
    }
}

impl Store {
    /// Stores `stretch`. In a paused project or a forgotten session only the cursor moves. Returns
    /// nothing, and stores nothing, if another process has moved the cursor meanwhile.
    pub fn capture(&self, project: &Project, stretch: &Stretch) -> Result<Option<Captured>> {
        let (session, secrets) = (stretch.session, self.session_state(stretch.session, "secrets")?);
        let records = if self.is_forgotten(session)? { &[] } else { stretch.records };
        let earlier = |records: &[&Record]| self.earlier(project, session, records);
        let prepared =
            Prepared::new(project, &Stretch { records, ..*stretch }, secrets, self.now(), earlier)?;
        self.capture_prepared(project, stretch, &prepared)
    }

    #[doc(hidden)]
    pub fn capture_prepared(
        &self,
        project: &Project,
        stretch: &Stretch,
        Prepared { records, turns, secrets }: &Prepared,
    ) -> Result<Option<Captured>> {
        let records: Vec<_> = records.iter().collect();
        self.write(|| {
            let mut captured = Captured::default();
            if self.cursor(stretch.session, stretch.transcript)? != stretch.from {
                return Ok(None);
            }
            let session = self.session_row(project, stretch.session)?;
            let edits = self.note_touches(project, (stretch.session, session), &records)?;
            self.note_progress(project, session, &records)?;
            for turn in self.without_forgotten(project, turns.clone())? {
                if edits.before.contains(&turn.id) {
                    self.note_edit(session)?;
                }
                let Some(seq) = self.insert_turn(session, &turn)? else {
                    self.note_copy(session, &turn.id)?;
                    continue;
                };
                captured.turns += 1;
                if turn.reception == Some(Reception::WorkedOn) {
                    self.memory.run("INSERT INTO unjudged (turn) VALUES (?)", [seq])?;
                }
                let lesson = self.lesson_of(session, seq, &turn)?;
                let announcement = self.announcement(project, &turn)?;
                for sighting in turn.sightings.iter().chain(&lesson).chain(&announcement) {
                    let said_in = (seq, turn.at);
                    captured.facts.extend(self.learn(
                        project,
                        stretch.session,
                        said_in,
                        sighting,
                    )?);
                }
            }
            if edits.at_end {
                self.note_edit(session)?;
            }
            let (path, secrets) =
                (stretch.transcript.to_string_lossy(), serde_json::to_string(secrets)?);
            let sql = "UPDATE sessions SET transcript = ?, cursor = ?, secrets = ? WHERE id = ?";
            self.memory.run(sql, (path, stretch.to, secrets, session))?;
            Ok(Some(captured))
        })
    }

    /// Returns its `seq`, unless it was stored before.
    pub(crate) fn insert_turn(&self, session: i64, turn: &NewTurn) -> Result<Option<i64>> {
        let sql = "INSERT OR IGNORE INTO turns (id, session, role, at, text, error, page)
                   VALUES (?, ?, ?, ?, ?, ?, ?)";
        let at = turn.at.as_millisecond();
        self.memory
            .insert(sql, (&turn.id, session, turn.role, at, &turn.text, &turn.error, turn.page))
    }
}
