//! Decides what a sighting means for the facts that are already known.

use anyhow::Result;
use jiff::Timestamp;

use super::prepare::Sighting;
use crate::extract::paths_in;
use crate::log::{Body, Standing};
use crate::text::gist;
use crate::{Fact, Project, Scope, Session, Status, Store};

impl Store {
    /// Records a sighting in the turn `(seq, at)`. Returns the fact if it is new, or newly active.
    pub(super) fn learn(
        &self,
        project: &Project,
        session: Session,
        (turn, at): (i64, Timestamp),
        Sighting { draft, range, trust }: &Sighting,
    ) -> Result<Option<Fact>> {
        let said = Body {
            text: draft.text.clone(),
            why: draft.why.clone(),
            kind: draft.kind,
            status: draft.status,
            trust: *trust,
            pinned: false,
            quote: Some(draft.quote.clone()),
            paths: paths_in(&draft.text),
            agent: Some(session.agent.into()),
            session: Some(session.id.into()),
        };
        let mut known = self.with_gist(project, gist(&draft.text))?.into_iter();
        let (fact, is_news) = match known
            .find(|known| draft.scope != Scope::Global || known.scope == Scope::Global)
        {
            // Old words never undo a later edit or retirement.
            Some(known) if known.status == Status::Retired && at <= self.changed_at(&known)? => {
                (known, false)
            }
            Some(known) if known.filing.standing == Standing::Current => {
                let fact = self.repeat(&known, said, at)?;
                let is_news = fact.status == Status::Active && known.status != Status::Active;
                (fact, is_news)
            }
            _ => (self.create(project.space(draft.scope), &said, at)?, true),
        };
        let sighting = (&fact.id, turn, range.start as i64, range.end as i64);
        self.memory.run(
            "INSERT OR IGNORE INTO sightings (fact, turn, start, end) VALUES (?, ?, ?, ?)",
            sighting,
        )?;
        Ok(is_news.then_some(fact))
    }

    /// A repeat adds no row. It strengthens the fact, and from a second session settles a candidate.
    fn repeat(&self, known: &Fact, said: Body, at: Timestamp) -> Result<Fact> {
        let is_other_session = known.session != said.session;
        let status = match known.status {
            Status::Active => Status::Active,
            Status::Candidate if is_other_session => Status::Active,
            _ => said.status,
        };
        let why = if at >= known.updated_at {
            said.why.clone().or(known.why.clone())
        } else {
            known.why.clone()
        };
        if status != known.status || why != known.why || known.trust < said.trust {
            let body = Body { status, why, kind: known.kind, pinned: known.pinned, ..said };
            return self.revise(known, &body, at.max(known.updated_at));
        }
        if is_other_session {
            self.confirm(known, at)?;
        }
        Ok(known.clone())
    }
}
