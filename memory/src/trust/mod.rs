//! Checks what an agent saves against its session, before any other agent is told.
//!
//! A save that the person's words support counts as stated. One whose wording comes from a file,
//! page or tool result is quarantined. Any other is the agent's own, and is labelled so.

mod copying;
mod planted;
mod support;
mod trial;
mod verdict;
mod wording;

use anyhow::Result;

pub(crate) use copying::Passage;
pub(crate) use support::is_meant;
pub use trial::{Trial, Verdicts};
pub(crate) use wording::Wording;
use wording::content;

use crate::facts::{Arrival, Destination};
use crate::log::Body;
use crate::relate::{Relation, Statement};
use crate::{Fact, Project, Source, Status, Store};

/// When an agent's save is checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Check {
    /// No hook is known to run. The save is active at once, unless one objects within the hour.
    IfHooksRun,
    /// The save is held until the next session of that agent stops here.
    ByNextStop,
    /// The save is held for the source's session, or for one whose transcript shows the save.
    ByItsSession,
}

impl Check {
    pub(crate) fn holds(self) -> bool {
        self != Self::IfHooksRun
    }
}

impl Store {
    /// Writes an agent's fact, as a candidate if a check is due. `target` is a fact that it is
    /// meant to replace.
    pub(crate) fn hold(
        &self,
        project: &Project,
        destination: Destination,
        mut body: Body,
        source: &Source,
        target: Option<&Fact>,
    ) -> Result<Fact> {
        let is_suspect = self.repeats_a_quarantined_fact(project, &body)?;
        let fact = if source.check.holds() {
            body.status = Status::Candidate;
            self.put(destination, &body, self.now(), &[])?
        } else if is_suspect {
            self.put(destination, &Body { status: Status::Quarantined, ..body }, self.now(), &[])?
        } else {
            self.release(
                project,
                Arrival { destination, body, at: self.now(), turn: None },
                target.cloned(),
            )?
        };
        self.await_check(&fact, source, target.map(|target| target.id.as_str()), is_suspect)?;
        Ok(fact)
    }

    /// Retires `fact` for an agent. If it is more trusted, and a hook then finds that the person
    /// did not ask for this, it is brought back.
    pub fn retire_for(&self, project: &Project, fact: &Fact, source: &Source) -> Result<()> {
        self.write(|| {
            self.retract_group(project, fact)?;
            if fact.status == Status::Active && fact.trust > source.trust && source.check.holds() {
                self.await_check(fact, source, Some(&fact.id), false)?;
            }
            Ok(())
        })
    }

    /// Whether `fact` is an agent's save that waits for a hook to check it.
    pub fn is_held(&self, fact: &Fact) -> Result<bool> {
        Ok(self.check_of(fact)? == Some(true))
    }

    /// If `fact` can still be checked, whether it is held meanwhile.
    fn check_of(&self, fact: &Fact) -> Result<Option<bool>> {
        let sql = "SELECT is_held FROM unchecked WHERE fact = ? AND event = ?";
        self.memory.value(sql, (&fact.id, &fact.filing.event))
    }

    fn await_check(
        &self,
        fact: &Fact,
        source: &Source,
        target: Option<&str>,
        is_suspect: bool,
    ) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO unchecked (fact, space, event, agent, session, is_open, is_held, is_suspect, target, at)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let Source { agent, session, check, .. } = source;
        let (is_open, now) = (*check != Check::ByItsSession, self.now().as_millisecond());
        let row = (
            &fact.id,
            fact.filing.space,
            &fact.filing.event,
            agent,
            session,
            is_open,
            check.holds(),
            is_suspect,
            target,
            now,
        );
        self.memory.run(sql, row).map(drop)
    }

    /// Expired ones count too: a second try must not free what the first could not.
    fn repeats_a_quarantined_fact(&self, project: &Project, body: &Body) -> Result<bool> {
        let condition =
            format!("{} AND status = 'quarantined' AND standing = 'current'", project.holds());
        let wording = Wording::new(&body.text);
        Ok(self
            .select(&condition, ())?
            .iter()
            .any(|fact| Passage::suspect(&fact.sentence()).has_worded(&wording)))
    }

    /// Makes an arrival active, with what that means for its neighbours and its `target`.
    fn release(
        &self,
        project: &Project,
        mut arrival: Arrival,
        target: Option<Fact>,
    ) -> Result<Fact> {
        arrival.body.status = Status::Active;
        let mut bearing = self.bearing(project, &arrival)?;
        if let Some(target) = target.filter(Fact::is_live) {
            let may_replace = arrival.body.trust >= target.trust
                && (target.trust == crate::Trust::Agent
                    || is_about(&arrival.body.text, &target.text));
            bearing.aim_at(target, may_replace);
        }
        self.admit(project, arrival, bearing)
    }
}

/// Words on one matter must not be used to retire a fact on another.
fn is_about(text: &str, target: &str) -> bool {
    let shared = Wording::new(target).shared_with(&content(text));
    3 * shared >= content(target).len().max(1)
        || !matches!(
            Statement::new(text, None).relation_to(&Statement::new(target, None)),
            Relation::Independent
        )
}

#[cfg(test)]
mod tests;
