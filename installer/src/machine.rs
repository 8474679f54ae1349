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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Os {
    Linux,
    Mac,
    Windows,
}

/// A folder of an agent's, on each system.
#[derive(Clone, Copy)]
pub(crate) struct Folder {
    linux: Base,
    mac: Base,
    windows: Base,
    /// The rest of the way.
    then: &'static str,
}

/// A folder under the home, and the variable that moves it.
#[derive(Clone, Copy)]
struct Base(&'static str, Option<&'static str>);

const XDG_CONFIG: Base = Base(".config", Some("XDG_CONFIG_HOME"));
const APP_DATA: Base = Base("AppData/Roaming", Some("APPDATA"));

impl Folder {
    /// Where desktop applications keep their settings.
    pub(crate) const APPLICATIONS: Self =
        Self { mac: Base("Library/Application Support", None), ..Self::TOOLS };
    /// Where command-line tools keep theirs.
    pub(crate) const TOOLS: Self = Self { windows: APP_DATA, ..Self::everywhere(XDG_CONFIG) };

    pub(crate) const fn in_home(way: &'static str) -> Self {
        Self::everywhere(Base(way, None))
    }

    pub(crate) const fn moved_by(variable: &'static str, default: &'static str) -> Self {
        Self::everywhere(Base(default, Some(variable)))
    }

    pub(crate) const fn then(self, then: &'static str) -> Self {
        Self { then, ..self }
    }

    const fn everywhere(base: Base) -> Self {
        Self { linux: base, mac: base, windows: base, then: "" }
    }
}

impl Machine {
    /// Reads the environment of this process.
    pub fn current() -> Result<Self> {
        let os = match env::consts::OS {
            "windows" => Os::Windows,
            "macos" => Os::Mac,
            _ => Os::Linux,
        };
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
        let Base(default, variable) = match self.os {
            Os::Linux => folder.linux,
            Os::Mac => folder.mac,
            Os::Windows => folder.windows,
        };
        let base = match variable.and_then(|name| self.variable(name)) {
            Some(moved) => self.working_folder.join(moved),
            None => descend(&self.home, default),
        };
        descend(&base, folder.then)
    }

    /// The files on `PATH` that would run as `name`, in order.
    pub(crate) fn executables(&self, name: &OsStr) -> Vec<PathBuf> {
        let endings: &[&str] = match self.os {
            Os::Linux | Os::Mac => &[""],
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
