//! The ledger in one SQLite file.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use crosslore_memory::{create_private_folder, private_file};
use rusqlite::types::{Value as Stored, ValueRef};
use rusqlite::{Connection, ErrorCode, params_from_iter};

use super::sql::{Database, Row, Sql, Value, Work, transact};
use crate::team::lock;

const MAX_IDLE_READERS: usize = 8;
const PATIENCE: Duration = Duration::from_secs(20);
/// Writers wait while a purge does, and a backup may read for minutes.
const PURGE_PATIENCE: Duration = Duration::from_millis(250);

pub struct Sqlite {
    path: PathBuf,
    writer: Mutex<Connection>,
    readers: Mutex<Vec<Connection>>,
    is_soiled: AtomicBool,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        let create = || {
            path.parent().map(create_private_folder).transpose()?;
            private_file().open(path).map(drop)
        };
        if !path.exists() {
            create().with_context(|| format!("could not create {}", path.display()))?;
        }
        let writer = connect(path)?;
        prepare(&writer).with_context(|| format!("could not use {}", path.display()))?;
        Ok(Self {
            path: path.into(),
            writer: writer.into(),
            readers: Mutex::default(),
            is_soiled: true.into(),
        })
    }
}

fn prepare(writer: &Connection) -> rusqlite::Result<()> {
    let sql = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
               PRAGMA secure_delete = ON";
    let since = Instant::now();
    loop {
        // Of two processes that create the file at once, one is refused here with no wait.
        let outcome = writer.execute_batch(sql);
        let code = outcome.as_ref().err().and_then(rusqlite::Error::sqlite_error_code);
        if code != Some(ErrorCode::DatabaseBusy) || since.elapsed() > PATIENCE {
            return outcome;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let connection =
        Connection::open(path).with_context(|| format!("could not open {}", path.display()))?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(256);
    Ok(connection)
}

impl Database for Sqlite {
    fn read(&self, work: Work) -> Result<()> {
        let idle = lock(&self.readers).pop();
        let mut connection = idle.map_or_else(|| connect(&self.path), Ok)?;
        let outcome = work(&mut connection);
        let mut readers = lock(&self.readers);
        if readers.len() < MAX_IDLE_READERS {
            readers.push(connection);
        }
        outcome
    }

    fn write(&self, work: Work) -> Result<()> {
        transact(&mut *lock(&self.writer), "BEGIN IMMEDIATE", work)
    }

    fn begin_snapshot(&self) -> &'static str {
        "BEGIN"
    }

    fn lock_schema(&self, _: &mut dyn Sql) -> Result<()> {
        Ok(())
    }

    fn purge(&self) -> Result<()> {
        let writer = lock(&self.writer);
        self.is_soiled.store(true, Ordering::Relaxed);
        writer.busy_timeout(PURGE_PATIENCE)?;
        let is_blocked = writer.query_row("PRAGMA wal_checkpoint(TRUNCATE)", (), |row| row.get(0));
        writer.busy_timeout(PATIENCE)?;
        ensure!(matches!(is_blocked?, 0), "another program is reading {}", self.path.display());
        self.is_soiled.store(false, Ordering::Relaxed);
        Ok(())
    }

    fn is_soiled(&self) -> bool {
        self.is_soiled.load(Ordering::Relaxed)
    }
}

impl Sql for Connection {
    fn query(&mut self, sql: &str, values: &[Value]) -> Result<Vec<Row>> {
        let mut statement = self.prepare_cached(&sql.replace('$', "?"))?;
        let columns = statement.column_count();
        let values = values.iter().map(|value| match value {
            Value::Null => Stored::Null,
            Value::Integer(number) => Stored::Integer(*number),
            Value::Text(text) => Stored::Text(text.clone()),
        });
        let rows = statement.query_map(params_from_iter(values), |row| {
            let values = (0..columns).map(|column| row.get_ref(column).map(value_of));
            values.collect::<Result<_, _>>().map(Row::new)
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        Ok(self.execute_batch(sql)?)
    }
}

fn value_of(stored: ValueRef) -> Value {
    match stored {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Integer(number as i64),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Value::Text(String::from_utf8_lossy(bytes).into())
        }
    }
}
