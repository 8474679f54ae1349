//! A backup is a `memory.db` with one more table, for the other files of the data folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Database, MIGRATIONS, Pace, Store, side_file};
use crate::index;

/// A file's name and its bytes.
pub type Enclosure = (String, Vec<u8>);

impl Store {
    /// Copies the store as it is at one moment into the empty `folder`, and checks the copy.
    /// Writers are not held up.
    pub fn back_up(&self, folder: &Path, files: &[Enclosure]) -> Result<()> {
        self.memory.copy_into(&mut Database::open(&Self::file(folder), Pace::Command)?)?;
        let copy = Self::open(folder, Pace::Command, self.clock)?;
        copy.memory.script(
            "DROP TABLE IF EXISTS enclosed; CREATE TABLE enclosed (name TEXT, bytes BLOB)",
        )?;
        for (name, bytes) in files {
            copy.memory.run("INSERT INTO enclosed (name, bytes) VALUES (?, ?)", (name, bytes))?;
        }
        copy.memory.checkpoint()?;
        copy.ensure_intact()
    }

    /// Takes the files out of a copy of a backup, which is checked first.
    pub fn unpack(&self) -> Result<Vec<Enclosure>> {
        self.ensure_intact()?;
        self.memory.script("CREATE TABLE IF NOT EXISTS enclosed (name TEXT, bytes BLOB)")?;
        let files =
            self.memory.rows("SELECT name, bytes FROM enclosed", (), |row| row.try_into())?;
        self.memory.script("DROP TABLE enclosed").map(|()| files)
    }

    /// Whether the file in `folder` is a store at all, and not some other database.
    pub fn is_in(folder: &Path) -> bool {
        let sql =
            "SELECT count(*) FROM sqlite_schema WHERE name IN ('spaces', 'events', 'forgotten')";
        let file = Database::open(&Self::file(folder), Pace::Command);
        file.and_then(|file| file.count(sql, ())).is_ok_and(|tables| tables == 3)
    }

    /// [`Self::file`] comes last, so that a removal that is cut short leaves no log without it.
    #[doc(hidden)]
    pub fn file_and_logs(folder: &Path) -> [PathBuf; 3] {
        let file = Self::file(folder);
        [side_file(&file, "wal"), side_file(&file, "shm"), file]
    }

    /// Makes room for a backup where the store is too damaged to be replaced.
    #[doc(hidden)]
    pub fn discard(folder: &Path) -> Result<()> {
        index::remove_all(folder);
        let files = Self::file_and_logs(folder);
        Ok(files.iter().filter(|file| file.exists()).try_for_each(std::fs::remove_file)?)
    }

    /// Becomes `other` in one transaction, which processes that have the store open then see.
    pub fn replace_with(&mut self, other: &Self) -> Result<()> {
        other.memory.copy_into(&mut self.memory)?;
        self.memory.migrate(MIGRATIONS)?;
        self.index.clear()?;
        self.memory.checkpoint().context("the backup is restored, but the old log is still there")
    }

    fn ensure_intact(&self) -> Result<()> {
        let faults = self.verify()?.faults;
        ensure!(faults.is_empty(), "the copy fails its check ({})", faults[0]);
        Ok(())
    }
}
