//! Another tool's SQLite file, read without a byte of it changed or a file made beside it.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde_json::{Map, Value};
use tempfile::TempDir;

use super::{Rows, TOOLS, Table, Tool};
use crate::import::Entry;
use crate::import::entry::OnDisk;
use crate::json::{self, Object};
use crate::sqlite::{MAGIC, beside, file_uri, is_at_rest};

const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Database {
    connection: Connection,
    _files: (OnDisk, Option<TempDir>),
}

pub(super) fn is_one(entry: &Entry) -> bool {
    entry.head().starts_with(MAGIC)
}

impl Database {
    pub fn open(entry: &Entry) -> Result<Self> {
        const ADVICE: &str = "the database cannot be read; close the tool, or get another copy";
        let file = entry.to_disk()?;
        let path = file.path.canonicalize()?;
        // Even a reader makes a log and its index, and writes to the index, unless told otherwise.
        let in_place = match [beside(&path, "-wal").exists(), beside(&path, "-shm").exists()] {
            [true, true] => connect(&path, "mode=ro&readonly_shm=1").ok(),
            [true, false] => None,
            [false, _] if is_at_rest(&path)? => {
                Some(connect(&path, "immutable=1").context(ADVICE)?)
            }
            [false, _] => connect(&path, "mode=ro").ok(),
        };
        if let Some(connection) = in_place {
            return Ok(Self { connection, _files: (file, None) });
        }
        // Its log or journal has to be recovered, which is done to a copy.
        let folder = TempDir::new()?;
        let copy = folder.path().join("copy");
        for ending in ["", "-wal", "-journal"] {
            if let Ok(mut original) = fs::File::open(beside(&path, ending)) {
                std::io::copy(&mut original, &mut fs::File::create(beside(&copy, ending))?)?;
            }
        }
        let connection = connect(&copy, "mode=rw").context(ADVICE)?;
        Ok(Self { connection, _files: (file, Some(folder)) })
    }

    pub fn tool(&self) -> Option<&'static Tool> {
        TOOLS.iter().copied().find(|tool| {
            let columns = self.columns(&tool.tables[0]).unwrap_or_default();
            tool.is_shown_by(|wanted| columns.iter().any(|column| column == wanted))
        })
    }

    /// None for a view, which could compute for ever.
    fn columns(&self, table: &Table) -> rusqlite::Result<Vec<String>> {
        let sql = "SELECT name FROM pragma_table_info(?1)
                   WHERE EXISTS (SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ?1)";
        self.connection.prepare(sql)?.query_map([table.name], |row| row.get(0))?.collect()
    }

    fn each_of(&self, table: &Table, mut visit: impl FnMut(&Object) -> Result<()>) -> Result<()> {
        let mut columns = self.columns(table)?;
        columns.retain(|column| table.columns.split_whitespace().any(|known| known == column));
        if columns.is_empty() {
            return Ok(());
        }
        let sql = format!("SELECT {} FROM {} NOT INDEXED", columns.join(", "), table.name);
        let mut statement = self.connection.prepare(&sql)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let mut fields = Map::new();
            for (index, column) in columns.iter().enumerate() {
                fields.insert(column.clone(), value(row.get_ref(index)?));
            }
            visit(&Object::parse(&Value::Object(fields).to_string()).unwrap_or_default())?;
        }
        Ok(())
    }
}

impl Rows for Database {
    fn each(
        &self,
        tool: &Tool,
        wanted: fn(&Table) -> bool,
        visit: &mut dyn FnMut(&Table, &Object) -> Result<()>,
    ) -> Result<Vec<String>> {
        let mut damage = Vec::new();
        for table in tool.tables.iter().filter(|table| wanted(table)) {
            match self.each_of(table, |row| visit(table, row)) {
                Err(error) if error.is::<rusqlite::Error>() => {
                    damage.push(format!("the rest of the table {}: {error}", table.name))
                }
                outcome => outcome?,
            }
        }
        Ok(damage)
    }
}

/// All queries see one snapshot.
fn connect(path: &Path, options: &str) -> Result<Connection> {
    let is_copy = options == "mode=rw";
    let access =
        if is_copy { OpenFlags::SQLITE_OPEN_READ_WRITE } else { OpenFlags::SQLITE_OPEN_READ_ONLY };
    let uri = format!("{}?{options}", file_uri(path)?);
    let connection = Connection::open_with_flags(uri, access | OpenFlags::SQLITE_OPEN_URI)?;
    connection.busy_timeout(PATIENCE)?;
    connection.execute_batch("BEGIN")?;
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    Ok(connection)
}

fn value(cell: ValueRef) -> Value {
    match cell {
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        cell => cell.as_bytes().map_or(Value::Null, |bytes| json::decode(bytes).into()),
    }
}
