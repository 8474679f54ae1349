//! What becomes of a save once its session has been gone through.

use std::ops::Range;

use anyhow::Result;

use super::trial::Case;
use super::wording::Wording;
use crate::facts::{Arrival, Home};
use crate::log::Body;
use crate::{Fact, Project, Session, Status, Store, Trust};

/// How far back the person's words are looked for.
const MAX_PROMPTS: u32 = 200;

/// The person's words behind a save.
struct Support {
    turn: i64,
    prompt: String,
    range: Range<usize>,
}

impl Store {
    /// Returns the fact as it now is, unless nothing has changed for it.
    pub(super) fn judge(
        &self,
        project: &Project,
        (session, row): (Session, i64),
        case: &Case,
        is_copied: bool,
    ) -> Result<Option<Fact>> {
        let Ok(fact) = self.current(case.fact.filing.space, &case.fact.id) else { return Ok(None) };
        if fact.filing.event != case.fact.filing.event || !fact.is_live() {
            return Ok(None);
        }
        let target = case.target.as_ref().and_then(|id| self.current(fact.filing.space, id).ok());
        let body = Body { session: Some(session.id.into()), ..fact.body() };
        let arrival = |body| Arrival { home: Home::Known(&fact), body, at: self.now(), turn: None };
        Ok(Some(match self.support(row, &Wording::new(&fact.text))? {
            Some(support) => self.uphold(project, &fact, body, &support, target)?,
            None if is_copied => {
                self.revise(&fact, &Body { status: Status::Quarantined, ..body }, self.now())?
            }
            None if fact.status == Status::Active => return Ok(None),
            None => self.release(project, arrival(body), target)?,
        }))
    }

    fn support(&self, session: i64, wording: &Wording) -> Result<Option<Support>> {
        let sql = "SELECT seq, text FROM turns WHERE session = ? AND role IN ('prompt', 'answer') ORDER BY seq DESC LIMIT ?";
        let prompts: Vec<(i64, String)> =
            self.memory.rows(sql, (session, MAX_PROMPTS), |row| row.try_into())?;
        Ok(prompts.into_iter().find_map(|(turn, prompt)| {
            Some(Support { range: wording.support_in(&prompt)?, turn, prompt })
        }))
    }

    /// Makes `fact` stated, and one with what the extractor found in the same words.
    fn uphold(
        &self,
        project: &Project,
        fact: &Fact,
        body: Body,
        support: &Support,
        target: Option<Fact>,
    ) -> Result<Fact> {
        let Support { turn, prompt, range } = support;
        let wording = Wording::new(&fact.text);
        let sql = "SELECT fact, start, end FROM sightings WHERE turn = ? AND start < ? AND end > ? AND fact != ?";
        let sighted: Vec<(String, u32, u32)> = self.memory.rows(
            sql,
            (turn, range.end as i64, range.start as i64, &fact.id),
            |row| row.try_into(),
        )?;
        let mut twins = Vec::new();
        for (id, ..) in &sighted {
            let condition = format!("fact = ? AND +{} AND standing = 'current'", project.holds());
            twins.extend(
                self.select(&condition, [id])?
                    .into_iter()
                    .filter(|twin| twin.is_live() && wording.covers(&twin.text)),
            );
        }
        // A reason that the person did not give would borrow their trust.
        let why = body.why.clone().filter(|why| Wording::new(why).is_mostly_in(prompt));

        let mut body = Body { trust: Trust::Stated, why, ..body };
        let (home, spare) = match twins.split_first() {
            // The person's own wording and id stay, and the agent's copy goes into its history.
            Some((twin, []))
                if twin.status == Status::Active || wording.is_mostly_in(&twin.sentence()) =>
            {
                body = Body { why: twin.why.clone().or(body.why), ..twin.body() };
                (twin, vec![fact.clone()])
            }
            _ => {
                // A quote that held a neighbour would keep its words after it is forgotten.
                body.quote = (sighted.len() == twins.len()).then(|| prompt[range.clone()].into());
                let sighting = (&fact.id, turn, range.start as i64, range.end as i64);
                self.memory.run(
                    "INSERT OR IGNORE INTO sightings (fact, turn, start, end) VALUES (?, ?, ?, ?)",
                    sighting,
                )?;
                (fact, twins.clone())
            }
        };
        body.status = Status::Active;
        let arrival = Arrival { home: Home::Known(home), body, at: self.now(), turn: Some(*turn) };
        let mut bearing = self.bearing(project, &arrival)?;
        for loser in spare.into_iter().chain(target.filter(Fact::is_live)) {
            bearing.aim_at(loser, Trust::Stated);
        }
        self.admit(project, arrival, bearing)
    }
}
