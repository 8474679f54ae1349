//! Decides what a sighting means for the facts that are already known.

use std::ops::Range;

use anyhow::Result;
use jiff::Timestamp;

use super::prepare::Sighting;
use crate::facts::{Arrival, Destination};
use crate::log::{Body, Standing};
use crate::text::gist;
use crate::{Check, Fact, Project, Scope, Session, Source, Status, Store, Trust};

impl Store {
    /// Records a sighting in the turn `(seq, at)`. Returns the fact if it is new, or newly active.
    /// An agent's own finding is held for a check, like its saves.
    pub(crate) fn learn(
        &self,
        project: &Project,
        session: Session,
        (turn, at): (i64, Timestamp),
        Sighting { draft, range, trust }: &Sighting,
    ) -> Result<Option<Fact>> {
        let gist = gist(&draft.text);
        if *trust < Trust::Stated && self.forgotten_at(project, &draft.text)?.is_some() {
            return Ok(None);
        }
        let body = Body {
            why: draft.why.clone(),
            status: draft.status,
            quote: Some(draft.quote.clone()),
            agent: Some(session.agent.into()),
            session: Some(session.id.into()),
            ..Body::new(&draft.text, draft.kind, *trust, &project.place)
        };
        let said = Arrival {
            destination: Destination::New(project.space(draft.scope)),
            body,
            at,
            turn: Some(turn),
        };
        let mut known = self.with_gist(project, gist)?;
        known.retain(|known| draft.scope != Scope::Global || known.scope == Scope::Global);
        let (fact, is_news) = match known.into_iter().next() {
            Some(known)
                if known.filing.standing == Standing::Current
                    || self.is_old_news(&known, &said)? =>
            {
                self.repeat(project, known, said)?
            }
            _ => {
                let mut bearing = self.bearing(project, &said)?;
                match bearing.same.take() {
                    Some(same) => self.repeat(project, same, said)?,
                    None if *trust == Trust::Agent && draft.status == Status::Active => {
                        let source = Source::agent(
                            session.agent.into(),
                            Some(session.id.into()),
                            Check::ByItsSession,
                        );
                        (self.hold(project, said.destination, said.body, &source, None)?, true)
                    }
                    None => (self.admit(project, said, bearing)?, true),
                }
            }
        };
        self.note_sighting(&fact, turn, range)?;
        Ok((is_news && fact.is_live()).then_some(fact))
    }

    /// Records that `fact` was said in `range` of `turn`.
    pub(crate) fn note_sighting(&self, fact: &Fact, turn: i64, range: &Range<usize>) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO sightings (fact, turn, start, end) VALUES (?, ?, ?, ?)";
        self.memory.run(sql, (&fact.id, turn, range.start as i64, range.end as i64))?;
        Ok(())
    }

    /// For a fact that is erased without its turns being scrubbed.
    pub(crate) fn drop_sightings(&self, fact: &str) -> Result<()> {
        self.memory.run("DELETE FROM sightings WHERE fact = ?", [fact]).map(drop)
    }

    /// A retirement is undone only by the person, and only by later words.
    fn is_old_news(&self, known: &Fact, said: &Arrival) -> Result<bool> {
        let is_retired = known.status == Status::Retired && !known.is_expired();
        Ok(is_retired && (said.body.trust < Trust::Stated || said.at <= self.changed_at(known)?))
    }

    /// A repeat adds no row. It strengthens the fact, and settles a candidate if it comes from a
    /// second session. Also says whether that made the fact active.
    fn repeat(&self, project: &Project, known: Fact, said: Arrival) -> Result<(Fact, bool)> {
        let old = known.body();
        if self.is_old_news(&known, &said)?
            || said.body.trust < known.trust
            || said.body.trust == Trust::Agent
        {
            return Ok((known, false));
        }
        let is_second_sighting = match said.body.trust {
            Trust::Observed => true,
            // A chat may be about anything, so only the person settles what is drawn from one.
            Trust::Imported => false,
            trust => trust == known.trust && known.session != said.body.session,
        };
        // An agent that saved these words too took them to be lasting.
        let is_settled = known.status == Status::Active
            || known.trust == Trust::Agent
            || (old.status == Status::Candidate && is_second_sighting);
        let status = if is_settled { Status::Active } else { said.body.status };
        let why = if said.at >= known.updated_at {
            said.body.why.clone().or(old.why.clone())
        } else {
            old.why.clone()
        };
        let at = said.at.max(known.updated_at);

        let fact = if status == known.status && why == old.why && said.body.trust == known.trust {
            known.clone()
        } else {
            // The person's wording takes the place of an agent's.
            let base = if said.body.trust > known.trust {
                Body { pinned: old.pinned, ..said.body }
            } else {
                old
            };
            let arrival = Arrival {
                destination: Destination::Known(&known),
                body: Body { status, why, ..base },
                at,
                turn: said.turn,
            };
            let bearing = self.bearing(project, &arrival)?;
            self.admit(project, arrival, bearing)?
        };
        if is_second_sighting {
            self.confirm(&fact, said.at)?;
        }
        let is_news = fact.status == Status::Active && known.status != Status::Active;
        Ok((fact, is_news))
    }
}
