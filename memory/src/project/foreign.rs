//! The projects that other tools' names stand for.

use anyhow::Result;

use super::{Place, Project};
use crate::text::clip;
use crate::{Scope, Store, redact};

const GLOBAL_SPACE: i64 = 1;
/// Stands for no project.
const EVERYWHERE: i64 = 0;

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
    /// The project that `name` was mapped to, or else the only one whose name, remote or folder ends
    /// with it.
    pub fn project_called(&self, name: &str) -> Result<Option<Project>> {
        let name = key(name);
        let sql = "SELECT kind, key, project FROM aliases";
        let aliases: Vec<(String, String, i64)> =
            self.memory.rows(sql, (), |row| row.try_into())?;
        let (mapped, own): (Vec<_>, Vec<_>) = aliases.into_iter().partition(|it| it.0 == "import");
        let is_named = |alias: &str| {
            format!("/{}", key(alias)).ends_with(&format!("/{name}")) || key(alias) == name
        };
        let mut found: Vec<_> = own.iter().filter(|it| is_named(&it.1)).map(|it| it.2).collect();
        found.sort_unstable();
        found.dedup();
        let id = mapped.iter().find(|it| it.1 == name).map(|it| it.2);
        id.or(found.first().copied().filter(|_| found.len() == 1))
            .map(|id| self.placeless(id))
            .transpose()
    }

    /// A project that no folder has yet, for what another tool calls `name`.
    pub fn project_for(&self, name: &str) -> Result<Project> {
        let id = self.write(|| {
            let id = self.create_project(&clip(&redact(name), 200))?;
            self.set_alias("import", &key(name), id, None).map(|()| id)
        })?;
        self.placeless(id)
    }

    /// From now on `name` means `project`, which also takes over what was kept under that name alone.
    pub fn map_name(&self, name: &str, project: &Project) -> Result<()> {
        self.write(|| {
            let sql = "SELECT project FROM aliases AS own WHERE kind = 'import' AND key = ? AND project NOT IN (0, ?)
                       AND NOT EXISTS (SELECT 1 FROM aliases WHERE project = own.project AND kind != 'import')";
            let holder = self.memory.value(sql, (key(name), project.id))?;
            if let Some(holder) = holder.filter(|_| project.id != EVERYWHERE) {
                self.merge_projects(holder, project.id)?;
            }
            self.set_alias("import", &key(name), project.id, None)
        })
    }

    pub(super) fn placeless(&self, id: i64) -> Result<Project> {
        if id == EVERYWHERE {
            Ok(Project::everywhere())
        } else {
            self.load_project(id, &Place::default())
        }
    }
}

pub(super) fn key(name: &str) -> String {
    redact(name).trim().trim_end_matches('/').replace('\\', "/").to_lowercase()
}
