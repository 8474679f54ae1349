//! `opencode.db`, opened read-only. It also holds credentials, so only three tables are queried.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::store::{PAGE, Position, Session, Store};
use crate::sqlite;
use crate::transcript::MAX_RECORD_BYTES;

const SESSIONS: &str = "SELECT id, project_id, directory, time_created, parent_id FROM session";

pub struct Database(Connection);

impl Database {
    /// `None` if the file is something else.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        Ok(sqlite::open(path, &["session", "message", "part"])?.map(Self))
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
    sqlite::text(row, 0)
}
