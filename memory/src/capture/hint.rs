//! Decides when to ask the running agent whether a prompt holds a lasting fact.

use anyhow::Result;

use crate::log::Standing;
use crate::text::gist;
use crate::{Draft, Project, Session, Status, Store};

/// Each costs the agent some attention, and most candidates are no facts.
const MAX_HINTS_PER_SESSION: u32 = 3;

impl Store {
    /// Whether to ask about `candidates`. A yes uses up one of the session's hints.
    pub fn take_hint(
        &self,
        project: &Project,
        session: Session,
        candidates: &[Draft],
    ) -> Result<bool> {
        if project.is_paused() {
            return Ok(false);
        }
        self.write(|| {
            let mut is_open = false;
            for candidate in candidates {
                let known = self.with_gist(project, gist(&candidate.text))?;
                is_open |= !known.iter().any(|fact| {
                    fact.filing.standing == Standing::Current && fact.status == Status::Active
                });
            }
            let sql = "UPDATE sessions SET hints = hints + 1 WHERE id = ? AND hints < ?";
            Ok(is_open
                && self
                    .memory
                    .run(sql, (self.session_row(project, session)?, MAX_HINTS_PER_SESSION))?
                    > 0)
        })
    }
}
