//! The projects that other tools' names stand for.
//!
//! A name that fits no project waits in one of its own, which has no folder.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::{Place, Project};
use crate::id::sha256_hex;
use crate::text::clip;
use crate::{Scope, Store, redact};

const GLOBAL_SPACE: i64 = 1;
/// Stands for no project.
const EVERYWHERE: i64 = 0;
/// Headroom ends a name with so many digits of a hash of the path.
const HASH_DIGITS: usize = 16;

impl Project {
    /// Where what belongs to no project goes: all its scopes are the global one.
    pub fn everywhere() -> Self {
        let spaces = [Scope::Project, Scope::Personal, Scope::Global].map(|it| (GLOBAL_SPACE, it));
        let (name, place) = ("global".into(), Place::default());
        Self { name, place, id: EVERYWHERE, spaces: spaces.into(), pauses: Vec::new() }
    }

    pub(crate) fn is_everywhere(&self) -> bool {
        self.id == EVERYWHERE
    }

    /// A list for SQL, of the spaces that its sessions are in.
    pub(crate) fn own_spaces(&self) -> String {
        let own = self.spaces.iter().filter(|space| space.1 == Scope::Personal);
        own.map(|space| space.0.to_string()).collect::<Vec<_>>().join(", ")
    }

    /// A condition for SQL: what was forgotten in the row's space must stay out of this project.
    /// Every project sees what is global.
    pub(crate) fn heeds(&self) -> String {
        if self.id == EVERYWHERE { "1".into() } else { self.holds() }
    }
}

impl Store {
    /// The project that `name` was mapped to, or else the only one that it fits, or else the one
    /// that it waits in.
    pub fn project_called(&self, name: &str) -> Result<Option<Project>> {
        let sql = "SELECT project FROM aliases WHERE kind = 'import' AND key = ?";
        let id = match (self.memory.value(sql, [key(name)])?, self.waiting_in(name)?) {
            (Some(mapped), None) => Some(mapped),
            (_, waiting) => self.only_fit(name)?.or(waiting),
        };
        id.map(|id| self.placeless(id)).transpose()
    }

    /// Where what another tool calls `name` goes. If it has waited for that project, it joins it.
    pub fn project_for(&self, name: &str) -> Result<Project> {
        let id = match (self.project_called(name)?, self.waiting_in(name)?) {
            (Some(project), Some(waiting)) if waiting != project.id => {
                self.map_name(name, &project).map(|()| project.id)?
            }
            (Some(project), _) => return Ok(project),
            (None, _) => self.write(|| {
                let id = self.create_project(&clip(&redact(name), 200))?;
                self.set_alias("import", &key(name), id, None).map(|()| id)
            })?,
        };
        self.placeless(id)
    }

    /// From now on `name` means `project`, which also takes over what has waited under that name.
    pub fn map_name(&self, name: &str, project: &Project) -> Result<()> {
        self.write(|| {
            let waiting = self.waiting_in(name)?;
            if let Some(id) = waiting.filter(|&id| id != project.id && project.id != EVERYWHERE) {
                self.merge_projects(id, project.id)?;
            }
            self.set_alias("import", &key(name), project.id, None)
        })
    }

    /// With the spaces that it has gained since it was loaded.
    pub fn refreshed(&self, project: &Project) -> Result<Project> {
        match project.id {
            EVERYWHERE => Ok(project.clone()),
            id => self.load_project(id, &project.place),
        }
    }

    pub fn is_waiting(&self, name: &str) -> Result<bool> {
        Ok(self.waiting_in(name)?.is_some())
    }

    /// The names that wait, and may well mean the project at `place`.
    pub fn names_like(&self, place: &Place) -> Result<Vec<String>> {
        let last = |name: &str| key(short_name(name)).rsplit('/').next().map(String::from);
        let own = [Some(place.root.to_string_lossy().into_owned()), place.origin.clone()];
        let is_alike = |name: &String| own.iter().flatten().any(|own| last(own) == last(name));
        Ok(self.waiting()?.into_iter().map(|(name, _)| name).filter(is_alike).collect())
    }

    /// Gives a project that is first seen at `place` what has waited for it. A bare name could be
    /// any folder's, so that is left to the person. Call it inside a transaction.
    pub(super) fn claim_names(&self, place: &Place, project: i64) -> Result<()> {
        for (name, id) in self.waiting()? {
            let is_remote = place.origin.as_ref().is_some_and(|origin| is_remote(&name, origin));
            if id != project && (is_remote || is_folder(&name, &place.root)) {
                self.merge_projects(id, project)?;
            }
        }
        Ok(())
    }

    /// By its remote or its path if `name` tells one, or else by the end of those.
    fn only_fit(&self, name: &str) -> Result<Option<i64>> {
        let sql = "SELECT kind = 'origin', key, project FROM aliases WHERE kind != 'import'";
        let aliases: Vec<(bool, String, i64)> = self.memory.rows(sql, (), |row| row.try_into())?;
        let fitting = |fits: &dyn Fn(bool, &str) -> bool| {
            let found = aliases.iter().filter(|(is_origin, alias, _)| fits(*is_origin, alias));
            found.map(|alias| alias.2).collect::<BTreeSet<_>>()
        };
        let (whole, short) = (key(name), key(short_name(name)));
        let mut found = fitting(&|is_origin, alias| match is_origin {
            true => is_remote(&whole, alias),
            false => is_folder(&whole, Path::new(alias)),
        });
        if found.is_empty() {
            found = fitting(&|_, alias| ends_with(alias, &whole) || ends_with(alias, &short));
        }
        Ok(found.pop_first().filter(|_| found.is_empty()))
    }

    fn waiting_in(&self, name: &str) -> Result<Option<i64>> {
        let name = key(name);
        Ok(self.waiting()?.into_iter().find(|waiting| waiting.0 == name).map(|waiting| waiting.1))
    }

    /// Each name with its project.
    fn waiting(&self) -> Result<Vec<(String, i64)>> {
        let sql = "SELECT key, project FROM aliases WHERE kind = 'import' AND project != 0
                   AND project NOT IN (SELECT project FROM aliases WHERE kind != 'import')";
        self.memory.rows(sql, (), |row| row.try_into())
    }

    pub(super) fn placeless(&self, id: i64) -> Result<Project> {
        if id == EVERYWHERE {
            Ok(Project::everywhere())
        } else {
            self.load_project(id, &Place::default())
        }
    }
}

/// The folder's own name, out of Memorix's `local/NAME` or Headroom's `NAME-HASH`.
pub fn short_name(name: &str) -> &str {
    name.strip_prefix("local/").or(hashed(name).map(|(name, _)| name)).unwrap_or(name)
}

/// Claude Code's name for a folder.
pub fn slug(folder: &Path) -> String {
    let units = folder.to_string_lossy().encode_utf16().collect::<Vec<_>>();
    let kept = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    units.into_iter().map(|unit| kept(unit).map_or('-', char::from)).collect()
}

fn hashed(name: &str) -> Option<(&str, &str)> {
    let is_hash =
        |end: &str| end.len() == HASH_DIGITS && end.bytes().all(|it| it.is_ascii_hexdigit());
    name.rsplit_once('-').filter(|(_, end)| is_hash(end))
}

/// `owner/repo`, or that with its host.
fn is_remote(name: &str, origin: &str) -> bool {
    name.contains('/') && ends_with(origin, name)
}

/// Its path, or a slug or a hash of that.
fn is_folder(name: &str, folder: &Path) -> bool {
    let path = folder.to_string_lossy();
    name == key(&path)
        || name == key(&slug(folder))
        || hashed(name).is_some_and(|(_, hash)| sha256_hex(path.as_bytes()).starts_with(hash))
}

fn ends_with(alias: &str, name: &str) -> bool {
    key(alias).strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

pub(super) fn key(name: &str) -> String {
    redact(name).trim().replace('\\', "/").trim_end_matches('/').to_lowercase()
}
