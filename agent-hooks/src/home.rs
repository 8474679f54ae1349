//! The data folder.
//!
//! Hooks, the MCP server and the CLI must open the same store, though a variable may reach only
//! some of them. So `install` writes the folder into each agent's commands, and leaves a pointer
//! for the CLI in a place that depends on the user's home alone.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use crosslore_memory::{Pace, Project, Store, create_private_folder, private_file};
use jiff::Timestamp;

use crate::place;

#[derive(Clone)]
pub struct Home(PathBuf);

impl Home {
    /// The first of: `--home`, `CROSSLORE_HOME`, the folder that `install` used, the default.
    pub fn find(flag: Option<&Path>) -> Result<Self> {
        let folder = flag
            .map(PathBuf::from)
            .or_else(|| {
                env::var_os("CROSSLORE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from)
            })
            .or_else(installed)
            .or_else(|| Some(dirs::data_dir()?.join("crosslore")))
            .context("there is no home folder to keep data in; set CROSSLORE_HOME")?;
        // A `~` from a file of variables reaches us unexpanded.
        Ok(Self(std::path::absolute(expand_tilde(folder))?.components().collect()))
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn store(&self) -> Result<Store> {
        Store::open(&self.0, Pace::Command, Timestamp::now)
    }

    /// The store, and the project of the current folder.
    pub fn here(&self) -> Result<(Store, Project)> {
        let store = self.store()?;
        let project = store.project(&place::current()?)?;
        Ok((store, project))
    }

    pub fn mark_installed(&self) -> Result<()> {
        let Some(pointer) = pointer().filter(|_| installed().as_ref() != Some(&self.0)) else {
            return Ok(());
        };
        let write = || {
            pointer.parent().map(create_private_folder).transpose()?;
            writeln!(private_file().truncate(true).open(&pointer)?, "{}", self.0.display())
        };
        write().with_context(|| format!("could not write {}", pointer.display()))
    }

    /// Removes the pointer, and the folders that were made only to hold it.
    pub fn mark_uninstalled() {
        if let Some(pointer) = pointer().filter(|pointer| fs::remove_file(pointer).is_ok()) {
            let _ = pointer.ancestors().skip(1).take(3).try_for_each(fs::remove_dir);
        }
    }
}

pub fn expand_tilde(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

/// Writes the whole file or none of it, for its owner alone.
pub fn replace_file(path: &Path, text: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = path.canonicalize().unwrap_or(path.into());
        let folder = path.parent().unwrap_or(&path);
        create_private_folder(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("could not write {}", path.display()))
}

fn installed() -> Option<PathBuf> {
    let text = fs::read_to_string(pointer()?).ok()?;
    Some(PathBuf::from(text.trim_end_matches(['\r', '\n']))).filter(|folder| folder.is_absolute())
}

fn pointer() -> Option<PathBuf> {
    let follows_xdg = cfg!(not(any(windows, target_os = "macos")));
    let data = if follows_xdg { dirs::home_dir()?.join(".local/share") } else { dirs::data_dir()? };
    Some(data.join("crosslore").join("installed-home"))
}
