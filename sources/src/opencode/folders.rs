//! The `storage` folder of older releases: `session/PROJECT/ID.json`, `message/SESSION/ID.json`
//! and `part/MESSAGE/ID.json`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::store::{Position, Session, Store};
use crate::json::{self, Object};
use crate::transcript::MAX_RECORD_BYTES;

pub struct Folders(PathBuf);

impl Folders {
    /// `None` if `path` is something else.
    pub fn open(path: &Path) -> Option<Self> {
        let is_storage = ["session", "message", "part"].iter().all(|name| path.join(name).is_dir());
        is_storage.then(|| Self(path.to_owned()))
    }

    fn session_files(&self) -> Result<Vec<PathBuf>> {
        let projects = list(&self.0.join("session"))?;
        let files: Result<Vec<_>> = projects.iter().map(|project| json_files(project)).collect();
        Ok(files?.concat())
    }

    /// The files of the messages of a session, or of the parts of a message.
    fn children(&self, kind: &str, parent: &str) -> Result<Vec<PathBuf>> {
        json_files(&self.0.join(kind).join(parent))
    }
}

impl Store for Folders {
    fn sessions(&self) -> Result<Vec<Session>> {
        self.session_files()?.iter().map(|file| session(file)).collect()
    }

    fn session(&self, id: &str) -> Result<Option<Session>> {
        let files = self.session_files()?;
        files.iter().find(|file| id_of(file) == id).map(|file| session(file)).transpose()
    }

    fn subagents(&self, parent: &str) -> Result<Vec<String>> {
        let mut children = Vec::new();
        for file in self.session_files()? {
            let text = read(&file)?;
            if let Some(child) =
                Object::parse(&text).filter(|child| child.text("parentID") == parent)
            {
                children.push((created(&child), id_of(&file)));
            }
        }
        children.sort();
        Ok(children.into_iter().map(|(_, id)| id).collect())
    }

    fn messages_after(&self, session: &str, after: Option<&Position>) -> Result<Vec<Position>> {
        let mut positions = Vec::new();
        let mut previous = None;
        for file in self.children("message", session)? {
            previous = created(&Object::parse(&read(&file)?).unwrap_or_default()).or(previous);
            let created = previous.unwrap_or_else(|| modified(&file));
            positions.push(Position { created, id: id_of(&file) });
        }
        positions.retain(|position| Some(position) > after);
        positions.sort();
        Ok(positions)
    }

    fn message(&self, session: &str, id: &str) -> Result<String> {
        read(&self.0.join("message").join(session).join(format!("{id}.json")))
    }

    fn parts(&self, message: &str) -> Result<Vec<String>> {
        self.children("part", message)?.iter().map(|file| read(file)).collect()
    }

    fn size(&self, session: &str) -> Result<u64> {
        let mut size = 0;
        for message in self.children("message", session)? {
            for part in self.children("part", &id_of(&message))? {
                size += part.metadata()?.len();
            }
        }
        Ok(size)
    }
}

fn session(file: &Path) -> Result<Session> {
    let text = read(file)?;
    let session = Object::parse(&text);
    // A damaged file may have been a subagent's, whose prompts must not pass for the person's.
    let is_subagent = session.as_ref().is_none_or(|session| session.string("parentID").is_some());
    let session = session.unwrap_or_default();
    Ok(Session {
        id: id_of(file),
        project: session.text("projectID").into_owned(),
        folder: session.string("directory").map(PathBuf::from),
        created: created(&session).unwrap_or_else(|| modified(file)),
        is_subagent,
    })
}

fn created(object: &Object) -> Option<i64> {
    object.object("time").integer("created")
}

fn modified(file: &Path) -> i64 {
    let time = file.metadata().and_then(|metadata| metadata.modified()).ok();
    time.and_then(|time| Timestamp::try_from(time).ok()).map_or(0, Timestamp::as_millisecond)
}

fn id_of(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn read(file: &Path) -> Result<String> {
    let bytes = match fs::metadata(file) {
        Ok(metadata) if metadata.len() > MAX_RECORD_BYTES => Ok(Vec::new()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        _ => fs::read(file),
    };
    let bytes = bytes.with_context(|| format!("could not read {}", file.display()))?;
    Ok(json::decode(&bytes).into_owned())
}

fn json_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = list(folder)?;
    files.retain(|file| file.extension().is_some_and(|ending| ending == "json") && file.is_file());
    Ok(files)
}

/// Sorted by name, which for OpenCode's messages and parts is the order of writing.
fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut paths: Vec<_> = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .with_context(|| format!("could not list {}", folder.display()))?;
    paths.sort();
    Ok(paths)
}
