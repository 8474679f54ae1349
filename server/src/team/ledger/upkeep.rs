//! What a node asks of the ledger for its own sake.

use anyhow::Result;
use crosslore_memory::team::wire::Head;

use super::Ledger;

/// A project, and the end of its shared space.
pub struct Progress {
    pub project_id: String,
    pub project: String,
    pub head: Head,
}

impl Ledger {
    pub(crate) fn ping(&self) -> Result<()> {
        self.read(|sql| sql.run("SELECT version FROM formats", &[]))
    }

    /// Of each project that has events.
    pub(crate) fn progress(&self) -> Result<Vec<Progress>> {
        let query = "SELECT id, projects.name, seq, chain FROM projects
                     JOIN chains ON chains.name = 'events/' || id WHERE seq > 0";
        self.read(|sql| {
            sql.rows(query, &[], |row| {
                let (project_id, project) = (row.text()?, row.text()?);
                let head = Head { seq: row.integer()?, chain: row.text()? };
                Ok(Progress { project_id, project, head })
            })
        })
    }

    /// Makes up for a purge that failed, or that a crash kept from running.
    pub(crate) fn purge_if_soiled(&self) -> Result<()> {
        if self.0.is_soiled() { self.purge() } else { Ok(()) }
    }
}
