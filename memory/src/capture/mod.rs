//! Capture: takes what a reader found, and commits turns, facts and the cursor together.

mod earlier;
mod learn;
mod prepare;

use std::path::Path;

use anyhow::Result;

pub use prepare::drafts_in;
use prepare::{NewTurn, prepare};

use crate::history::{Role, Wording, blank};
use crate::id::record_id;
use crate::text::gist;
use crate::{Act, Fact, Project, Record, Session, Store, redact};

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

impl Store {
    /// Stores `stretch`. In a paused project only the cursor moves. Returns nothing, and stores
    /// nothing, if another process has moved the cursor meanwhile.
    pub fn capture(&self, project: &Project, stretch: &Stretch) -> Result<Option<Captured>> {
        let records: Vec<_> = stretch
            .records
            .iter()
            .filter(|record| project.keeps_what_was_said_at(record.at))
            .collect();
        // Redaction and extraction come before the lock, so that other hooks wait less.
        let earlier = self.earlier(project, stretch.session, &records)?;
        let turns =
            prepare(stretch.session.agent, &records, &earlier, stretch.final_reply, self.now());
        self.write(|| {
            let mut captured = Captured::default();
            if self.cursor(stretch.session, stretch.transcript)? != stretch.from {
                return Ok(None);
            }
            let session = self.session_row(project, stretch.session)?;
            for turn in self.without_forgotten(project, turns.clone())? {
                let inserted = self.memory.insert(
                    "INSERT OR IGNORE INTO turns (id, session, role, at, text, error) VALUES (?, ?, ?, ?, ?, ?)",
                    (&turn.id, session, turn.role, turn.at.as_millisecond(), &turn.text, &turn.error),
                )?;
                let Some(seq) = inserted else { continue };
                captured.turns += 1;
                for sighting in &turn.sightings {
                    captured.facts.extend(self.learn(project, stretch.session, (seq, turn.at), sighting)?);
                }
            }
            self.note_touches(project, stretch.session, session, &records)?;
            let position = (stretch.transcript.to_string_lossy(), stretch.to, session);
            self.memory.run("UPDATE sessions SET transcript = ?, cursor = ? WHERE id = ?", position)?;
            Ok(Some(captured))
        })
    }

    /// Scrubs what was said before it was forgotten. To say it again afterwards is to mean it.
    fn without_forgotten(
        &self,
        project: &Project,
        mut turns: Vec<NewTurn>,
    ) -> Result<Vec<NewTurn>> {
        let mut forgotten: Vec<(Wording, String)> = Vec::new();
        for turn in &mut turns {
            if turn.role == Role::Prompt {
                forgotten.clear();
            }
            for (wording, prompt) in &forgotten {
                wording.scrub_echoes(&mut turn.text, prompt);
            }
            for sighting in std::mem::take(&mut turn.sightings) {
                let draft = &sighting.draft;
                if self
                    .forgotten_at(project, gist(&draft.text))?
                    .is_some_and(|erased_at| turn.at <= erased_at)
                {
                    blank(&mut turn.text, sighting.range.clone());
                    forgotten
                        .push((Wording::new(&draft.text, draft.why.as_deref()), turn.text.clone()));
                } else {
                    turn.sightings.push(sighting);
                }
            }
        }
        Ok(turns)
    }

    fn note_touches(
        &self,
        project: &Project,
        session: Session,
        row: i64,
        records: &[&Record],
    ) -> Result<()> {
        for record in records {
            let Act::Edit(path) = &record.act else { continue };
            let path = project.place.folder().join(path);
            let path =
                path.strip_prefix(&project.place.checkout).unwrap_or(&path).to_string_lossy();
            let touch = (
                record_id(session.agent, &record.key),
                row,
                redact(&path),
                record.at.as_millisecond(),
            );
            self.memory.run(
                "INSERT OR IGNORE INTO touches (id, session, path, at) VALUES (?, ?, ?, ?)",
                touch,
            )?;
        }
        Ok(())
    }
}
