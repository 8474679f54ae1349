//! Mends the projects, so that every event can be reached from one.

use anyhow::Result;

use crate::Store;
use crate::index::SpareProject;
use crate::store::Database;

impl Store {
    /// Returns the names of those that can only be found by a link.
    pub(super) fn mend_projects(&self, spares: &Database) -> Result<Vec<String>> {
        // The latest first, since projects merge.
        let sql = "SELECT id, name, spaces, aliases FROM spare_projects ORDER BY rowid DESC";
        for spare in spares.rows(sql, (), |row| row.try_into()).unwrap_or_default() {
            self.restore_project(spare)?;
        }
        self.memory.script(
            "INSERT OR IGNORE INTO spaces (id, scope) VALUES (1, 'global');
             -- Whether these were shared is not known, so they are not.
             INSERT INTO spaces (id, project, scope)
             SELECT DISTINCT space, space + (SELECT ifnull(max(project), 0) FROM spaces), 'personal'
             FROM events WHERE space NOT IN (SELECT id FROM spaces);
             DELETE FROM aliases WHERE project NOT IN (SELECT project FROM spaces WHERE project NOT NULL);
             DELETE FROM projects WHERE id NOT IN (SELECT project FROM spaces WHERE project NOT NULL);
             DELETE FROM pauses WHERE project NOT IN (SELECT project FROM spaces WHERE project NOT NULL);
             INSERT OR IGNORE INTO projects (id, name)
             SELECT project, ifnull(
                 (SELECT key FROM aliases WHERE aliases.project = spaces.project AND kind != 'import' ORDER BY kind),
                 'recovered-' || project
             ) FROM spaces WHERE project NOT NULL;
             -- Sessions that lost their space must not fall to one that takes its number.
             DELETE FROM sessions WHERE space NOT IN (SELECT id FROM spaces);
             INSERT INTO spaces (project, scope)
             SELECT id, column1 FROM projects, (VALUES ('project'), ('personal'))
             WHERE NOT EXISTS (SELECT 1 FROM spaces WHERE project = projects.id AND scope = column1)",
        )?;
        let sql = "INSERT OR IGNORE INTO aliases (kind, key, project)
                   SELECT 'name', 'recovered-' || id, id FROM projects
                   WHERE id NOT IN (SELECT project FROM aliases) AND id IN (
                       SELECT project FROM spaces WHERE id IN (SELECT space FROM events)
                   ) RETURNING key";
        self.memory.rows(sql, (), |row| row.get(0))
    }

    /// What was salvaged is newer than a spare, and stands.
    fn restore_project(&self, (id, name, spaces, aliases): SpareProject) -> Result<()> {
        self.memory.run("INSERT OR IGNORE INTO projects (id, name) VALUES (?, ?)", (id, name))?;
        let sql = "INSERT OR IGNORE INTO spaces (id, project, scope)
                   SELECT value ->> 0, ?1, value ->> 1 FROM json_each(?2)";
        self.memory.run(sql, (id, spaces))?;
        let sql = "INSERT OR IGNORE INTO aliases (kind, key, project, born)
                   SELECT value ->> 0, value ->> 1, ?1, value ->> 2 FROM json_each(?2)
                   WHERE NOT EXISTS (SELECT 1 FROM aliases WHERE project = ?1)";
        self.memory.run(sql, (id, aliases)).map(drop)
    }
}
