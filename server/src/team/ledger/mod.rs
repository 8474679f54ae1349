//! The ledger: all that a team server keeps, in SQLite or PostgreSQL.
//!
//! Rows are numbered under the lock of their chain, never from a sequence, so that a reader never
//! sees a number before a lower one. A transaction locks a space before a trail.

mod audit;
mod authority;
mod chains;
mod events;
mod intake;
mod keys;
mod logins;
mod postgres;
mod projects;
mod rules;
mod sql;
mod sqlite;
mod upkeep;
mod verify;

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::secret::{random, sha256_hex};
pub use audit::{Actor, Deed, Trail};
pub use authority::Authority;
pub use events::Space;
pub use intake::Submission;
pub use logins::LOGIN_SECONDS;
use sql::{Database, Sql, Work, values};
pub use upkeep::Progress;

const FILE: &str = "team.db";
/// One step for each format version. A step may only add, since nodes are upgraded one by one.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

pub struct Ledger(Box<dyn Database>);

impl Ledger {
    /// Opens the PostgreSQL database at `url`, or else the file in `folder`.
    pub fn open(folder: &Path, url: Option<&str>) -> Result<Self> {
        let ledger = Self(match url {
            Some(url) => Box::new(postgres::Postgres::open(url)?),
            None => Box::new(sqlite::Sqlite::open(&folder.join(FILE))?),
        });
        ledger.migrate().map(|()| ledger)
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    fn migrate(&self) -> Result<()> {
        self.write(|sql| {
            self.0.lock_schema(sql)?;
            sql.script("CREATE TABLE IF NOT EXISTS formats (version BIGINT PRIMARY KEY)")?;
            let formats = sql.rows("SELECT version FROM formats", &[], |row| row.integer())?;
            let (done, known) = (formats.into_iter().fold(0, i64::max) as usize, MIGRATIONS.len());
            ensure!(
                done <= known,
                "the server's data is in format {done}, and this release knows none past {known}; \
                 upgrade crosslore. Nothing was changed"
            );
            for (version, step) in (1..).zip(MIGRATIONS).skip(done) {
                sql.script(step)?;
                sql.insert("formats (version)", &[values![version as i64]])?;
            }
            Ok(())
        })
    }

    pub(super) fn purge(&self) -> Result<()> {
        self.0.purge()
    }

    fn read<T>(&self, work: impl FnOnce(&mut dyn Sql) -> Result<T>) -> Result<T> {
        returning(work, |work| self.0.read(work))
    }

    /// Reads the ledger as it is at one moment.
    fn snapshot<T>(&self, work: impl FnOnce(&mut dyn Sql) -> Result<T>) -> Result<T> {
        self.read(|sql| returning(work, |work| sql::transact(sql, self.0.begin_snapshot(), work)))
    }

    /// A write to keys, projects or rules. All such take turns, on every node.
    fn administer<T>(&self, work: impl FnOnce(&mut dyn Sql) -> Result<T>) -> Result<T> {
        self.write(|sql| chains::lock(sql, "administration").and_then(|_| work(sql)))
    }

    fn write<T>(&self, work: impl FnOnce(&mut dyn Sql) -> Result<T>) -> Result<T> {
        returning(work, |work| self.0.write(work))
    }
}

fn returning<T>(
    work: impl FnOnce(&mut dyn Sql) -> Result<T>,
    run: impl FnOnce(Work) -> Result<()>,
) -> Result<T> {
    let mut outcome = None;
    run(Box::new(|sql| work(sql).map(|value| outcome = Some(value))))?;
    outcome.context("the work was not run")
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// A time that was tampered with is for `verify` to find.
fn timestamp(milliseconds: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}
