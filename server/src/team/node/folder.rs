//! Where a node keeps its mirrors: a numbered folder, with one inside for each project.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crosslore_memory::{create_private_folder, private_file};

pub struct Folder {
    path: PathBuf,
    /// Keeps other nodes on this machine out.
    _lock: File,
}

impl Folder {
    /// The first in `parent` that no other node holds.
    pub fn claim(parent: &Path) -> io::Result<Self> {
        let mut number = 0;
        loop {
            number += 1;
            if let Some(folder) = Self::try_claim(parent.join(number.to_string()))? {
                return Ok(folder);
            }
        }
    }

    fn try_claim(path: PathBuf) -> io::Result<Option<Self>> {
        create_private_folder(&path)?;
        let file = private_file().open(path.join("lock"))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            locked => Ok(locked.map(|()| Some(Self { path, _lock: file }))?),
        }
    }

    pub fn of(&self, project_id: &str) -> PathBuf {
        self.path.join(project_id)
    }

    /// Removes the mirrors that nobody follows, since they would keep what is erased: its own for
    /// which `is_followed` fails, and all that a node beside it has left behind.
    pub fn sweep(&self, is_followed: impl Fn(&str) -> bool) -> io::Result<()> {
        let is_kept =
            |it: &Path| it.file_name().and_then(|it| it.to_str()).is_some_and(&is_followed);
        subfolders(&self.path)?
            .iter()
            .filter(|it| !is_kept(it))
            .try_for_each(fs::remove_dir_all)?;
        for other in subfolders(self.path.parent().unwrap_or(&self.path))? {
            if other != self.path
                && !subfolders(&other)?.is_empty()
                && let Some(left) = Self::try_claim(other)?
            {
                subfolders(&left.path)?.iter().try_for_each(fs::remove_dir_all)?;
            }
        }
        Ok(())
    }
}

fn subfolders(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    Ok(entries.flatten().map(|entry| entry.path()).filter(|it| it.is_dir()).collect())
}
