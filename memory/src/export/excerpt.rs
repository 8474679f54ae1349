//! What formats without versions get: the facts that hold now, and history as people see it.

use anyhow::Result;

use super::Extent;
use crate::facts::one_of_each_group;
use crate::{Fact, Place, Project, Store, Turn};

/// The active facts of one project, or the global ones.
#[non_exhaustive]
pub struct Chapter {
    pub project: Option<String>,
    /// Pinned ones first, and then the oldest, so that a file that is written again changes little.
    pub facts: Vec<Fact>,
    /// The ids of those that a newer fact may contradict.
    pub contested: Vec<String>,
}

impl Store {
    /// Without shared handoffs, which pass. Only this project's facts are checked for staleness.
    pub fn chapters(&self, extent: Extent) -> Result<Vec<Chapter>> {
        let mut projects = vec![extent.project.clone()];
        let sql = "SELECT id FROM projects WHERE id != ? AND ? ORDER BY name";
        for id in
            self.memory.rows(sql, (extent.project.id, extent.is_everywhere), |row| row.get(0))?
        {
            projects.push(self.load_project(id, &Place::default())?);
        }
        let mut chapters = Vec::new();
        for project in &projects {
            let own = format!("{} AND scope != 'global'", project.holds());
            chapters.push(self.chapter(project, Some(project.name.clone()), &own)?);
        }
        chapters.push(self.chapter(extent.project, None, "scope = 'global'")?);
        self.appraise(extent.project, chapters.iter_mut().flat_map(|it| &mut it.facts))?;
        Ok(chapters)
    }

    fn chapter(&self, within: &Project, project: Option<String>, spaces: &str) -> Result<Chapter> {
        let condition = format!(
            "{spaces} AND standing = 'current' AND status = 'active' AND {}
             AND body ->> 'expires' IS NULL ORDER BY scope = 'personal', created_at, seq",
            self.unexpired()
        );
        self.read(|| {
            let mut facts = one_of_each_group(self.select(&condition, ())?);
            facts.sort_by_key(|fact| !fact.pinned);
            let conflicts = self.conflicts(within)?.into_iter();
            let contested = conflicts.filter(|pair| pair.newer.status == pair.older.status);
            let contested = contested.map(|pair| pair.older.id).collect();
            Ok(Chapter { project: project.clone(), facts, contested })
        })
    }

    /// Visits each turn, oldest first, with the name of its project.
    pub fn each_turn(
        &self,
        extent: Extent,
        mut visit: impl FnMut(Turn, Option<String>) -> Result<()>,
    ) -> Result<()> {
        let sql = format!(
            "{} WHERE +session IN (SELECT id FROM sessions WHERE {}) ORDER BY seq",
            Turn::SELECT,
            extent.holds()
        );
        self.memory.each(&sql, (), |row| {
            let turn = Turn::from_row(row)?;
            let project = self.project_name(turn.space)?;
            visit(turn, project)
        })
    }
}
