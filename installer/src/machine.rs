//! The home folder, operating system and variables that decide where agents keep their files.

use std::collections::HashMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// What the installer knows of the computer that it runs on.
pub struct Machine {
    pub(crate) home: PathBuf,
    pub(crate) os: Os,
    pub(crate) working_folder: PathBuf,
    pub(crate) variables: HashMap<OsString, OsString>,
}

/// macOS counts as Unix: the agents use the same folders and shell there as on Linux.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Os {
    Unix,
    Windows,
}

/// A folder under the home that a variable can move.
#[derive(Clone, Copy)]
pub(crate) struct Folder {
    pub variable: &'static str,
    /// What the variable replaces, from the home.
    pub default: &'static str,
    /// The rest of the way.
    pub then: &'static str,
}

impl Machine {
    /// Reads the environment of this process.
    pub fn current() -> Result<Self> {
        let os = if cfg!(windows) { Os::Windows } else { Os::Unix };
        let home = dirs::home_dir().context("could not find your home folder; set HOME")?;
        let working_folder = env::current_dir().unwrap_or_else(|_| home.clone());
        let variables = env::vars_os()
            .map(|(name, value)| {
                (if os == Os::Windows { name.to_ascii_uppercase() } else { name }, value)
            })
            .collect();
        Ok(Self { home: working_folder.join(home), os, working_folder, variables })
    }

    /// An empty variable counts as unset.
    pub(crate) fn variable(&self, name: &str) -> Option<&Path> {
        self.variables.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(Path::new)
    }

    pub(crate) fn folder(&self, folder: Folder) -> PathBuf {
        let base = match self.variable(folder.variable) {
            Some(moved) => self.working_folder.join(moved),
            None => descend(&self.home, folder.default),
        };
        descend(&base, folder.then)
    }

    /// The files on `PATH` that would run as `name`, in order.
    pub(crate) fn executables(&self, name: &OsStr) -> Vec<PathBuf> {
        let endings: &[&str] = match self.os {
            Os::Unix => &[""],
            Os::Windows => &["", ".exe", ".cmd"],
        };
        let names = endings.iter().map(|ending| [name, OsStr::new(ending)].join(OsStr::new("")));
        env::split_paths(self.variable("PATH").unwrap_or(Path::new("")))
            .filter(|folder| folder.is_absolute())
            .flat_map(|folder| names.clone().map(move |name| folder.join(name)))
            .filter(|file| is_executable(file))
            .collect()
    }
}

/// Joins with the system's own separator, and drops a trailing one.
pub(crate) fn descend(base: &Path, way: &str) -> PathBuf {
    base.components().chain(Path::new(way).components()).collect()
}

pub(crate) fn is_executable(file: &Path) -> bool {
    let Ok(metadata) = file.metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 == 0 {
        return false;
    }
    metadata.is_file()
}
