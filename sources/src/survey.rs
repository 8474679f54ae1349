//! Finds all that can be imported from a path that the person named.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::discover::{Discovery, recognise, walk};
use crate::import::{self, Entry, Export, unpack};
use crate::private::is_private;
use crate::reader::READERS;

/// Below these, a text file is a tool's output or a build's, and no document of the person's.
const NO_DOCUMENTS: &[&str] =
    &["__pycache__", "site-packages", "target", "tool-outputs", "tool-results", "vendor", "venv"];

#[derive(Debug, Default)]
pub struct Survey {
    pub transcripts: Discovery,
    pub exports: Vec<Export>,
    /// Each error names its file.
    pub unreadable: Vec<anyhow::Error>,
}

/// A file of no known format is an error when `path` names it, and is passed over in a folder or zip.
pub fn survey(path: &Path) -> Result<Survey> {
    let metadata = path.metadata().with_context(|| format!("could not read {}", path.display()))?;
    ensure!(
        !is_private(path),
        "{} may hold an account or a key, so it is never read",
        path.display()
    );
    let (mut survey, mut others) = (Survey::default(), Vec::new());
    let mut sort = |file: &Path| {
        let entry = Entry::on_disk(file)?;
        if let Some(export) = Export::of(&entry) {
            survey.exports.push(export);
        } else if let Some(members) = unpack(&entry) {
            survey.add_members(&entry, members, file == path);
        } else if let Some(found) = recognise(file)? {
            return Ok(Some(found));
        } else {
            others.extend(Export::document(&entry));
            return Ok(None);
        }
        Ok(Some(Vec::new()))
    };
    let transcripts = if metadata.is_dir() {
        walk(path, |entry| if entry.is_dir() { recognise(entry) } else { sort(entry) })
    } else {
        let found = metadata.is_file().then(|| sort(path)).transpose();
        let found = found.with_context(|| format!("could not read {}", path.display()))?.flatten();
        if found.is_none() && others.is_empty() {
            bail!(unknown(path));
        }
        Discovery { found: found.unwrap_or_default(), unreadable: Vec::new() }
    };
    // An agent keeps a session's long outputs in a folder of its name.
    let sidecars: HashSet<PathBuf> =
        transcripts.found.iter().map(|found| found.transcript.path.with_extension("")).collect();
    others.retain(|document| {
        let file = document.entry.path();
        is_the_persons(file, path) && !file.ancestors().any(|folder| sidecars.contains(folder))
    });
    survey.exports.extend(others);
    Ok(Survey { transcripts, ..survey })
}

impl Survey {
    fn add_members(&mut self, zip: &Entry, members: Vec<Result<Entry>>, is_named: bool) {
        let before = (self.exports.len(), self.unreadable.len());
        for member in members {
            match member {
                Ok(entry) => {
                    let is_wanted = is_the_persons(entry.path(), zip.path());
                    let document = || Export::document(&entry).filter(|_| is_wanted);
                    self.exports.extend(Export::of(&entry).or_else(document));
                }
                Err(error) => self.unreadable.push(error),
            }
        }
        if is_named && before == (self.exports.len(), self.unreadable.len()) {
            self.unreadable.push(anyhow!(
                "{} holds no export or document that crosslore can read; if it holds agents' \
                 transcripts, unpack it and import the folder",
                zip.location()
            ));
        }
    }
}

fn is_the_persons(file: &Path, top: &Path) -> bool {
    let below = file.strip_prefix(top).unwrap_or(file);
    below.iter().map(|part| part.to_string_lossy()).all(|part| {
        !part.starts_with('.') && part != "node_modules" && !NO_DOCUMENTS.contains(&&*part)
    })
}

fn unknown(path: &Path) -> String {
    let mut accepted: Vec<_> =
        READERS.iter().map(|it| it.accepts()).chain(import::accepted()).collect();
    accepted.dedup();
    format!(
        "{} is in no format that crosslore can read; give one of these, or a folder or zip that holds them:\n  {}",
        path.display(),
        accepted.join("\n  ")
    )
}
