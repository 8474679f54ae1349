//! Cursor: the editor's database, and transcripts of the same chats as JSON lines or as text.
//!
//! Cursor documents none of them. Only the database records how a tool call ended.

mod database;
mod lines;
mod plain;
mod project;
mod tools;
mod turns;

use std::path::Path;

use anyhow::Result;
use crosslore_memory::Exhibit;

use self::database::Database;
use self::lines::Lines;
use crate::reader::Reader;
use crate::{Batch, Found, Transcript, exhibits, jsonl, sqlite};

pub struct Cursor;

/// From the poorest to the fullest.
enum Form {
    Plain,
    Lines,
    Database,
}

impl Form {
    fn of(path: &Path) -> Result<Self> {
        Ok(if sqlite::is_database(path)? {
            Self::Database
        } else if plain::is_one(path)? {
            Self::Plain
        } else {
            Self::Lines
        })
    }
}

impl Reader for Cursor {
    fn agent(&self) -> &'static str {
        "cursor"
    }

    fn accepts(&self) -> &'static str {
        "a Cursor transcript (.jsonl or .txt) or state.vscdb"
    }

    fn recognise(&self, path: &Path) -> Result<Option<Vec<Found>>> {
        let started_at = match Form::of(path)? {
            Form::Database => return Database::open(path)?.map(|it| it.chats(path)).transpose(),
            Form::Plain => None,
            Form::Lines => match lines::first(path)? {
                Some(started_at) => started_at,
                None => return Ok(None),
            },
        };
        if path.parent().is_some_and(|folder| folder.ends_with("subagents")) {
            return Ok(Some(Vec::new()));
        }
        let started_at = started_at.or(Some(jsonl::modified(&path.metadata()?)));
        let folder = project::of_transcript(path);
        Ok(Some(vec![Found { folder, started_at, ..self.found(&jsonl::stem(path), path) }]))
    }

    fn rank(&self, transcript: &Transcript) -> u8 {
        Form::of(&transcript.path).map_or(0, |form| form as u8)
    }

    fn read(&self, transcript: &Transcript, cursor: &str, max_bytes: u64) -> Result<Batch> {
        let Transcript { path, session, .. } = transcript;
        match Form::of(path)? {
            Form::Plain => plain::read(path, cursor, max_bytes),
            Form::Lines => jsonl::read::<Lines>(path, cursor, max_bytes),
            Form::Database => match Database::open(path)? {
                Some(database) => database.read(session, cursor, max_bytes),
                None => Ok(Batch::nothing_new(cursor)),
            },
        }
    }

    /// Only what was typed, since transcripts hold no tool results.
    fn exhibits(
        &self,
        transcript: &Transcript,
        cursor: &str,
        max_bytes: u64,
    ) -> Result<Batch<Exhibit>> {
        let Batch { records, cursor, finished, bytes, skipped } =
            self.read(transcript, cursor, max_bytes)?;
        let records = records.into_iter().filter_map(|it| exhibits::typed(it.act)).collect();
        Ok(Batch { records, cursor, finished, bytes, skipped })
    }

    fn size(&self, transcript: &Transcript) -> Result<u64> {
        match Database::open(&transcript.path)? {
            Some(database) => database.size(&transcript.session),
            None => jsonl::size(&transcript.path),
        }
    }
}
