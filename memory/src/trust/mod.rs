//! Checks what an agent saves against its session, before any other agent is told.
//!
//! A save that the person's words support counts as stated. One whose wording comes from a file,
//! page or tool result is quarantined. Any other is the agent's own, and is labelled so.

mod trial;
mod verdict;
mod wording;

use anyhow::Result;

pub use trial::Trial;

use crate::facts::{Arrival, Home};
use crate::log::Body;
use crate::{Fact, Project, Source, Status, Store};

/// What a hook will do about an agent's save.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Check {
    /// The client has no hooks, so the save is active at once.
    Never,
    /// The client can have hooks, though none is known to run. The save is active unless one objects.
    IfHooksRun,
    /// The save is held until the next session of that agent stops here.
    ByNextStop,
    /// The save is held for the source's session, or for one whose transcript shows the save.
    ByItsSession,
}

impl Store {
    /// Writes an agent's fact, as a candidate if a check is due. `target` is a fact that it is
    /// meant to replace.
    pub(crate) fn hold(
        &self,
        project: &Project,
        home: Home,
        mut body: Body,
        source: &Source,
        target: Option<&Fact>,
    ) -> Result<Fact> {
        let fact = if matches!(source.check, Check::ByNextStop | Check::ByItsSession) {
            body.status = Status::Candidate;
            body.conflicts.extend(target.map(|target| target.id.clone()));
            self.put(home, &body, self.now(), &[])?
        } else {
            self.release(
                project,
                Arrival { home, body, at: self.now(), turn: None },
                target.cloned(),
            )?
        };
        if source.check != Check::Never {
            self.memory.run(
                "INSERT OR REPLACE INTO unchecked (fact, space, event, agent, session, is_open, target) VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    &fact.id,
                    fact.filing.space,
                    &fact.filing.event,
                    &source.agent,
                    &source.session,
                    source.check != Check::ByItsSession,
                    target.map(|target| &target.id),
                ),
            )?;
        }
        Ok(fact)
    }

    /// Whether `fact` is an agent's save that no hook has checked yet.
    pub fn is_unchecked(&self, fact: &Fact) -> Result<bool> {
        let sql = "SELECT 1 FROM unchecked WHERE fact = ? AND event = ?";
        Ok(self.memory.count(sql, (&fact.id, &fact.filing.event))? > 0)
    }

    fn release(
        &self,
        project: &Project,
        mut arrival: Arrival,
        target: Option<Fact>,
    ) -> Result<Fact> {
        arrival.body.status = Status::Active;
        let mut bearing = self.bearing(project, &arrival)?;
        if let Some(target) = target.filter(Fact::is_live) {
            bearing.aim_at(target, arrival.body.trust);
        }
        self.admit(project, arrival, bearing)
    }
}
