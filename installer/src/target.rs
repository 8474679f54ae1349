//! What the agents are wired to: an executable and a store.

use std::env;
use std::ffi::OsStr;
use std::path::{self, Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::machine::Machine;

/// Both paths are written into every command, so that no variable has to reach the agent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub binary: PathBuf,
    pub store: PathBuf,
}

impl Target {
    /// This executable, by a path that survives upgrades.
    pub fn current(store: impl AsRef<Path>) -> Result<Self> {
        let executable =
            env::current_exe().context("could not find the path of this executable")?;
        let invoked = env::args_os().next().unwrap_or_default();
        let store = path::absolute(store).context("could not find the store's absolute path")?;
        let binary = lasting_path(&Machine::current()?, executable, Path::new(&invoked));
        Ok(Self { binary, store: store.components().collect() })
    }

    /// The executable and its arguments, ending with `command`.
    pub(crate) fn words(&self, command: &[&str]) -> Result<Vec<String>> {
        let words = [as_text(&self.binary)?, "--home", as_text(&self.store)?];
        Ok(words.iter().chain(command).map(|word| word.to_string()).collect())
    }

    /// The inverse of [`Self::words`]. The shape alone decides, since the binary may have any name.
    pub(crate) fn from_words(words: &[String], command: &[&str]) -> Option<Self> {
        match words {
            [binary, flag, store, rest @ ..] if flag == "--home" && rest == command => {
                Some(Self { binary: binary.into(), store: store.into() })
            }
            _ => None,
        }
    }
}

pub(crate) fn as_text(path: &Path) -> Result<&str> {
    let text = path.to_str().unwrap_or("\0");
    ensure!(
        !text.contains(char::is_control),
        "{path:?} cannot be written into a command: choose a path in UTF-8, without control characters"
    );
    Ok(text)
}

/// Package managers keep each version in its own folder and repoint a link, so a link is preferred.
pub(crate) fn lasting_path(machine: &Machine, executable: PathBuf, invoked: &Path) -> PathBuf {
    let Ok(real) = executable.canonicalize() else { return executable };
    let names = [Some(OsStr::new("crosslore")), invoked.file_name()];
    let on_path = names.into_iter().flatten().flat_map(|name| machine.executables(name));
    on_path
        .chain([machine.working_folder.join(invoked)])
        .filter_map(without_detours)
        .find(|path| {
            *path != real && path.canonicalize().is_ok_and(|destination| destination == real)
        })
        .unwrap_or(executable)
}

/// A path through `..` would break when the folder that it passes through is deleted.
fn without_detours(path: PathBuf) -> Option<PathBuf> {
    if path.components().any(|part| part == Component::ParentDir) {
        return Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    }
    Some(path.components().collect())
}
