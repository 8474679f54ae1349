//! Spares: a second copy of each event and of its project, for the day that `memory.db` is damaged.

use std::path::Path;

use anyhow::Result;

use super::{Index, file};
use crate::log::Stored;
use crate::store::{Database, Pace};

/// Its id and name, and then its spaces and its aliases as JSON arrays of rows.
pub(crate) type SpareProject = (i64, String, String, String);

pub(crate) fn has_spares(folder: &Path, pace: Pace) -> bool {
    let (path, sql) = (file(folder), "SELECT EXISTS (SELECT 1 FROM spare_events)");
    path.exists()
        && Database::open(&path, pace).and_then(|it| it.count(sql, ())).is_ok_and(|any| any > 0)
}

impl Index {
    pub(super) fn keep_spares(&self, memory: &Database, events: &[Stored]) -> Result<()> {
        events.iter().try_for_each(|event| event.insert(self, "spare_events"))?;
        let mut spaces: Vec<_> = events.iter().map(|event| event.space).collect();
        spaces.sort_unstable();
        spaces.dedup();
        for space in spaces {
            let sql = "SELECT id, name,
                           (SELECT json_group_array(json_array(id, scope)) FROM spaces WHERE project = projects.id),
                           (SELECT json_group_array(json_array(kind, key, born)) FROM aliases WHERE project = projects.id)
                       FROM projects WHERE id = (SELECT project FROM spaces WHERE id = ?)";
            for project in memory.rows::<SpareProject>(sql, [space], |row| row.try_into())? {
                self.run("INSERT OR REPLACE INTO spare_projects VALUES (?, ?, ?, ?)", project)?;
            }
        }
        Ok(())
    }

    pub(super) fn erase_spares(&self, memory: &Database, space: i64, fact: &str) -> Result<()> {
        let sql = "SELECT seq FROM events WHERE fact = ? AND space = ?";
        for seq in memory.rows(sql, (fact, space), |row| row.get::<_, i64>(0))? {
            self.run("UPDATE spare_events SET body = NULL WHERE seq = ?", [seq])?;
        }
        Ok(())
    }
}
