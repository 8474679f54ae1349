//! The projects that can be asked for by name.

use std::path::PathBuf;

use anyhow::Result;

use super::Place;
use crate::Store;

impl Store {
    /// Each project that is not paused, with a folder of it that still exists, last used first.
    pub fn known_projects(&self) -> Result<Vec<(String, PathBuf)>> {
        // A link takes a root away from the project that it once was.
        let sql = "SELECT project, name, key FROM aliases JOIN projects ON projects.id = project
                   WHERE kind = 'link'
                   OR kind = 'root' AND key NOT IN (SELECT key FROM aliases WHERE kind = 'link')
                   ORDER BY (SELECT max(sessions.id) FROM sessions JOIN spaces ON spaces.id = space
                             WHERE spaces.project = projects.id) DESC, project DESC, length(key)";
        let aliases: Vec<(i64, String, String)> =
            self.memory.rows(sql, (), |row| row.try_into())?;
        let mut known = Vec::new();
        for aliases in aliases.chunk_by(|a, b| a.0 == b.0) {
            let mut folders: Vec<_> = aliases.iter().map(|alias| PathBuf::from(&alias.2)).collect();
            folders.retain(|folder| folder.is_dir());
            // The main checkout, before its worktrees.
            folders.sort_by_key(|folder| !folder.join(".git").is_dir());
            if let Some(folder) = folders.into_iter().next()
                && !self.load_project(aliases[0].0, &Place::plain(&folder))?.is_paused()
            {
                known.push((aliases[0].1.clone(), folder));
            }
        }
        Ok(known)
    }
}
