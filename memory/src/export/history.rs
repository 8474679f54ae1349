//! The lines for sessions, and for what is in them.

use anyhow::Result;
use rusqlite::Row;

use super::Writer;
use super::line::{
    Gist, Line, MemoryLine, Provenance, Said, SessionLine, TodoItem, TouchLine, TurnLine, Within,
};
use crate::store::timestamp;

impl Writer<'_> {
    /// Without history, only forgotten ones and the imported ones that facts came from.
    pub(super) fn sessions(&mut self, has_history: bool) -> Result<()> {
        let sql = format!(
            "SELECT project, agent, name, sessions.id, is_forgotten, folder, branch, active_at,
                    session NOT NULL, title, link, path
             FROM sessions JOIN spaces ON spaces.id = space LEFT JOIN parcels ON session = sessions.id
             WHERE {} AND (?1 OR is_forgotten OR sessions.id IN (SELECT session FROM imported)
                 OR session IN (SELECT session FROM sightings CROSS JOIN turns ON seq = turn))
             ORDER BY sessions.id",
            self.holds
        );
        let memory = &self.store.memory;
        memory.each(&sql, [has_history], |row| {
            let (id, forgotten): (i64, bool) = (row.get(3)?, row.get(4)?);
            let sql = "SELECT key, text, is_open FROM todos WHERE session = ? AND ? ORDER BY rowid";
            let todos = memory.rows(sql, (id, has_history), |row| {
                Ok(TodoItem { key: row.get(0)?, text: row.get(1)?, open: row.get(2)? })
            })?;
            let provenance =
                Provenance { title: row.get(9)?, link: row.get(10)?, path: row.get(11)? };
            let is_told = |text: &String| !text.is_empty() && !forgotten;
            self.write(&Line::Session(SessionLine {
                within: within(row)?,
                forgotten,
                folder: Some(row.get(5)?).filter(is_told),
                branch: row.get::<_, Option<_>>(6)?.filter(is_told),
                active_at: Some(row.get(7)?).filter(|&at| at > 0).map(timestamp),
                imported: row.get::<_, bool>(8)?.then_some(provenance),
                todos,
            }))
        })
    }

    pub(super) fn memories(&mut self) -> Result<()> {
        self.each("imported", "key, fact, gist, at", "key", |row| {
            let (key, fact, gist) = (row.get(3)?, row.get(4)?, Gist(row.get(5)?));
            let (within, at) = (within(row)?, timestamp(row.get(6)?));
            Ok(Line::Memory(MemoryLine { within, key, fact, gist, at }))
        })
        .map(drop)
    }

    pub(super) fn turns(&mut self) -> Result<()> {
        let memory = &self.store.memory;
        self.exported.turns =
            self.each("turns", "turns.id, role, at, text, error, page, seq", "seq", |row| {
                let sql = "SELECT fact, start, end FROM sightings WHERE turn = ?";
                let says = memory.rows(sql, [row.get::<_, i64>(9)?], |row| {
                    Ok(Said { fact: row.get(0)?, start: row.get(1)?, end: row.get(2)? })
                })?;
                Ok(Line::Turn(TurnLine {
                    id: row.get(3)?,
                    within: within(row)?,
                    role: row.get(4)?,
                    at: timestamp(row.get(5)?),
                    text: row.get(6)?,
                    error: row.get(7)?,
                    page: row.get(8)?,
                    says,
                }))
            })?;
        Ok(())
    }

    pub(super) fn touches(&mut self) -> Result<()> {
        self.each("touches", "touches.id, path, at", "touches.id", |row| {
            let (id, path, at) = (row.get(3)?, row.get(4)?, timestamp(row.get(5)?));
            Ok(Line::Touch(TouchLine { id, within: within(row)?, path, at }))
        })
        .map(drop)
    }

    /// Writes a line for each row of `table`, whose `columns` follow those of its session. The
    /// table is read in the order of its `key`, so nothing has to be sorted.
    fn each(
        &mut self,
        table: &str,
        columns: &str,
        key: &str,
        line: impl Fn(&Row) -> Result<Line>,
    ) -> Result<usize> {
        let sql = format!(
            "SELECT project, agent, name, {columns} FROM {table}
             CROSS JOIN sessions ON sessions.id = session CROSS JOIN spaces ON spaces.id = space
             WHERE {} ORDER BY {key}",
            self.holds
        );
        let before = self.lines;
        self.store.memory.each(&sql, (), |row| self.write(&line(row)?))?;
        Ok(self.lines - before)
    }
}

fn within(row: &Row) -> Result<Within> {
    Ok(Within { project: row.get(0)?, agent: row.get(1)?, session: row.get(2)? })
}
