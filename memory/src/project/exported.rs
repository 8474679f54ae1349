//! Projects on their way from one store to another.

use anyhow::Result;

use super::{Place, Project};
use crate::export::line::{ExportedProject, Pause};
use crate::store::timestamp;
use crate::text::clip;
use crate::{Store, redact};

impl Store {
    /// Those that have anything in a space that `holds`.
    pub(crate) fn exported_projects(&self, holds: &str) -> Result<Vec<ExportedProject>> {
        let sql = format!(
            "SELECT id, name FROM projects WHERE id IN (
                 SELECT project FROM (SELECT id AS space, project FROM spaces) WHERE {holds} AND (
                     space IN (SELECT space FROM events UNION SELECT space FROM sessions
                               UNION SELECT space FROM files UNION SELECT space FROM forgotten)
                     OR project IN (SELECT project FROM pauses))
             ) ORDER BY id"
        );
        let projects: Vec<(u32, String)> = self.memory.rows(&sql, (), |row| row.try_into())?;
        projects.into_iter().map(|(id, name)| self.exported_project(id, name)).collect()
    }

    fn exported_project(&self, project: u32, name: String) -> Result<ExportedProject> {
        let texts = |sql: &str| self.memory.rows(sql, [project], |row| row.get::<_, String>(0));
        let aliases = |kinds| {
            texts(&format!(
                "SELECT DISTINCT key FROM aliases WHERE project = ? AND kind IN ({kinds})
                 ORDER BY length(key), key"
            ))
        };
        let ends = |order| {
            format!(
                "SELECT * FROM (SELECT fact FROM events WHERE +space IN (
                     SELECT id FROM spaces WHERE project = ?1) ORDER BY seq {order} LIMIT 5)"
            )
        };
        let sql = "SELECT since, until FROM pauses WHERE project = ? ORDER BY since";
        let pauses = self.memory.rows(sql, [project], |row| {
            let (since, until): (_, Option<i64>) = row.try_into()?;
            Ok(Pause { since: timestamp(since), until: until.map(timestamp) })
        })?;
        Ok(ExportedProject {
            project,
            name,
            origins: aliases("'origin'")?,
            names: aliases("'name'")?,
            folders: aliases("'root', 'link'")?.into_iter().map(Into::into).collect(),
            facts: texts(&format!("{} UNION {}", ends("ASC"), ends("DESC")))?,
            pauses,
        })
    }

    /// The project here that has its remote, its name or its facts. One that only keeps it until a
    /// folder is found does not count.
    pub fn recognise(&self, exported: &ExportedProject) -> Result<Option<Project>> {
        let by_origin = "SELECT project FROM aliases WHERE kind = 'origin' AND key = ?";
        let by_name = "SELECT project FROM aliases WHERE kind = 'name' AND key = ?";
        let by_fact = "SELECT project FROM events JOIN spaces ON spaces.id = space WHERE fact = ?
                       AND project IN (SELECT project FROM aliases WHERE kind != 'import')";
        let ExportedProject { origins, names, facts, .. } = exported;
        for (sql, keys) in [(by_origin, origins), (by_name, names), (by_fact, facts)] {
            for key in keys {
                if let Some(id) = self.memory.value(sql, [key])? {
                    return self.load_project(id, &Place::default()).map(Some);
                }
            }
        }
        Ok(None)
    }

    /// The project that an earlier import made, or was told to use, for `name`.
    pub fn keeper_of(&self, name: &str) -> Result<Option<Project>> {
        let sql = "SELECT project FROM aliases WHERE kind = 'import' AND key = ?";
        self.memory
            .value(sql, [super::foreign::key(name)])?
            .map(|id| self.placeless(id))
            .transpose()
    }

    pub fn has_no_folder(&self, project: &Project) -> Result<bool> {
        let sql = "SELECT count(*) FROM aliases WHERE project = ? AND kind IN ('root', 'link')";
        Ok(!project.is_everywhere() && self.memory.count(sql, [project.id])? == 0)
    }

    /// `project`, with what an earlier restore kept of `exported` where no folder leads to it.
    pub fn gather(&self, exported: &ExportedProject, project: &Project) -> Result<Project> {
        if project.is_everywhere() {
            return Ok(project.clone());
        }
        self.write(|| {
            let known = [self.recognise(exported)?, self.keeper_of(&exported.name)?];
            for earlier in known.iter().flatten().filter(|it| !it.is_same_as(project)) {
                if self.has_no_folder(earlier)? {
                    self.merge_projects(earlier.id, project.id)?;
                }
            }
            Ok(())
        })?;
        self.load_project(project.id, &project.place)
    }

    /// A new project, which a checkout of the same remote will find.
    pub fn project_awaiting(&self, exported: &ExportedProject) -> Result<Project> {
        let clean = |text: &str| clip(&redact(text), 1000);
        let id = self.write(|| {
            let id = self.create_project(&clean(&exported.name))?;
            for (kind, keys) in [("origin", &exported.origins), ("name", &exported.names)] {
                keys.iter().try_for_each(|key| self.set_alias(kind, &clean(key), id, None))?;
            }
            Ok(id)
        })?;
        self.load_project(id, &Place::default())
    }

    /// Says whether that paused `project`. Call it inside a transaction.
    pub(crate) fn add_pauses(&self, project: &Project, pauses: &[Pause]) -> Result<bool> {
        let mut is_paused = false;
        for Pause { since, until } in pauses.iter().filter(|_| !project.is_everywhere()) {
            let row = (project.id, since.as_millisecond(), until.map(|at| at.as_millisecond()));
            let end =
                "UPDATE pauses SET until = ifnull(until, ?3) WHERE project = ?1 AND since = ?2";
            if self.memory.run(end, row)? == 0 {
                self.memory
                    .run("INSERT INTO pauses (project, since, until) VALUES (?, ?, ?)", row)?;
                is_paused |= until.is_none();
            }
        }
        Ok(is_paused)
    }
}
