//! Reads every row of a damaged database that SQLite can still reach.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use rusqlite::params_from_iter;
use rusqlite::types::ValueRef;

use crate::store::{Database, side_file};
use crate::{Fault, Pace};

/// For each table. It bounds the search for sound rows among damaged ones.
const MAX_PROBES: usize = 20_000;
/// Where a file's header gives its size in pages. Zero makes SQLite go by the file.
const PAGE_COUNT: std::ops::Range<usize> = 28..32;

/// A copy of a damaged file.
pub(super) struct Wreck {
    database: Database,
    bytes: u64,
}

struct Table {
    name: String,
    /// Each with its declared type.
    columns: Vec<(String, String)>,
    /// Of a table without row numbers.
    key: Option<Vec<String>>,
}

impl Wreck {
    /// `empty` is a new store, beside which the copy is put.
    pub fn copy_of(damaged: &Path, empty: &Database) -> Result<Self> {
        let path = empty.path().with_file_name("damaged.db");
        let copy = || -> Result<u64> {
            let _ = fs::copy(side_file(damaged, "wal"), side_file(&path, "wal"));
            Ok(fs::copy(damaged, &path)?)
        };
        let bytes = copy()?;
        let mut database = open(&path)?;
        let count = |it: &Database| it.count("SELECT count(sql) FROM sqlite_schema", ());
        let version = |it: &Database| it.count("PRAGMA user_version", ());
        if count(&database).unwrap_or(0) < count(empty)? {
            drop(database);
            copy()?;
            graft_schema(empty, &path)?;
            database = open(&path)?;
        } else if count(&database)? > count(empty)? && version(&database)? > version(empty)? {
            bail!("a later release has added to this store; repair it with that release");
        }
        Ok(Self { database, bytes })
    }

    /// Returns the names of the tables of which some rows could not be read.
    pub fn pour_into(&self, target: &Database) -> Result<Vec<String>> {
        let mut incomplete = Vec::new();
        for table in Table::all_of(target)? {
            let is_whole = match &table.key {
                None => self.pour_numbered(&table, target)?,
                Some(key) => {
                    let backwards = format!("ORDER BY {} DESC", key.join(" DESC, "));
                    self.pour(&table, "0", "NOT INDEXED", target)?.is_none()
                        || self.pour(&table, "0", &backwards, target).map(|_| false)?
                }
            };
            incomplete.extend((!is_whole).then_some(table.name));
        }
        Ok(incomplete)
    }

    /// Reads up to the damage from both ends, and then looks between them by halves.
    fn pour_numbered(&self, table: &Table, target: &Database) -> Result<bool> {
        let scan = |low: i64, high: i64, order| {
            let rest =
                format!("NOT INDEXED WHERE rowid BETWEEN {low} AND {high} ORDER BY rowid {order}");
            self.pour(table, "rowid", &rest, target)
        };
        let Some(last) = scan(i64::MIN, i64::MAX, "ASC")? else { return Ok(true) };
        let first = scan(i64::MIN, i64::MAX, "DESC")?.flatten();
        let mut gaps = VecDeque::from([(last.unwrap_or(0), first.unwrap_or(self.bytes as i64))]);
        for _ in 0..MAX_PROBES {
            let Some((before, after)) = gaps.pop_front() else { break };
            let middle = before.midpoint(after);
            if before < middle && middle < after {
                let up = scan(middle, after - 1, "ASC")?;
                let down = scan(before + 1, middle, "DESC")?;
                gaps.extend(down.map(|reached| (before, reached.unwrap_or(middle))));
                gaps.extend(up.map(|reached| (reached.unwrap_or(middle), after)));
            }
        }
        Ok(false)
    }

    /// Copies the rows that `rest` selects. If it meets damage, gives the last `number` before it.
    fn pour(
        &self,
        table: &Table,
        number: &str,
        rest: &str,
        target: &Database,
    ) -> Result<Option<Option<i64>>> {
        let Table { name, columns, .. } = table;
        let names: Vec<_> = columns.iter().map(|column| format!("\"{}\"", column.0)).collect();
        let (names, places) = (names.join(", "), vec!["?"; columns.len()].join(", "));
        let insert = format!("INSERT OR IGNORE INTO {name} ({names}) VALUES ({places})");
        let (select, mut reached) = (format!("SELECT {names}, {number} FROM {name} {rest}"), None);
        let outcome = self.database.each(&select, (), |row| {
            let values = (0..columns.len()).map(|place| row.get_ref(place));
            let values = values.collect::<Result<Vec<_>, _>>()?;
            ensure!(values.iter().zip(columns).all(|(value, column)| fits(value, &column.1)));
            target.run(&insert, params_from_iter(values))?;
            reached = Some(row.get(columns.len())?);
            Ok(())
        });
        match outcome {
            Err(error) if Fault::of(&error) == Some(Fault::Full) => Err(error),
            outcome => Ok(outcome.is_err().then_some(reached)),
        }
    }
}

impl Table {
    fn all_of(database: &Database) -> Result<Vec<Self>> {
        let sql = "SELECT name, wr FROM pragma_table_list WHERE schema = 'main' AND name NOT LIKE 'sqlite%'
                   ORDER BY name";
        let table = |(name, has_key): (String, bool)| {
            let sql = "SELECT name, type FROM pragma_table_info(?)";
            let columns = database.rows(sql, [&name], |row| row.try_into())?;
            let sql = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk";
            let key = has_key.then(|| database.rows(sql, [&name], |row| row.get(0))).transpose()?;
            Ok(Self { name, columns, key })
        };
        database.rows(sql, (), |row| row.try_into())?.into_iter().map(table).collect()
    }
}

fn fits(value: &ValueRef, declared: &str) -> bool {
    match (value, declared) {
        (ValueRef::Text(text), "TEXT") => str::from_utf8(text).is_ok(),
        (ValueRef::Null, _) | (ValueRef::Integer(_), "INTEGER") | (_, "BLOB") => true,
        _ => false,
    }
}

fn open(path: &Path) -> Result<Database> {
    let _ = fs::remove_file(side_file(path, "shm"));
    let database = Database::open(path, Pace::Command)?;
    // With the first, SQLite also opens a file that was cut short.
    let _ = database.script("PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON");
    Ok(database)
}

/// Every store is made by the same statements, so its tables begin on the same pages as a new one's.
fn graft_schema(empty: &Database, wreck: &Path) -> Result<()> {
    empty.checkpoint()?;
    let sql = "SELECT pgoffset, pgsize FROM dbstat WHERE name = 'sqlite_schema'";
    let pages: Vec<(u32, u32)> = empty.rows(sql, (), |row| row.try_into())?;
    let mut bytes = fs::read(empty.path())?;
    bytes[PAGE_COUNT].fill(0);
    let mut file = File::options().write(true).open(wreck)?;
    for (start, size) in pages {
        file.seek(SeekFrom::Start(start.into()))?;
        file.write_all(&bytes[start as usize..][..size as usize])?;
    }
    Ok(())
}
