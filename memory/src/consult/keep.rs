//! Stores the claims that hold.
//!
//! They are checked against the turns as they are now, inside the transaction, so what was
//! forgotten during the call can no longer be quoted.

use std::ops::Range;

use anyhow::Result;

use super::quote::overlap;
use super::support::{self, Objection, Supported};
use super::words::{content, share};
use super::{Answer, Unsent};
use crate::capture::Sighting;
use crate::text::{cap, one_line, visible};
use crate::{Draft, Fact, Project, Session, Status, Store, Trust, redact};

const KNOWN: Objection = "it is known already";
const FORGOTTEN: Objection = "it was forgotten";

/// What came of an answer.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Kept {
    /// Added or newly active. Those on the agent's word are candidates until their trial.
    pub facts: Vec<Fact>,
    /// The ids of those that rest on the agent's words, which may repeat something that it read.
    pub on_agents_word: Vec<String>,
    pub dropped: Vec<Dropped>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Dropped {
    /// Fit to print.
    pub text: String,
    pub reason: &'static str,
}

impl Store {
    /// Stores what holds of `answer` and marks its stretch as sent, in one transaction.
    pub fn keep_answer(&self, unsent: &Unsent, answer: &Answer) -> Result<Kept> {
        let session = Session { agent: &unsent.agent, id: &unsent.session };
        self.write(|| {
            let mut kept = Kept::default();
            self.mark_sent(unsent)?;
            let project = self.load_project(unsent.project.id, &unsent.project.place)?;
            if project.is_paused() {
                return Ok(kept);
            }
            let turns = self.said(unsent.row, unsent.turns)?;
            let mut checked: Vec<_> =
                answer.0.iter().map(|claim| (claim, support::check(claim, &turns))).collect();
            // The person's come first, so that the agent's echo of one is known by its turn.
            checked.sort_by_key(|(_, found)| {
                !found.as_ref().is_ok_and(|it| it.trust == Trust::Stated)
            });
            let all: Vec<_> = checked.iter().filter_map(|(_, found)| found.as_ref().ok()).collect();
            for (claim, found) in &checked {
                let outcome = match found {
                    Ok(found) => self.keep(&project, session, found, &all)?,
                    Err(objection) => Err(*objection),
                };
                match outcome {
                    Ok(fact) => {
                        kept.on_agents_word
                            .extend((fact.trust == Trust::Agent).then(|| fact.id.clone()));
                        kept.facts.push(fact);
                    }
                    Err(reason) => {
                        let text = one_line(&cap(&redact(&visible(&claim.text)), 300));
                        kept.dropped.push(Dropped { text, reason });
                    }
                }
            }
            Ok(kept)
        })
    }

    fn keep(
        &self,
        project: &Project,
        session: Session,
        found: &Supported,
        all: &[&Supported],
    ) -> Result<Result<Fact, Objection>> {
        let Supported { trust, turn, range, .. } = found;
        if self.was_forgotten(project, found)? {
            return Ok(Err(FORGOTTEN));
        }
        let neighbours = self.sighted_at(project, turn.seq, range)?;
        let words = content(&found.draft.text);
        let likeness = |fact: &Fact| {
            let theirs = content(&fact.text);
            share(&words, &theirs).max(share(&theirs, &words))
        };
        let alike = neighbours.iter().filter(|fact| likeness(fact) > 0.5);
        let mut draft = match alike.max_by(|one, other| likeness(one).total_cmp(&likeness(other))) {
            Some(known) if known.status == Status::Candidate && *trust == Trust::Stated => Draft {
                text: known.text.clone(),
                why: known.why.clone().or(found.draft.why.clone()),
                scope: known.scope,
                quote: known.quote.clone().unwrap_or(known.text.clone()),
                ..found.draft.clone()
            },
            Some(_) => return Ok(Err(KNOWN)),
            None if *trust == Trust::Agent && self.is_echo(project, found)? => {
                return Ok(Err(KNOWN));
            }
            None => found.draft.clone(),
        };
        // A quote that held a neighbour would keep that neighbour's words after it is forgotten.
        let sharers =
            all.iter().filter(|it| it.turn.seq == turn.seq && overlap(&it.range, range) > 0);
        if sharers.count() > 1 || neighbours.iter().any(|fact| fact.text != draft.text) {
            draft.quote = draft.text.clone();
        }
        let sighting = Sighting { draft, range: range.clone(), trust: *trust };
        Ok(self.learn(project, session, (turn.seq, turn.at), &sighting)?.ok_or(KNOWN))
    }

    /// Only the person can bring a forgotten wording back, by saying it again.
    fn was_forgotten(&self, project: &Project, found: &Supported) -> Result<bool> {
        for wording in [&found.draft.text, &found.draft.quote, found.source] {
            let erased_at = self.forgotten_at(project, wording)?;
            if erased_at.is_some_and(|at| found.trust < Trust::Stated || found.turn.at <= at) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The facts that were seen in `range` of `turn`.
    fn sighted_at(&self, project: &Project, turn: i64, range: &Range<usize>) -> Result<Vec<Fact>> {
        let sql = "SELECT fact FROM sightings WHERE turn = ? AND start < ? AND end > ?";
        let ids: Vec<String> =
            self.memory
                .rows(sql, (turn, range.end as i64, range.start as i64), |row| row.get(0))?;
        let facts: Result<Vec<_>> = ids.iter().map(|id| self.with_id(project, id)).collect();
        Ok(facts?.concat())
    }

    /// Whether the agent repeats any version of any fact, as it may from a briefing or a search.
    fn is_echo(&self, project: &Project, found: &Supported) -> Result<bool> {
        let words = content(&found.draft.text);
        Ok(self.select(&project.holds(), ())?.iter().any(|known| {
            let theirs = content(&known.text);
            share(&words, &content(&known.sentence())) >= 0.66
                || theirs.len() > 1 && share(&theirs, &words) >= 0.8
        }))
    }
}
