//! What becomes of a save once its session has been gone through.

use anyhow::Result;

use super::Verdicts;
use super::support::{Support, rewords, support};
use super::trial::Case;
use super::wording::{Wording, content};
use crate::facts::{Arrival, Destination};
use crate::log::{Action, Body, Event};
use crate::text::sentences;
use crate::{Fact, Project, Session, Status, Store, Trust};

/// How far back the person's words are looked for: behind a save, and behind a deletion.
const MAX_PROMPTS: u32 = 100;
const MAX_PROMPTS_TO_DELETE: usize = 3;

/// A stored turn of the person's.
struct Prompt {
    seq: i64,
    text: String,
}

impl Store {
    /// Adds what changes to `verdicts`. Returns the fact if it is let through as the agent's own.
    pub(super) fn judge(
        &self,
        project: &Project,
        (session, row): (Session, i64),
        case: &Case,
        is_copied: bool,
        verdicts: &mut Verdicts,
    ) -> Result<Option<Fact>> {
        let fact = self.current(case.fact.filing.space, &case.fact.id).ok();
        let Some(fact) = fact.filter(|fact| fact.filing.event == case.fact.filing.event) else {
            return Ok(None);
        };
        let sql = "SELECT seq, text FROM turns WHERE session = ?
                   AND role IN ('prompt', 'answer') ORDER BY seq DESC LIMIT ?";
        let prompts = self.memory.rows(sql, (row, MAX_PROMPTS), |row| {
            Ok(Prompt { seq: row.get(0)?, text: row.get(1)? })
        })?;
        if case.is_deletion() {
            if !prompts
                .iter()
                .take(MAX_PROMPTS_TO_DELETE)
                .any(|prompt| asks_to_delete(&prompt.text, &fact))
                && self.successor(&fact)?.is_none()
            {
                verdicts.restored.push(self.revise(&fact, &fact.body(), fact.updated_at)?);
            }
            return Ok(None);
        }

        let target = case.target.as_ref().and_then(|id| self.current(fact.filing.space, id).ok());
        let body = Body { session: Some(session.id.into()), ..fact.body() };
        let save = Wording::new(&fact.text);
        for prompt in &prompts {
            let twins = self.twins(project, &fact, &save, prompt)?;
            if !twins.is_empty() {
                verdicts.facts.extend(self.merge(project, &fact, &twins, prompt, target)?);
                return Ok(None);
            }
            // Words that only may be a statement do not outweigh a page that says the same.
            if let Some(support) =
                support(&save, &prompt.text).filter(|support| support.is_firm || !is_copied)
            {
                verdicts.facts.push(self.uphold(
                    project,
                    &fact,
                    body,
                    (prompt, support),
                    target,
                )?);
                return Ok(None);
            }
        }
        let arrival =
            Arrival { destination: Destination::Known(&fact), body, at: self.now(), turn: None };
        match fact.status {
            Status::Quarantined => Ok(None),
            _ if is_copied => {
                verdicts.facts.push(self.revise(
                    &fact,
                    &Body { status: Status::Quarantined, ..arrival.body },
                    arrival.at,
                )?);
                Ok(None)
            }
            Status::Active => Ok(Some(fact)),
            _ => {
                let released = self.release(project, arrival, target)?;
                verdicts.facts.push(released.clone());
                Ok(Some(released).filter(|released| released.status == Status::Active))
            }
        }
    }

    /// The facts that the extractor found in `prompt`, and that `save` only words otherwise.
    fn twins(
        &self,
        project: &Project,
        fact: &Fact,
        save: &Wording,
        prompt: &Prompt,
    ) -> Result<Vec<Fact>> {
        let sql = "SELECT fact, start FROM sightings WHERE turn = ? AND fact != ? ORDER BY start";
        let sighted: Vec<(String, u32)> =
            self.memory.rows(sql, (prompt.seq, &fact.id), |row| row.try_into())?;
        let mut twins = Vec::new();
        for (id, start) in sighted {
            let sentence = sentences(&prompt.text)
                .into_iter()
                .find(|sentence| sentence.end > start as usize)
                .unwrap_or_default();
            let is_twin = |twin: &Fact| {
                twin.is_live()
                    && twin.trust == Trust::Stated
                    && rewords(save, &twin.text, &prompt.text[sentence.clone()], &prompt.text)
            };
            twins.extend(self.with_id(project, &id)?.into_iter().filter(is_twin));
        }
        Ok(twins)
    }

    /// Makes the person's own wordings active. The agent's copy is erased, or it would outlive a
    /// `forget`; its id leads to the first of them.
    fn merge(
        &self,
        project: &Project,
        copy: &Fact,
        twins: &[Fact],
        prompt: &Prompt,
        mut target: Option<Fact>,
    ) -> Result<Vec<Fact>> {
        self.append(
            copy.filing.space,
            &Event::without_body(Action::Erase, &copy.id, Vec::new(), self.now())?,
        )?;
        self.memory.run(
            "INSERT OR REPLACE INTO merges (fact, survivor) VALUES (?, ?)",
            (&copy.id, &twins[0].id),
        )?;
        let mut changed = Vec::new();
        for twin in twins {
            let why =
                twin.why.clone().or(persons_reason(copy, prompt).filter(|_| twins.len() == 1));
            let target = target.take().filter(|target| target.id != twin.id && target.is_live());
            if twin.status != Status::Active || why != twin.why || target.is_some() {
                let arrival = Arrival {
                    destination: Destination::Known(twin),
                    body: Body { why, ..twin.body() },
                    at: self.now(),
                    turn: Some(prompt.seq),
                };
                changed.push(self.release(project, arrival, target)?);
            }
        }
        Ok(changed)
    }

    /// Makes `fact` stated, in the agent's wording.
    fn uphold(
        &self,
        project: &Project,
        fact: &Fact,
        body: Body,
        (prompt, support): (&Prompt, Support),
        target: Option<Fact>,
    ) -> Result<Fact> {
        let (start, end) = (support.range.start as i64, support.range.end as i64);
        let neighbours = self.memory.count(
            "SELECT count(*) FROM sightings WHERE turn = ? AND start < ? AND end > ?",
            (prompt.seq, end, start),
        )?;
        self.note_sighting(fact, prompt.seq, &support.range)?;
        // A quote that held a neighbour would keep its words after it is forgotten.
        let quote = (neighbours == 0).then(|| prompt.text[support.range].into());
        let body = Body {
            trust: Trust::Stated,
            status: Status::Active,
            why: persons_reason(fact, prompt),
            quote,
            ..body
        };
        let arrival = Arrival {
            destination: Destination::Known(fact),
            body,
            at: self.now(),
            turn: Some(prompt.seq),
        };
        // Had the person announced a change, the extractor would have retired the old fact.
        if target.is_some() {
            return self.release(project, arrival, target);
        }
        let bearing = self.bearing(project, &arrival)?.sparing();
        self.admit(project, arrival, bearing)
    }
}

/// A reason that the person did not give would borrow their trust.
fn persons_reason(save: &Fact, prompt: &Prompt) -> Option<String> {
    save.why.clone().filter(|why| {
        let why = Wording::new(why);
        2 * why.shared_with(&content(&prompt.text)) >= why.terms.len()
    })
}

/// Whether `prompt` names `fact`, by its id or its matter, or asks for some note to be dropped.
fn asks_to_delete(prompt: &str, fact: &Fact) -> bool {
    let (said, lower_case) = (content(prompt), prompt.to_lowercase());
    let has_any = |words: &[&str]| words.iter().any(|word| lower_case.contains(word));
    let (theirs, is_about_memory) =
        (Wording::new(&fact.text), has_any(&["memor", "note", "fact", "rule", "briefing", "that"]));
    let wants_less = has_any(&[
        "forget",
        "delete",
        "remove",
        "retire",
        "drop",
        "outdated",
        "wrong",
        "no longer",
        "anymore",
        "clean",
    ]);
    lower_case.contains(&fact.id[..fact.id.len().min(6)])
        || 2 * theirs.shared_with(&said) >= theirs.terms.len().max(1)
        || (wants_less && (is_about_memory || theirs.shared_with(&said) > 0))
}
