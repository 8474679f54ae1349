//! The changes that an install, an uninstall or new rules would make, and making them.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::disk::{self, Staged};
use crate::draft::Drafts;
use crate::receipt::{self, Origin, Receipt};

/// Edits to agents' files, not yet made.
pub struct Plan {
    files: Vec<FilePlan>,
    /// Files that the receipt should no longer list.
    released: Vec<PathBuf>,
    store: PathBuf,
    notes: Vec<String>,
}

/// What happens to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Created,
    Changed,
    Removed,
}

struct FilePlan {
    path: PathBuf,
    before: Option<String>,
    after: Option<String>,
    origin: Option<Origin>,
    edits: Vec<String>,
    holds_key: bool,
}

impl Plan {
    pub(crate) fn new(drafts: Drafts, store: &Path, notes: Vec<String>) -> Self {
        let released = drafts
            .all
            .iter()
            .filter(|draft| draft.is_released)
            .map(|draft| draft.path.clone())
            .collect();
        let files = drafts
            .all
            .into_iter()
            .map(|draft| FilePlan {
                after: draft.after(),
                origin: draft.origin.filter(|_| !draft.is_released),
                path: draft.path,
                before: draft.before,
                edits: draft.edits,
                holds_key: draft.holds_key,
            })
            .filter(|file| {
                file.before != file.after || file.holds_key && disk::is_shared(&file.path)
            })
            .collect();
        Self { files, released, store: store.into(), notes }
    }

    /// Whether every file is already as it should be.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn files(&self) -> Vec<(&Path, Change)> {
        self.files.iter().map(|file| (file.path.as_path(), file.change())).collect()
    }

    /// Each file with the entries added (`+`), updated (`~`) and removed (`-`). No text of the
    /// user's is shown.
    pub fn diff(&self) -> String {
        let section = |file: &FilePlan| {
            let edits: String = file.edits.iter().map(|edit| format!("  {edit}\n")).collect();
            format!("{} ({})\n{edits}", file.path.display(), file.change())
        };
        self.files.iter().map(section).collect()
    }

    /// What to tell the user, in whole sentences.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Writes every file beside its place first, so that a failure there changes none of them.
    pub fn apply(&self) -> Result<()> {
        let mut created = Vec::new();
        self.write(&mut created).inspect_err(|_| receipt::remove_empty(created.iter()))
    }

    fn write(&self, created: &mut Vec<PathBuf>) -> Result<()> {
        let mut staged = Vec::new();
        for file in &self.files {
            if let Some(text) = &file.after {
                let destination = disk::destination(&file.path)?;
                disk::create_folders(&destination, created)?;
                staged.push(Staged::new(&destination, text, file.holds_key)?);
            }
        }
        self.files.iter().try_for_each(FilePlan::check_unchanged)?;

        // The receipt is written before the edits and cleared after, so that a crash loses nothing.
        if self.files.iter().any(|file| file.origin.is_some()) {
            let mut receipt = Receipt::load(&self.store);
            receipt.files.extend(
                self.files
                    .iter()
                    .filter_map(|file| Some((file.path.clone(), file.origin.clone()?))),
            );
            receipt.folders.extend(created.iter().cloned());
            receipt.save(&self.store)?;
        }
        staged.into_iter().try_for_each(Staged::commit)?;
        for file in self.files.iter().filter(|file| file.after.is_none()) {
            fs::remove_file(disk::destination(&file.path)?)
                .with_context(|| format!("could not remove {}", file.path.display()))?;
        }

        let mut receipt = Receipt::load(&self.store);
        let listed = receipt.files.len();
        receipt.files.retain(|path, _| !self.released.contains(path));
        if receipt.files.len() < listed {
            // The agent is unwired by now, which a read-only store must not turn into a failure.
            receipt.save(&self.store).ok();
        }
        Ok(())
    }
}

impl FilePlan {
    fn change(&self) -> Change {
        match (&self.before, &self.after) {
            (None, _) => Change::Created,
            (_, None) => Change::Removed,
            _ => Change::Changed,
        }
    }

    fn check_unchanged(&self) -> Result<()> {
        ensure!(
            disk::read(&self.path).is_ok_and(|now| now == self.before),
            "another program has just changed {}, so nothing was written; run the command again",
            self.path.display()
        );
        Ok(())
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Created => "created",
            Self::Changed => "changed",
            Self::Removed => "removed",
        })
    }
}
