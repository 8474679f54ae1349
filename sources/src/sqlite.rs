//! Opens an agent's database read-only. Some hold credentials, so readers name the rows they want.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, ErrorCode, OpenFlags, Row};

use crate::{file, json};

pub const MAGIC: &str = "SQLite format 3\0";

/// Readers of a write-ahead log are rarely kept waiting, and a hook cannot wait long.
const BUSY_TIMEOUT: Duration = Duration::from_millis(200);

pub fn is_database(path: &Path) -> Result<bool> {
    Ok(file::head(path, MAGIC.len() as u64)? == MAGIC)
}

/// `None` unless the file is a database with these tables. All queries see one snapshot of it.
pub fn open(path: &Path, tables: &[&str]) -> Result<Option<Connection>> {
    if !is_database(path)? {
        return Ok(None);
    }
    let uri = file_uri(path)?;
    if is_at_rest(path)? {
        return Ok(connect(&format!("{uri}?immutable=1"), tables)?);
    }
    match connect(&uri, tables) {
        // In a read-only folder, such as a backup, SQLite cannot set up a write-ahead log.
        // That it has to shows that no writer has the file open.
        Err(error)
            if matches!(
                error.sqlite_error_code(),
                Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly)
            ) =>
        {
            Ok(connect(&format!("{uri}?immutable=1"), tables)?)
        }
        connection => Ok(connection?),
    }
}

/// It uses a write-ahead log and has none now, so nothing has it open. A reader would make one, and
/// leave it behind.
pub fn is_at_rest(path: &Path) -> Result<bool> {
    let mut header = [0; 19];
    let uses_log = File::open(path)?.read_exact(&mut header).is_ok() && header[18] == 2;
    Ok(uses_log && !beside(&path.canonicalize()?, "-wal").exists())
}

pub fn beside(path: &Path, ending: &str) -> PathBuf {
    [path.as_os_str(), ending.as_ref()].join(OsStr::new("")).into()
}

fn connect(uri: &str, tables: &[&str]) -> rusqlite::Result<Option<Connection>> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(uri, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch("BEGIN")?;
    for table in tables {
        let query = "SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name = ?1";
        if !connection.query_row(query, [table], |row| row.get::<_, bool>(0))? {
            return Ok(None);
        }
    }
    Ok(Some(connection))
}

/// The text or the bytes in a column; empty if it holds neither.
pub fn text(row: &Row, column: usize) -> rusqlite::Result<String> {
    Ok(json::decode(row.get_ref(column)?.as_bytes().unwrap_or_default()).into_owned())
}

/// Escapes every byte but letters and digits, so that no name can pass for URI syntax.
pub fn file_uri(path: &Path) -> Result<String> {
    let escape = |&byte: &u8| match byte {
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let path = std::path::absolute(path)?;
    Ok(format!(
        "file:{}",
        path.as_os_str().as_encoded_bytes().iter().map(escape).collect::<String>()
    ))
}
