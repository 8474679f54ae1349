//! Brings the store in line with the judge, for each prompt that capture left in `unjudged`.
//!
//! The judge only amends the extractor's first reading. A fact that anyone has acted on since is
//! out of its hands, and so is a wording that was retired or forgotten.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use super::Judge;
use crate::capture::{Sighting, sightings};
use crate::facts::{Arrival, Destination};
use crate::history::mark_blanks;
use crate::log::{self, Body, Standing};
use crate::store::timestamp;
use crate::text::gist;
use crate::{Draft, Fact, Place, Project, Reception, Session, Status, Store, Trust, extract};

/// So many share a transaction, which hooks wait for.
const PROMPTS_PER_BATCH: u32 = 16;

/// What came of one batch.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Rulings {
    /// How many prompts it took. None, once all are judged.
    pub prompts: usize,
    /// Facts that were added, or have a new status.
    pub changed: Vec<Fact>,
    /// Candidates that were taken back. Their words stay in history.
    pub dropped: Vec<Fact>,
}

struct Prompt {
    seq: i64,
    at: Timestamp,
    text: String,
    agent: String,
    session: String,
    project: i64,
    folder: String,
}

/// A prompt's drafts, by the extractor alone and with the judge.
struct Readings {
    first: Vec<Draft>,
    judged: Vec<Draft>,
}

impl Store {
    /// How many prompts wait for the judge, counting no further than `limit`.
    pub fn unjudged(&self, limit: u32) -> Result<usize> {
        self.memory.count("SELECT count(*) FROM (SELECT 1 FROM unjudged LIMIT ?)", [limit])
    }

    /// Judges the few prompts that have waited longest. Those of a paused project are passed over.
    pub fn judge_next(&self, judge: &Judge, place_of: impl Fn(&Path) -> Place) -> Result<Rulings> {
        // The encoder runs before the lock is taken.
        let mut cases = Vec::new();
        for prompt in self.next_prompts()? {
            let first = extract(&prompt.text, Reception::WorkedOn);
            let readings = Readings { first, judged: judge.extract(&prompt.text)? };
            let place =
                (readings.first != readings.judged).then(|| place_of(prompt.folder.as_ref()));
            cases.push((prompt, place.map(|place| (readings, place))));
        }
        self.write(|| {
            let mut rulings = Rulings { prompts: cases.len(), ..Rulings::default() };
            for (prompt, dissent) in &cases {
                let is_ours =
                    self.memory.run("DELETE FROM unjudged WHERE turn = ?", [prompt.seq])? > 0;
                let Some((readings, place)) = dissent.as_ref().filter(|_| is_ours) else {
                    continue;
                };
                let project = self.load_project(prompt.project, place)?;
                if !project.is_paused() && self.is_intact(prompt)? {
                    self.amend(&project, prompt, readings, &mut rulings)?;
                }
            }
            Ok(rulings)
        })
    }

    fn next_prompts(&self) -> Result<Vec<Prompt>> {
        let sql = "SELECT seq, at, text, agent, name, project, folder FROM unjudged
                   CROSS JOIN turns ON seq = turn JOIN sessions ON sessions.id = session
                   JOIN spaces ON spaces.id = space ORDER BY turn LIMIT ?";
        self.memory.rows(sql, [PROMPTS_PER_BATCH], |row| {
            let (seq, at, text, agent, session, project, folder) = row.try_into()?;
            Ok(Prompt { seq, at: timestamp(at), text, agent, session, project, folder })
        })
    }

    /// Whether nothing was forgotten from it, up to this moment. What is left could mislead.
    fn is_intact(&self, prompt: &Prompt) -> Result<bool> {
        let text =
            self.memory.value::<String>("SELECT text FROM turns WHERE seq = ?", [prompt.seq])?;
        Ok(text.is_some_and(|text| mark_blanks(&text) == text))
    }

    fn amend(
        &self,
        project: &Project,
        prompt: &Prompt,
        Readings { first, judged }: &Readings,
        rulings: &mut Rulings,
    ) -> Result<()> {
        for draft in first {
            let status = judged.iter().find(|it| it.text == draft.text).map(|it| it.status);
            let Some(fact) = self.untouched(project, prompt, draft)? else { continue };
            match status {
                _ if status == Some(draft.status) => {}
                Some(Status::Active) => rulings.changed.push(self.promote(project, &fact, prompt)?),
                _ if self.bears_on_another(project, &fact)? => {}
                Some(status) => {
                    let body = Body { status, ..fact.body() };
                    rulings.changed.push(self.revise(&fact, &body, fact.updated_at)?);
                }
                None => rulings.dropped.push(self.take_back(fact)?),
            }
        }

        let sql = "SELECT start, end FROM sightings WHERE turn = ?";
        let taken: Vec<Range<usize>> = self.memory.rows(sql, [prompt.seq], |row| {
            Ok(row.get::<_, u32>(0)? as usize..row.get::<_, u32>(1)? as usize)
        })?;
        let session = Session { agent: &prompt.agent, id: &prompt.session };
        for sighting in sightings(&prompt.text, judged.clone(), Trust::Stated) {
            let Sighting { draft, range, .. } = &sighting;
            let is_missed = first.iter().all(|it| it.text != draft.text)
                && taken.iter().all(|it| it.end <= range.start || range.end <= it.start);
            if is_missed && !self.was_put_away(project, &draft.text)? {
                let said_in = (prompt.seq, prompt.at);
                rulings.changed.extend(self.learn(project, session, said_in, &sighting)?);
            }
        }
        Ok(())
    }

    /// The fact that `draft` became, if it is still just that: said once, in `prompt`, and never
    /// changed, confirmed or saved again.
    fn untouched(&self, project: &Project, prompt: &Prompt, draft: &Draft) -> Result<Option<Fact>> {
        let Ok([fact]) = <[Fact; 1]>::try_from(self.with_gist(project, gist(&draft.text))?) else {
            return Ok(None);
        };
        let sql = "SELECT turn FROM sightings WHERE fact = ?";
        let turns: Vec<i64> = self.memory.rows(sql, [&fact.id], |row| row.get(0))?;
        let is_untouched = fact.status == draft.status
            && fact.trust == Trust::Stated
            && !fact.is_guarded()
            && turns == [prompt.seq]
            && log::entries_of(&self.memory, fact.filing.space, &fact.id)?.len() == 1
            && self.memory.count("SELECT count(*) FROM merges WHERE survivor = ?", [&fact.id])?
                == 0;
        Ok(is_untouched.then_some(fact))
    }

    fn promote(&self, project: &Project, fact: &Fact, prompt: &Prompt) -> Result<Fact> {
        let arrival = Arrival {
            destination: Destination::Known(fact),
            body: Body { status: Status::Active, ..fact.body() },
            at: fact.updated_at,
            turn: Some(prompt.seq),
        };
        let bearing = self.bearing(project, &arrival)?;
        self.admit(project, arrival, bearing)
    }

    /// Whether it replaced a fact, or was ever flagged against one. To lower it would undo a
    /// correction, or settle a conflict that is the person's to settle.
    fn bears_on_another(&self, project: &Project, fact: &Fact) -> Result<bool> {
        let sql = format!(
            "SELECT 1 FROM replaced WHERE by_fact = ?1
             UNION ALL SELECT 1 FROM versions WHERE {} AND instr(body ->> 'conflicts', ?1)",
            project.holds()
        );
        Ok(!fact.filing.body.conflicts.is_empty() || self.index.count(&sql, [&fact.id])? > 0)
    }

    /// Leaves the store as if the candidate had never been drafted. To retire it would say that it
    /// once held, and would bar an agent from saving it.
    fn take_back(&self, fact: Fact) -> Result<Fact> {
        self.append_erasure(&fact)?;
        self.drop_sightings(&fact.id)?;
        Ok(fact)
    }

    /// Whether these words were forgotten, retired, quarantined or edited away.
    fn was_put_away(&self, project: &Project, text: &str) -> Result<bool> {
        let stands = |fact: &Fact| {
            fact.filing.standing == Standing::Current && (fact.is_live() || fact.is_expired())
        };
        let known = self.with_gist(project, gist(text))?;
        Ok(self.forgotten_at(project, text)?.is_some() || !known.first().is_none_or(stands))
    }
}
