//! `opencode.db`, opened read-only. It also holds credentials, so only three tables are queried.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row, params};

use super::store::{PAGE, Position, Session, Store};
use crate::json;
use crate::transcript::MAX_RECORD_BYTES;

const MAGIC: &[u8] = b"SQLite format 3\0";

/// Readers of a write-ahead log are rarely kept waiting, and a hook cannot wait long.
const BUSY_TIMEOUT: Duration = Duration::from_millis(200);

const SESSIONS: &str = "SELECT id, project_id, directory, time_created, parent_id FROM session";

pub struct Database(Connection);

impl Database {
    /// `None` if the file is something else.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let mut magic = Vec::new();
        File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut magic)?;
        if magic != MAGIC {
            return Ok(None);
        }
        let uri = file_uri(path)?;
        match Self::connect(&uri) {
            // In a read-only folder, such as a backup, SQLite cannot set up a write-ahead log.
            // That it has to shows that no writer has the file open.
            Err(error)
                if matches!(
                    error.sqlite_error_code(),
                    Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly)
                ) =>
            {
                Ok(Self::connect(&format!("{uri}?immutable=1"))?)
            }
            database => Ok(database?),
        }
    }

    fn connect(uri: &str) -> rusqlite::Result<Option<Self>> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(uri, flags)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // One snapshot for all queries, so that a message and its parts agree.
        connection.execute_batch("BEGIN")?;
        let is_opencode: bool = connection.query_row(
            "SELECT count(*) = 3 FROM sqlite_schema
             WHERE type = 'table' AND name IN ('session', 'message', 'part')",
            [],
            |row| row.get(0),
        )?;
        Ok(is_opencode.then_some(Self(connection)))
    }

    fn rows<T>(
        &self,
        query: &str,
        parameters: impl rusqlite::Params,
        convert: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.0.prepare_cached(query)?;
        Ok(statement.query_map(parameters, convert)?.collect::<Result<_, _>>()?)
    }
}

impl Store for Database {
    fn sessions(&self) -> Result<Vec<Session>> {
        self.rows(SESSIONS, [], session)
    }

    fn session(&self, id: &str) -> Result<Option<Session>> {
        Ok(self.0.query_row(&format!("{SESSIONS} WHERE id = ?1"), [id], session).optional()?)
    }

    fn subagents(&self, parent: &str) -> Result<Vec<String>> {
        let query = "SELECT id FROM session WHERE parent_id = ?1 ORDER BY time_created, id";
        self.rows(query, [parent], |row| row.get(0))
    }

    fn messages_after(&self, session: &str, after: Option<&Position>) -> Result<Vec<Position>> {
        let (created, id) = after.map_or((i64::MIN, ""), |after| (after.created, &after.id));
        self.rows(
            "SELECT CAST(time_created AS INTEGER), id FROM message
             WHERE session_id = ?1 AND (time_created, id) > (?2, ?3)
             ORDER BY time_created, id LIMIT ?4",
            params![session, created, id, PAGE.cast_signed()],
            |row| Ok(Position { created: row.get(0)?, id: row.get(1)? }),
        )
    }

    fn message(&self, _: &str, id: &str) -> Result<String> {
        let query = "SELECT iif(octet_length(data) <= ?2, data, '') FROM message WHERE id = ?1";
        let mut rows = self.rows(query, params![id, MAX_RECORD_BYTES.cast_signed()], data)?;
        Ok(rows.pop().unwrap_or_default())
    }

    fn parts(&self, message: &str) -> Result<Vec<String>> {
        let query = "SELECT iif(octet_length(data) <= ?2, data, '') FROM part
                     WHERE message_id = ?1 ORDER BY id";
        self.rows(query, params![message, MAX_RECORD_BYTES.cast_signed()], data)
    }

    fn size(&self, session: &str) -> Result<u64> {
        let query = "SELECT coalesce(sum(octet_length(data)), 0) FROM part WHERE session_id = ?1";
        Ok(self.0.query_row(query, [session], |row| row.get::<_, i64>(0))?.cast_unsigned())
    }
}

fn session(row: &Row) -> rusqlite::Result<Session> {
    let text = |column| row.get::<_, String>(column).ok().filter(|text| !text.is_empty());
    Ok(Session {
        id: row.get(0)?,
        project: text(1).unwrap_or_default(),
        folder: text(2).map(Into::into),
        created: row.get(3).unwrap_or_default(),
        is_subagent: text(4).is_some(),
    })
}

fn data(row: &Row) -> rusqlite::Result<String> {
    Ok(json::decode(row.get_ref(0)?.as_bytes().unwrap_or_default()).into_owned())
}

/// Escapes every byte but letters and digits, so that no name can pass for URI syntax.
fn file_uri(path: &Path) -> Result<String> {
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
