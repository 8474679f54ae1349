//! The ledger in one SQLite file.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use crosslore_memory::{create_private_folder, private_file};
use rusqlite::types::{Value as Stored, ValueRef};
use rusqlite::{Connection, params_from_iter};

use super::sql::{Database, Row, Sql, Value, Work, transact};
use crate::team::lock;

const MAX_IDLE_READERS: usize = 8;

pub struct Sqlite {
    path: PathBuf,
    writer: Mutex<Connection>,
    readers: Mutex<Vec<Connection>>,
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
        writer
            .execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON",
            )
            .with_context(|| format!("could not use {}", path.display()))?;
        Ok(Self { path: path.into(), writer: writer.into(), readers: Mutex::default() })
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let connection =
        Connection::open(path).with_context(|| format!("could not open {}", path.display()))?;
    connection.busy_timeout(Duration::from_secs(20))?;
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

    fn lock_schema(&self, _: &mut dyn Sql) -> Result<()> {
        Ok(())
    }

    fn purge(&self) -> Result<()> {
        let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
        let is_blocked: bool = lock(&self.writer).query_row(sql, (), |row| row.get(0))?;
        ensure!(!is_blocked, "another program is reading {}", self.path.display());
        Ok(())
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
