//! What the agent's work leaves behind: the files that it touched, and lessons.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use super::prepare::{NewTurn, Sighting};
use crate::history::Role;
use crate::id::record_id;
use crate::lesson::{REACH, Step, lesson};
use crate::{Act, Place, Project, Record, Session, Store, Trust, redact};

const LONGEST_DETOUR_MS: i64 = 30 * 60 * 1000;

/// Where a stretch's edits fall among its commands.
#[derive(Default)]
pub(super) struct Edits {
    /// The ids of the commands that directly follow one.
    pub before: HashSet<String>,
    /// One comes after the last command.
    pub at_end: bool,
}

impl Store {
    pub(super) fn note_touches(
        &self,
        project: &Project,
        (session, row): (Session, i64),
        records: &[&Record],
    ) -> Result<Edits> {
        let mut edits = Edits::default();
        for record in records {
            match &record.act {
                Act::Edit(path) => {
                    let path = from_the_top(&project.place, path);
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
                    edits.at_end = true;
                }
                Act::Command { .. } if std::mem::take(&mut edits.at_end) => {
                    edits.before.insert(record_id(session.agent, &record.key));
                }
                _ => {}
            }
        }
        Ok(edits)
    }

    /// Sets the turns so far apart from those to come: a fix lies between them.
    pub(super) fn note_edit(&self, session: i64) -> Result<()> {
        let sql = "UPDATE sessions SET edited_after = (SELECT ifnull(max(seq), 0) FROM turns)
                   WHERE id = ?";
        self.memory.run(sql, [session]).map(drop)
    }

    /// What the stored turn `seq` teaches, if it is a command that succeeded.
    pub(super) fn lesson_of(
        &self,
        session: i64,
        seq: i64,
        turn: &NewTurn,
    ) -> Result<Option<Sighting>> {
        if turn.role != Role::Command || turn.error.is_some() {
            return Ok(None);
        }
        let mut earlier = self.memory.rows(
            "SELECT text, role = 'command', error NOT NULL FROM (
                 SELECT * FROM turns
                 WHERE session = ?1 AND seq < ?2 AND seq > (SELECT edited_after FROM sessions WHERE id = ?1)
                 ORDER BY seq DESC LIMIT 3 * ?4
             ) WHERE role != 'reply' AND at >= ?3 ORDER BY seq DESC",
            (session, seq, turn.at.as_millisecond() - LONGEST_DETOUR_MS, REACH as i64),
            |row| {
                Ok(match row.try_into()? {
                    (line, true, true) => Step::Failed(line),
                    (line, true, false) => Step::Passed(line),
                    (words, false, _) => Step::Said(words),
                })
            },
        )?;
        let mut commands = 0;
        earlier.retain(|step| {
            commands += usize::from(!matches!(step, Step::Said(_)));
            commands <= REACH
        });
        Ok(lesson(&turn.text, &earlier).map(|draft| Sighting {
            draft,
            range: 0..turn.text.len(),
            trust: Trust::Observed,
        }))
    }
}

/// Relative to the checkout, and with forward slashes, if the file is in it.
fn from_the_top(place: &Place, file: &Path) -> String {
    let mut path = PathBuf::new();
    for part in place.folder().join(file).components() {
        if part != Component::ParentDir || !path.pop() {
            path.push(part);
        }
    }
    // The checkout's own path has no links in it.
    if !path.starts_with(&place.checkout) {
        path = path.canonicalize().unwrap_or(path);
    }
    match path.strip_prefix(&place.checkout) {
        Ok(inside) => {
            inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
        }
        Err(_) => path.to_string_lossy().into(),
    }
}
