//! One SQLite file: how it is opened, queried and closed, and what its errors mean to a person.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::types::FromSql;
use rusqlite::{Connection, ErrorCode, Params, Row, Rows};

use super::{Fault, Pace, disk};

/// Every process that opens the file reads its whole write-ahead log, so a hook lets it grow only
/// to a size that takes about 0.2 ms.
const MAX_WAL_BYTES: u64 = 384 << 10;
const PAGES_PER_STEP: usize = 2000;

pub(crate) struct Database {
    connection: Connection,
    /// Empty for a scratch database.
    path: PathBuf,
    pace: Pace,
    /// Read by the busy handler.
    is_patient: Arc<AtomicBool>,
    damaged: Cell<bool>,
    /// How many transactions are open, one inside the other.
    depth: Cell<u32>,
}

impl Database {
    pub fn open(path: &Path, pace: Pace) -> Result<Self> {
        if !path.exists() {
            // SQLite gives its side files the mode of this one.
            disk::private_file()
                .open(path)
                .with_context(|| format!("could not create {}", path.display()))?;
        }
        Self::connect(path, pace)
    }

    /// A database that vanishes when it is closed.
    pub fn scratch() -> Result<Self> {
        Self::connect(Path::new(""), Pace::Command)
    }

    fn connect(path: &Path, pace: Pace) -> Result<Self> {
        let mut connection =
            Connection::open(path).with_context(|| format!("could not open {}", path.display()))?;
        // SQLite's own handler sleeps for up to 100 ms, in which a crowd of hooks would starve.
        let mut since = Instant::now();
        let is_patient = Arc::new(AtomicBool::new(true));
        let waits = Arc::clone(&is_patient);
        connection.busy_handler(Some(move |tries| {
            if tries == 0 {
                since = Instant::now();
            }
            std::thread::sleep(Duration::from_millis(1));
            waits.load(Ordering::Relaxed) && since.elapsed() < pace.patience()
        }))?;
        // Keeping the log spares a hook two disk flushes, and lets a sandboxed reader in.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        // Otherwise SQLite plans many a cached statement again for each new parameter.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.set_prepared_statement_cache_capacity(64);
        let (damaged, depth) = Default::default();
        Ok(Self { connection, path: path.into(), pace, is_patient, damaged, depth })
    }

    /// Runs the steps that this file has not had yet. A file from a later release is used as it is,
    /// since steps only ever add.
    pub fn migrate(&self, steps: &[&str]) -> Result<()> {
        self.script(match self.pace {
            Pace::Hook(_) => "PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL",
            Pace::Command => "PRAGMA secure_delete = ON; PRAGMA synchronous = FULL",
            // A larger cache and log, since rows land on pages all over each B-tree.
            Pace::Bulk => {
                "PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -24000;
                 PRAGMA wal_autocheckpoint = 12000; PRAGMA temp_store = MEMORY"
            }
        })?;
        let version = || {
            Ok::<_, anyhow::Error>(
                self.value::<u32>("PRAGMA user_version", ())?.unwrap_or(0) as usize
            )
        };
        match version()? {
            done if done >= steps.len() => return Ok(()),
            0 => self.choose_journal()?,
            _ => {}
        }
        let transaction = self.begin()?;
        for (done, step) in steps.iter().enumerate().skip(version()?) {
            self.script(&format!("{step}; PRAGMA user_version = {}", done + 1))?;
        }
        transaction.commit()
    }

    fn choose_journal(&self) -> Result<()> {
        let journal = if disk::is_on_network(&self.path) { "DELETE" } else { "WAL" };
        let since = Instant::now();
        loop {
            // Two processes that create the file at once get an error here, not the busy handler.
            match self.script(&format!(
                "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = {journal}"
            )) {
                Err(error)
                    if Fault::of(&error) == Some(Fault::Locked)
                        && since.elapsed() < self.pace.patience() =>
                {
                    std::thread::sleep(Duration::from_millis(2));
                }
                outcome => return outcome,
            }
        }
    }

    pub fn script(&self, sql: &str) -> Result<()> {
        self.explain(self.connection.execute_batch(sql))
    }

    /// Returns how many rows changed.
    pub fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.query(sql, params, &mut |_| Ok(true))?;
        Ok(self.connection.changes() as usize)
    }

    /// Returns the new row's number, or nothing if the row was ignored.
    pub fn insert(&self, sql: &str, params: impl Params) -> Result<Option<i64>> {
        Ok((self.run(sql, params)? > 0).then(|| self.connection.last_insert_rowid()))
    }

    pub fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        mut read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.query(sql, params, &mut |row| read(row).map(|item| all.push(item)).map(|()| true))?;
        Ok(all)
    }

    /// Like [`Self::rows`], for more than should be in memory at once.
    pub fn each(
        &self,
        sql: &str,
        params: impl Params,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let mut query = self.explain(self.connection.prepare(sql))?;
        let mut rows = self.explain(query.query(params))?;
        while let Some(row) = self.explain(rows.next())? {
            visit(row)?;
        }
        Ok(())
    }

    pub fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        let (mut read, mut first) = (Some(read), None);
        self.query(sql, params, &mut |row| {
            first = read.take().map(|read| read(row)).transpose()?;
            Ok(false)
        })?;
        Ok(first)
    }

    /// Shows `visit` each row for as long as it asks for more. Hundreds of callers share this code.
    #[inline(never)]
    fn query(
        &self,
        sql: &str,
        params: impl Params,
        visit: &mut dyn FnMut(&Row) -> rusqlite::Result<bool>,
    ) -> Result<()> {
        let mut statement = self.explain(self.connection.prepare_cached(sql))?;
        self.walk(statement.query(params), visit)
    }

    #[inline(never)]
    fn walk(
        &self,
        rows: rusqlite::Result<Rows>,
        visit: &mut dyn FnMut(&Row) -> rusqlite::Result<bool>,
    ) -> Result<()> {
        self.explain(rows.and_then(|mut rows| {
            while rows.next()?.map(&mut *visit).transpose()? == Some(true) {}
            Ok(())
        }))
    }

    /// The first column of the first row, unless there is none or it is null.
    pub fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.row(sql, params, |row| row.get(0))?.flatten())
    }

    pub fn count(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.value::<u32>(sql, params)?.unwrap_or(0) as usize)
    }

    /// Inside another transaction, this one can be rolled back alone.
    pub fn begin(&self) -> Result<Transaction<'_>> {
        let is_inner = self.depth.get() > 0;
        // After a full disk SQLite has rolled all of it back, and a savepoint would commit.
        ensure!(!is_inner || !self.connection.is_autocommit(), "the transaction was rolled back");
        self.run(if is_inner { "SAVEPOINT inner_part" } else { "BEGIN IMMEDIATE" }, ())?;
        self.depth.update(|depth| depth + 1);
        Ok(Transaction { database: self, is_inner, is_committed: false })
    }

    /// Runs `change` in the transaction that is open, or in a new one if no lock is in the way.
    pub fn without_waiting(&self, change: impl FnOnce() -> Result<()>) -> Result<()> {
        if !self.connection.is_autocommit() {
            return change();
        }
        self.is_patient.store(false, Ordering::Relaxed);
        let transaction = self.begin();
        self.is_patient.store(true, Ordering::Relaxed);
        transaction.and_then(|transaction| change().and_then(|()| transaction.commit()))
    }

    /// Makes the reads that follow agree with each other, and take no lock each.
    pub fn hold(&self) -> Result<Hold<'_>> {
        self.run("SAVEPOINT hold", ()).map(|_| Hold(self))
    }

    /// Moves the write-ahead log into the file and empties it, old copies of erased pages included.
    pub fn checkpoint(&self) -> Result<()> {
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)", ())? == Some(true) {
            return Err(Fault::Locked.at(&self.path));
        }
        Ok(())
    }

    /// Cuts the free pages off the file, a few at a time so that other writers get their turn.
    pub fn shrink(&self) -> Result<()> {
        for _ in 0..self.count("PRAGMA freelist_count", ())?.div_ceil(PAGES_PER_STEP) {
            self.each(&format!("PRAGMA incremental_vacuum({PAGES_PER_STEP})"), (), |_| Ok(()))?;
            std::thread::sleep(crate::index::BREATHER);
        }
        self.checkpoint()
    }

    /// Takes the place of a file that no process can use.
    pub fn move_to(self, target: &Path) -> Result<()> {
        self.checkpoint()?;
        let path = self.path.clone();
        drop(self);
        for kind in ["wal", "shm"] {
            let _ = std::fs::remove_file(side_file(target, kind));
        }
        Ok(std::fs::rename(path, target)?)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// SQLite's first complaint about the file, if it has one.
    pub fn flaw(&self) -> Result<Option<String>> {
        Ok(self.value::<String>("PRAGMA integrity_check(1)", ())?.filter(|verdict| verdict != "ok"))
    }

    pub fn is_damaged(&self) -> bool {
        self.damaged.get()
    }

    pub fn is_scratch(&self) -> bool {
        self.path.as_os_str().is_empty()
    }

    pub fn is_read_only(&self) -> bool {
        self.connection.is_readonly("main").unwrap_or(true)
    }

    /// Empties the file, however damaged, in a way that other processes notice.
    pub fn reset(&self) -> Result<()> {
        self.connection.flush_prepared_statement_cache();
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
        let outcome = self.script("VACUUM");
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false)?;
        self.damaged.set(false);
        outcome
    }

    pub fn copy_into(&self, target: &mut Self) -> Result<()> {
        let backup = Backup::new(&self.connection, &mut target.connection)?;
        // In one step, so that it is of one moment and writers cannot make it start over.
        match self.explain(backup.step(-1))? {
            StepResult::Done => Ok(()),
            _ => {
                Err(Fault::Locked.at(if target.path.exists() { &target.path } else { &self.path }))
            }
        }
    }

    fn explain<T>(&self, outcome: rusqlite::Result<T>) -> Result<T> {
        outcome.map_err(|error| self.blame(error))
    }

    #[cold]
    fn blame(&self, error: rusqlite::Error) -> anyhow::Error {
        let fault = match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Fault::Locked,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Fault::Damaged,
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen) => Fault::ReadOnly,
            Some(ErrorCode::DiskFull) => Fault::Full,
            _ => return anyhow!(error).context(format!("could not use {}", self.path.display())),
        };
        self.damaged.set(self.damaged.get() || fault == Fault::Damaged);
        fault.at(&self.path)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if self.connection.total_changes() == 0 || self.is_damaged() {
            return;
        }
        if !matches!(self.pace, Pace::Hook(_))
            || side_file(&self.path, "wal").metadata().is_ok_and(|wal| wal.len() > MAX_WAL_BYTES)
        {
            // Tidying is never worth a wait: the next process to write will try again.
            self.is_patient.store(false, Ordering::Relaxed);
            let _ = self.checkpoint();
        }
    }
}

/// The write-ahead log, or its index.
pub(crate) fn side_file(database: &Path, kind: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(format!("-{kind}"));
    name.into()
}

pub(crate) struct Hold<'a>(&'a Database);

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        let _ = self.0.run("RELEASE hold", ());
    }
}

/// Rolls back unless it is committed.
pub(crate) struct Transaction<'a> {
    database: &'a Database,
    is_inner: bool,
    is_committed: bool,
}

impl Transaction<'_> {
    pub fn commit(mut self) -> Result<()> {
        self.database.run(if self.is_inner { "RELEASE inner_part" } else { "COMMIT" }, ())?;
        self.is_committed = true;
        Ok(())
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        self.database.depth.update(|depth| depth - 1);
        if !self.is_committed && !self.database.connection.is_autocommit() {
            let inner = "ROLLBACK TO inner_part; RELEASE inner_part";
            let _ = self.database.script(if self.is_inner { inner } else { "ROLLBACK" });
        }
    }
}
