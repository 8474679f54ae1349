//! Decides which project a place belongs to: by a link, then the origin, then the root. Never by
//! a folder's name.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Place, Project};
use crate::Store;

/// What the aliases say about a place.
struct Known {
    by_origin: Option<i64>,
    /// Only if that root still holds the same repository.
    by_root: Option<i64>,
    /// The root's alias needs no change.
    root_is_current: bool,
}

impl Store {
    /// The project of `place`, which is created if it is new. Nothing is written for a known place.
    pub fn project(&self, place: &Place) -> Result<Project> {
        let id = match self.linked(place)? {
            Some((_, id)) => id,
            None => match self.known(place)? {
                Known { by_root: Some(id), by_origin, root_is_current: true }
                    if place.origin.is_none() || by_origin == Some(id) =>
                {
                    id
                }
                _ => self.write(|| self.enrol(place))?,
            },
        };
        self.load_project(id, place)
    }

    /// Whether a project has been seen at exactly this root, and if so whether as a repository.
    pub fn seen_at(&self, root: &Path) -> Result<Option<bool>> {
        self.memory
            .value("SELECT born NOT NULL FROM aliases WHERE kind = 'root' AND key = ?", [key(root)])
    }

    /// Whether `place` is linked, or an agent has had a session in its project.
    pub fn has_memory_at(&self, place: &Place) -> Result<bool> {
        let sql =
            "SELECT 1 FROM sessions JOIN spaces ON spaces.id = space WHERE project = ? LIMIT 1";
        Ok(self.linked(place)?.is_some()
            || self.memory.count(sql, [self.known(place)?.by_root])? > 0)
    }

    /// Ties `place` and all below it to `project`.
    pub fn link(&self, place: &Place, project: &Project) -> Result<Project> {
        self.write(|| self.set_alias("link", &key(&place.main_folder()), project.id, None))?;
        self.project(place)
    }

    /// Ties `place` to the project with this name, origin or root. A new name goes to the project
    /// that is here already, except in a subfolder, which it sets apart as a new project.
    pub fn link_by_name(&self, place: &Place, name: &str) -> Result<Project> {
        let name = name.trim();
        ensure!(
            (1..=200).contains(&name.chars().count()) && !name.contains(char::is_control),
            "a project's name is one line of 1 to 200 characters"
        );
        ensure!(
            crate::find_secret(name).is_none(),
            "that name holds a secret; give the project a plain name"
        );
        self.write(|| {
            let sql =
                "SELECT project FROM aliases WHERE kind != 'link' AND key IN (?, ?) ORDER BY kind";
            let id = match self.memory.value(sql, [&name.to_lowercase(), name])? {
                Some(id) => id,
                None => {
                    let is_top = place.subfolder.as_os_str().is_empty();
                    let id = if is_top { self.enrol(place)? } else { self.create_project(name)? };
                    self.memory.run("UPDATE projects SET name = ? WHERE id = ?", (name, id))?;
                    self.set_alias("name", &name.to_lowercase(), id, None)?;
                    id
                }
            };
            self.set_alias("link", &key(&place.main_folder()), id, None)
        })?;
        self.project(place)
    }

    /// Removes the link that covers `place`, and says whether there was one.
    pub fn unlink(&self, place: &Place) -> Result<bool> {
        let Some((folder, _)) = self.linked(place)? else { return Ok(false) };
        self.write(|| {
            self.memory.run("DELETE FROM aliases WHERE kind = 'link' AND key = ?", [&folder])
        })?;
        Ok(true)
    }

    /// The nearest link at or above `place`. No link reaches into a repository from outside.
    fn linked(&self, place: &Place) -> Result<Option<(String, i64)>> {
        let sql = "SELECT key, project FROM aliases WHERE kind = 'link'";
        let links: Vec<(String, i64)> = self.memory.rows(sql, (), |row| row.try_into())?;
        let folder = place.main_folder();
        Ok(links
            .into_iter()
            .filter(|(linked, _)| {
                folder.starts_with(linked)
                    && (!place.is_repository || Path::new(linked).starts_with(&place.root))
            })
            .max_by_key(|(linked, _)| linked.len()))
    }

    fn known(&self, place: &Place) -> Result<Known> {
        let alias = |kind: &str, key: &str| -> Result<Option<(i64, Option<i64>)>> {
            self.memory.row(
                "SELECT project, born FROM aliases WHERE kind = ? AND key = ?",
                [kind, key],
                |row| row.try_into(),
            )
        };
        let by_origin = place
            .origin
            .as_ref()
            .map(|origin| alias("origin", origin))
            .transpose()?
            .flatten()
            .map(|found| found.0);
        let Some((id, was_born)) = alias("root", &key(&place.root))? else {
            return Ok(Known { by_origin, by_root: None, root_is_current: false });
        };
        let born = place.born.map(|born| born.as_millisecond());
        let is_same_repository = by_origin == Some(id)
            || match (was_born, born) {
                (Some(was_born), Some(born)) if was_born == born => true,
                // Made anew. With no origin then or now, it may well be a restored copy.
                (Some(_), Some(_)) => place.origin.is_none() && !self.has_origin(id)?,
                _ => place.origin.is_none() || !self.has_origin(id)?,
            };
        let knows_checkout = place.checkout == place.root
            || alias("root", &key(&place.checkout))?.is_some_and(|found| found.0 == id);
        let root_is_current = knows_checkout && (born.is_none() || born == was_born);
        Ok(Known { by_origin, by_root: is_same_repository.then_some(id), root_is_current })
    }

    /// Records the aliases of `place`. Call it inside a transaction.
    fn enrol(&self, place: &Place) -> Result<i64> {
        let root = key(&place.root);
        let Known { by_origin, by_root, .. } = self.known(place)?;
        let id = match by_origin.or(by_root) {
            Some(id) => id,
            None => self.create_project(&root)?,
        };
        // A repository that gains a known remote brings its memory along.
        if let Some(local) = by_root.filter(|&local| local != id)
            && !self.has_origin(local)?
        {
            self.merge_projects(local, id)?;
        }
        let born = place.born.map(|born| born.as_millisecond());
        if let Some(origin) = &place.origin {
            // The old origin may be a template, whose next clone is another project.
            self.memory.run(
                "DELETE FROM aliases WHERE kind = 'origin' AND project = ?1 AND ?2 AND NOT EXISTS (
                     SELECT 1 FROM aliases WHERE kind = 'root' AND project = ?1 AND born != ?3)",
                (id, by_origin.is_none(), born),
            )?;
            self.set_alias("origin", origin, id, None)?;
            self.memory.run(
                "UPDATE projects SET name = ?1 WHERE id = ?2 AND NOT EXISTS (
                     SELECT 1 FROM aliases WHERE project = ?2 AND kind IN ('name', 'origin') AND key = lower(name))",
                (origin, id),
            )?;
        }
        // A worktree counts as a root too, so that its sessions can be placed when it is gone.
        for root in [root, key(&place.checkout)] {
            self.set_alias("root", &root, id, born)?;
        }
        self.claim_names(place, id)?;
        Ok(id)
    }

    pub(super) fn merge_projects(&self, from: i64, into: i64) -> Result<()> {
        for table in ["spaces", "aliases", "pauses"] {
            self.memory
                .run(&format!("UPDATE {table} SET project = ? WHERE project = ?"), [into, from])?;
        }
        self.memory.run("DELETE FROM projects WHERE id = ?", [from]).map(drop)
    }

    fn has_origin(&self, project: i64) -> Result<bool> {
        Ok(self.memory.count(
            "SELECT count(*) FROM aliases WHERE kind = 'origin' AND project = ?",
            [project],
        )? > 0)
    }

    pub(super) fn set_alias(
        &self,
        kind: &str,
        key: &str,
        project: i64,
        born: Option<i64>,
    ) -> Result<()> {
        self.memory
            .run(
                "INSERT OR REPLACE INTO aliases (kind, key, project, born) VALUES (?, ?, ?, ?)",
                (kind, key, project, born),
            )
            .map(drop)
    }
}

fn key(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
