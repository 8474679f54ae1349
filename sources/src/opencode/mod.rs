//! OpenCode: all sessions in one SQLite database, or in older releases in folders of JSON files.

mod database;
mod exhibits;
mod folders;
mod parts;
mod progress;
mod store;
mod templates;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use crosslore_memory::{Exhibit, Record};
use jiff::Timestamp;

use self::database::Database;
use self::folders::Folders;
use self::store::{Session, Store};
use self::templates::Templates;
use crate::key::key;
use crate::reader::Reader;
use crate::{Batch, Found, Transcript};

pub struct OpenCode;

impl Reader for OpenCode {
    fn agent(&self) -> &'static str {
        "opencode"
    }

    fn accepts(&self) -> &'static str {
        "OpenCode's opencode.db or storage folder"
    }

    fn recognise(&self, path: &Path) -> Result<Option<Vec<Found>>> {
        let Some(store) = open(path)? else { return Ok(None) };
        let mut sessions = store.sessions()?;
        sessions.retain(|session| !session.is_subagent);
        sessions.sort_by(|a, b| (a.created, &a.id).cmp(&(b.created, &b.id)));
        // A fork names no parent, but its first message keeps the time of the original.
        let mut originals = HashMap::new();
        let mut found = Vec::new();
        for session in sessions {
            let first = store.messages_after(&session.id, None)?.into_iter().next();
            let original = first.and_then(|first| {
                let original = originals.entry((session.project, first.created));
                let original = original.or_insert_with(|| session.id.clone());
                (first.created < session.created).then(|| original.clone())
            });
            found.push(Found {
                folder: session.folder,
                started_at: Timestamp::from_millisecond(session.created).ok(),
                forked_from: original.filter(|original| *original != session.id),
                ..self.found(&session.id, path)
            });
        }
        Ok(Some(found))
    }

    /// Moving the sessions into the database left the stale folders behind.
    fn rank(&self, transcript: &Transcript) -> u8 {
        transcript.path.is_file().into()
    }

    fn read(&self, transcript: &Transcript, cursor: &str, max_bytes: u64) -> Result<Batch> {
        let Some((store, session)) = find(transcript)?.filter(|(_, session)| !session.is_subagent)
        else {
            return Ok(Batch::nothing_new(cursor));
        };
        let templates = Templates::of(session.folder.as_deref());
        progress::read(&*store, &session, cursor, max_bytes, &|part| {
            let record = |act| {
                // A fork gives its copies new ids, but keeps their times and their order.
                let place = format!("{} {} {}", session.project, part.created, part.number);
                let at = Timestamp::from_millisecond(part.created).unwrap_or_default();
                Record { key: key(&place, &act), at, act }
            };
            parts::acts(part, &templates).into_iter().map(record).collect()
        })
    }

    fn exhibits(
        &self,
        transcript: &Transcript,
        cursor: &str,
        max_bytes: u64,
    ) -> Result<Batch<Exhibit>> {
        let Some((store, session)) = find(transcript)? else {
            return Ok(Batch::nothing_new(cursor));
        };
        let templates = Templates::of(session.folder.as_deref());
        let mut batch = progress::read(&*store, &session, cursor, max_bytes, &|part| {
            exhibits::of(part, &templates)
        })?;
        batch
            .records
            .retain(|exhibit| !(session.is_subagent && matches!(exhibit, Exhibit::Typed(_))));
        Ok(batch)
    }

    fn subagents(&self, transcript: &Transcript, _: &str) -> Result<Vec<Transcript>> {
        let Some(store) = open(&transcript.path)? else { return Ok(Vec::new()) };
        let children = store.subagents(&transcript.session)?;
        Ok(children.iter().map(|id| self.found(id, &transcript.path).transcript).collect())
    }

    fn size(&self, transcript: &Transcript) -> Result<u64> {
        open(&transcript.path)?.map_or(Ok(0), |store| store.size(&transcript.session))
    }
}

/// `None` if the session or its whole store is gone.
fn find(transcript: &Transcript) -> Result<Option<(Box<dyn Store>, Session)>> {
    if !transcript.path.try_exists()? {
        return Ok(None);
    }
    let store = open(&transcript.path)?
        .context("it is neither OpenCode's database nor its storage folder")?;
    Ok(store.session(&transcript.session)?.map(|session| (store, session)))
}

fn open(path: &Path) -> Result<Option<Box<dyn Store>>> {
    if path.is_file() {
        return Ok(Database::open(path)?.map(|database| Box::new(database) as _));
    }
    Ok(Folders::open(path).map(|folders| Box::new(folders) as _))
}
