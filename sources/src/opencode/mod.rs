//! OpenCode: all sessions in one SQLite database, or in older releases in folders of JSON files.

mod database;
mod folders;
mod parts;
mod progress;
mod store;
mod templates;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;

use self::database::Database;
use self::folders::Folders;
use self::store::Store;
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

    fn read(&self, transcript: &Transcript, cursor: &str, max_bytes: u64) -> Result<Batch> {
        if !transcript.path.try_exists()? {
            return Ok(Batch::nothing_new(cursor));
        }
        let store = open(&transcript.path)?
            .context("it is neither OpenCode's database nor its storage folder")?;
        match store.session(&transcript.session)? {
            Some(session) if !session.is_subagent => {
                progress::read(&*store, &session, cursor, max_bytes)
            }
            _ => Ok(Batch::nothing_new(cursor)),
        }
    }

    fn size(&self, transcript: &Transcript) -> Result<u64> {
        open(&transcript.path)?.map_or(Ok(0), |store| store.size(&transcript.session))
    }
}

fn open(path: &Path) -> Result<Option<Box<dyn Store>>> {
    if path.is_file() {
        return Ok(Database::open(path)?.map(|database| Box::new(database) as _));
    }
    Ok(Folders::open(path).map(|folders| Box::new(folders) as _))
}
