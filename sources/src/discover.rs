//! Finds the sessions in a file or a folder, by content and never by name.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use walkdir::{DirEntry, WalkDir};

use crate::Transcript;
use crate::private::is_private;
use crate::reader::{self, READERS};

/// Folders that are large and hold no transcripts.
const PASSED_OVER: [&str; 2] = [".git", "node_modules"];

/// A session, with what its transcript says of where and when it ran.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub transcript: Transcript,
    /// The folder in which the agent was launched. It may be gone.
    pub folder: Option<PathBuf>,
    /// The git remote URL as recorded, with any credentials that it had.
    pub origin: Option<String>,
    /// The branch that it began on.
    pub branch: Option<String>,
    pub started_at: Option<Timestamp>,
    /// The id of the session that this one was forked from.
    pub forked_from: Option<String>,
}

#[derive(Debug, Default)]
pub struct Discovery {
    pub found: Vec<Found>,
    /// What could not be opened during the walk of a folder.
    pub unreadable: Vec<(PathBuf, anyhow::Error)>,
}

impl Discovery {
    /// Adds what was found elsewhere, which may be the same sessions in another form.
    pub fn merge(&mut self, other: Self) {
        self.found.extend(other.found);
        self.unreadable.extend(other.unreadable);
        self.drop_copies();
    }

    /// Keeps the fullest form of each session. A copy may still know its folder.
    fn drop_copies(&mut self) {
        let id = |found: &Found| (found.transcript.agent.clone(), found.transcript.session.clone());
        let rank = |Found { transcript, .. }: &Found| {
            reader::named(&transcript.agent).map_or(0, |reader| reader.rank(transcript))
        };
        let mut best: HashMap<_, (u8, Option<PathBuf>)> = HashMap::new();
        for found in &self.found {
            let (highest, folder) = best.entry(id(found)).or_default();
            *highest = rank(found).max(*highest);
            *folder = folder.take().or_else(|| found.folder.clone());
        }
        self.found.retain_mut(|found| {
            let (highest, folder) = &best[&id(found)];
            found.folder = found.folder.take().or_else(|| folder.clone());
            rank(found) == *highest
        });
    }
}

/// Lists the sessions that a person held, in a file or anywhere under a folder.
///
/// A foreign file is an error when `path` names it, and is passed over in a folder. Transcripts of
/// subagents give nothing.
pub fn discover(path: &Path) -> Result<Discovery> {
    let context = || format!("could not read {}", path.display());
    let metadata = fs::metadata(path).with_context(context)?;
    if metadata.is_dir() {
        return Ok(walk(path, recognise));
    }
    if metadata.is_file()
        && let Some(found) = recognise(path).with_context(context)?
    {
        return Ok(Discovery { found, unreadable: Vec::new() });
    }
    let accepted: Vec<_> = READERS.iter().map(|reader| reader.accepts()).collect();
    bail!(
        "{} is not a transcript that crosslore can read; give {}, or a folder that holds them",
        path.display(),
        accepted.join(", ")
    )
}

pub(crate) fn recognise(path: &Path) -> Result<Option<Vec<Found>>> {
    READERS.iter().find_map(|reader| reader.recognise(path).transpose()).transpose()
}

pub(crate) fn walk(
    root: &Path,
    mut recognise: impl FnMut(&Path) -> Result<Option<Vec<Found>>>,
) -> Discovery {
    let mut discovery = Discovery::default();
    let mut entries =
        WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(wanted);
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                // The only other kind of error is a link back to a folder that is being walked.
                discovery.unreadable.extend(error.into_io_error().map(|io| (path, io.into())));
                continue;
            }
        };
        match recognise(entry.path()) {
            Ok(None) => {}
            Ok(Some(found)) => {
                discovery.found.extend(found);
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
            }
            Err(error) => discovery.unreadable.push((entry.into_path(), error)),
        }
    }
    discovery.drop_copies();
    discovery
}

/// Opening a pipe or a device could wait for ever, so only files and folders are looked at.
fn wanted(entry: &DirEntry) -> bool {
    let passed_over =
        entry.depth() > 0 && PASSED_OVER.iter().any(|name| entry.file_name() == *name);
    let is_open_to_us = entry.file_type().is_file() || (entry.file_type().is_dir() && !passed_over);
    is_open_to_us && !is_private(entry.path())
}
