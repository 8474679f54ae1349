//! What hooks must be able to write down when the database is locked, read-only or damaged.
//!
//! It is plain files in the data folder or, if that cannot be written, in the user's cache folder.

mod health;
mod held;
mod pending;
mod stamps;

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use crosslore_memory::{create_private_folder, private_file};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

pub use health::Health;
pub use pending::Pending;
pub use stamps::{Stamp, Stamps};

use crate::home::Home;

#[derive(Clone)]
pub struct State {
    /// The first that can be written is, and all are read.
    folders: Vec<PathBuf>,
}

impl State {
    pub fn of(home: &Home) -> Self {
        let spare = dirs::cache_dir()
            .map(|cache| cache.join("crosslore").join(file_name(&home.folder().to_string_lossy())));
        Self { folders: [home.folder().join("state")].into_iter().chain(spare).collect() }
    }

    /// Waits for the lock called `name`, and holds it until the file is closed.
    pub fn lock(home: &Home, name: &str) -> Result<File> {
        let file = lock_file(home, name)?;
        file.lock().with_context(|| format!("could not take the lock {name}")).map(|()| file)
    }

    /// None if another process holds it.
    pub fn try_lock(home: &Home, name: &str) -> Result<Option<File>> {
        let file = lock_file(home, name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(error) => Err(error).with_context(|| format!("could not take the lock {name}")),
        }
    }

    /// Keeps the time as the date of an empty file.
    pub fn note_time(&self, name: &str) {
        self.write(name, |path| private_file().open(path)?.set_modified(SystemTime::now()));
    }

    pub fn time_of(&self, name: &str) -> Option<Timestamp> {
        let dates = self.paths(name).filter_map(|path| path.metadata().ok()?.modified().ok());
        dates.max()?.try_into().ok()
    }

    fn paths<'a>(&'a self, name: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
        self.folders.iter().map(move |folder| folder.join(name))
    }

    /// If no folder takes it, there is nowhere left to say so.
    fn write(&self, name: &str, write: impl Fn(&Path) -> io::Result<()>) {
        let create_and_write = |path: &Path| {
            create_private_folder(path.parent().unwrap_or(path)).and_then(|()| write(path))
        };
        let _ =
            self.paths(name).any(|path| write(&path).or_else(|_| create_and_write(&path)).is_ok());
    }
}

/// Safe as a name whatever `key` holds.
pub fn file_name(key: &str) -> String {
    Sha256::digest(key).iter().take(10).map(|byte| format!("{byte:02x}")).collect()
}

fn lock_file(home: &Home, name: &str) -> Result<File> {
    let folder = home.folder().join("state");
    let path = folder.join(format!("{name}.lock"));
    let file = create_private_folder(&folder).and_then(|()| private_file().open(&path));
    file.with_context(|| format!("could not write {}", path.display()))
}
