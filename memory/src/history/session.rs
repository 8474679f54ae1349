//! What the store keeps about a session: how far its transcript was read, and what it was told.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Project, Scope, Store};

/// A session, by its agent's name and that agent's own id for it.
#[derive(Clone, Copy, Debug)]
pub struct Session<'a> {
    pub agent: &'a str,
    pub id: &'a str,
}

/// Where a session ran, and where its agent kept it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Whereabouts {
    pub folder: PathBuf,
    pub transcript: PathBuf,
}

/// Where a session stood at its last prompt, if its agent announces no resume or compaction.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    /// How far its transcript was searched for compactions.
    pub cursor: String,
    pub has_ended: bool,
}

/// What a session has in its context.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Seen {
    /// The version of each fact, by the fact's id.
    pub facts: BTreeMap<String, i64>,
    /// A hash of the briefing, for as long as nothing was told after it.
    pub briefing: Option<u64>,
    /// The ids of the candidates that it was offered at a prompt.
    pub candidates: BTreeSet<String>,
    /// Hashes of the errors whose earlier sighting it was told of.
    pub errors: BTreeSet<u64>,
    pub bookmark: Option<Bookmark>,
    /// A hash of the last handoff that it was told.
    pub handoff: Option<u64>,
}

impl Store {
    /// Where to go on reading `transcript`. A session that turns up in another file starts over,
    /// which is safe, since a turn is stored once however often it is read.
    pub fn cursor(&self, session: Session, transcript: &Path) -> Result<String> {
        let sql = "SELECT cursor FROM sessions WHERE agent = ? AND name = ? AND transcript = ?";
        Ok(self
            .memory
            .value(sql, (session.agent, session.id, transcript.to_string_lossy()))?
            .unwrap_or_default())
    }

    pub fn whereabouts(&self, session: Session) -> Result<Option<Whereabouts>> {
        let sql = "SELECT folder, transcript FROM sessions WHERE agent = ? AND name = ?";
        self.memory.row(sql, (session.agent, session.id), |row| {
            let (folder, transcript): (String, String) = row.try_into()?;
            Ok(Whereabouts { folder: folder.into(), transcript: transcript.into() })
        })
    }

    pub fn bookmark(&self, session: Session) -> Result<Option<Bookmark>> {
        Ok(self.seen(session)?.bookmark)
    }

    pub fn set_bookmark(
        &self,
        project: &Project,
        session: Session,
        bookmark: Bookmark,
    ) -> Result<()> {
        if project.is_paused() {
            return Ok(());
        }
        self.set_seen(project, session, &Seen { bookmark: Some(bookmark), ..self.seen(session)? })
    }

    pub(crate) fn is_forgotten(&self, session: Session) -> Result<bool> {
        let sql = "SELECT is_forgotten FROM sessions WHERE agent = ? AND name = ?";
        Ok(self.memory.value(sql, (session.agent, session.id))? == Some(true))
    }

    /// The row of `session`, which is created if it is new. Call it inside a transaction.
    pub(crate) fn session_row(&self, project: &Project, session: Session) -> Result<i64> {
        let key = (session.agent, session.id);
        if let Some(row) =
            self.memory.value("SELECT id FROM sessions WHERE agent = ? AND name = ?", key)?
        {
            return Ok(row);
        }
        let (place, folder) = (&project.place, project.place.folder());
        let [folder, checkout, root] =
            [&folder, &place.checkout, &place.root].map(|path| path.to_string_lossy());
        let space = project.space(Scope::Personal);
        let row = (session.agent, session.id, space, folder, checkout, root, place.branch_name());
        let sql = "INSERT INTO sessions (agent, name, space, folder, checkout, root, branch)
                   VALUES (?, ?, ?, ?, ?, ?, ?)";
        self.memory.insert(sql, row)?.context("no session was made")
    }

    /// Notes that `session` begins with all that `parent` holds, though its transcript may not.
    pub fn mark_forked(&self, project: &Project, session: Session, parent: Session) -> Result<()> {
        let transaction = self.memory.begin()?;
        let sql = "UPDATE sessions SET forked_after = (
                       SELECT max(seq) FROM turns
                       WHERE session = (SELECT id FROM sessions WHERE agent = ? AND name = ?)
                   ) WHERE id = ?";
        self.memory.run(sql, (parent.agent, parent.id, self.session_row(project, session)?))?;
        transaction.commit()
    }

    /// What `session` keeps as JSON in `column`, or the default if that is missing or unreadable.
    pub(crate) fn session_state<T: DeserializeOwned + Default>(
        &self,
        session: Session,
        column: &'static str,
    ) -> Result<T> {
        let sql = format!("SELECT {column} FROM sessions WHERE agent = ? AND name = ?");
        let json: Option<String> = self.memory.value(&sql, (session.agent, session.id))?;
        Ok(json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
    }

    pub(crate) fn seen(&self, session: Session) -> Result<Seen> {
        self.session_state(session, "seen")
    }

    pub(crate) fn set_seen(&self, project: &Project, session: Session, seen: &Seen) -> Result<()> {
        if self.seen(session)? == *seen {
            return Ok(());
        }
        let transaction = self.memory.begin()?;
        let row = self.session_row(project, session)?;
        self.memory.run(
            "UPDATE sessions SET seen = ? WHERE id = ?",
            (serde_json::to_string(seen)?, row),
        )?;
        transaction.commit()
    }
}
