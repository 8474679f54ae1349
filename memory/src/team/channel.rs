//! A channel ties one scope of a project to one of a server's chains.

use anyhow::Result;

use crate::{Place, Project, Store};

impl Store {
    /// Whether `membership` is of `project`, if this store knows it at all.
    pub fn is_member(&self, project: &Project, membership: &str) -> Result<Option<bool>> {
        Ok(self.joined(membership)?.map(|id| id == project.id))
    }

    /// The project that has `membership`, as seen from `place`.
    pub fn joined_project(&self, membership: &str, place: &Place) -> Result<Option<Project>> {
        self.joined(membership)?.map(|id| self.load_project(id, place)).transpose()
    }

    fn joined(&self, membership: &str) -> Result<Option<i64>> {
        let sql = "SELECT project FROM channels JOIN spaces ON spaces.id = space
                   WHERE membership = ?";
        self.memory.value(sql, [membership])
    }
}
