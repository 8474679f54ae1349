//! Goes through a session's transcript for the saves that wait for it.
//!
//! A hook may run out of time on a long transcript, so the findings are kept with a cursor.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::wording::{Passage, Wording};
use crate::{Exhibit, Fact, Project, Session, Store};

/// A save that waits for a check.
pub(super) struct Case {
    pub fact: Fact,
    pub target: Option<String>,
    /// It is this session's save, even if the transcript does not show it.
    is_presumed: bool,
    wordings: Vec<Wording>,
}

#[derive(Default, Serialize, Deserialize)]
struct Progress {
    cursor: String,
    /// The transcript has the person's words, so it is more than an empty file.
    has_prompt: bool,
    /// By the event of the save.
    findings: BTreeMap<String, Finding>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Finding {
    /// The transcript shows the save.
    is_shown: bool,
    is_copied: bool,
}

pub struct Trial<'a> {
    session: Session<'a>,
    cases: Vec<Case>,
    progress: Progress,
}

impl Trial<'_> {
    /// Where to go on reading exhibits.
    pub fn cursor(&self) -> &str {
        &self.progress.cursor
    }

    /// Leaves every other save to the session's own hooks.
    pub fn narrow_to(&mut self, facts: &[String]) {
        self.cases.retain(|case| facts.contains(&case.fact.id));
    }

    pub fn hear(&mut self, exhibits: &[Exhibit], cursor: String) {
        for exhibit in exhibits {
            let passage = match exhibit {
                Exhibit::Foreign(text) => Some(Passage::new(text)),
                _ => None,
            };
            self.progress.has_prompt |= matches!(exhibit, Exhibit::Typed(_));
            for case in &self.cases {
                let finding =
                    self.progress.findings.entry(case.fact.filing.event.clone()).or_default();
                finding.is_shown |=
                    matches!(exhibit, Exhibit::Ours(text) if is_receipt(text, &case.fact.id));
                finding.is_copied = finding.is_copied
                    || passage.as_ref().is_some_and(|passage| {
                        case.wordings.iter().any(|wording| wording.is_copied_from(passage))
                    });
            }
        }
        self.progress.cursor = cursor;
    }
}

/// A search that merely finds the fact does not make it this session's.
fn is_receipt(result: &str, id: &str) -> bool {
    result.contains(id) && result.contains("memory_id")
}

impl Store {
    /// Nothing, and quickly, if no save waits for `session`.
    pub fn open_trial<'a>(
        &self,
        project: &Project,
        session: Session<'a>,
    ) -> Result<Option<Trial<'a>>> {
        let sql = format!(
            "SELECT fact, space, event, target, is_open OR session IS ?2 FROM unchecked WHERE agent = ?1 AND {}",
            project.holds()
        );
        let waiting: Vec<(String, i64, String, Option<String>, bool)> =
            self.memory.rows(&sql, (session.agent, session.id), |row| row.try_into())?;
        let (mut cases, mut settled) = (Vec::new(), Vec::new());
        for (id, space, event, target, is_presumed) in waiting {
            let condition = "fact = ? AND +space = ? AND event = ? AND standing = 'current'";
            // One that was changed, retired or has expired meanwhile needs no check.
            match self
                .read(|| self.select(condition, (&id, space, &event)))?
                .pop()
                .filter(Fact::is_live)
            {
                Some(fact) => {
                    let wordings = [&fact.text]
                        .into_iter()
                        .chain(&fact.why)
                        .map(|text| Wording::new(text))
                        .collect();
                    cases.push(Case { fact, target, is_presumed, wordings });
                }
                None => settled.push(event),
            }
        }
        self.write_in_passing(&settled, |event| {
            self.memory.run("DELETE FROM unchecked WHERE event = ?", [event])
        });
        if cases.is_empty() {
            return Ok(None);
        }
        let sql = "SELECT trial FROM sessions WHERE agent = ? AND name = ?";
        let kept: Option<String> = self.memory.value(sql, (session.agent, session.id))?;
        let progress = kept.and_then(|json| serde_json::from_str::<Progress>(&json).ok());
        let knows_all = |progress: &Progress| {
            cases.iter().all(|case| progress.findings.contains_key(&case.fact.filing.event))
        };
        Ok(Some(Trial { session, progress: progress.filter(knows_all).unwrap_or_default(), cases }))
    }

    /// Passes the verdicts that are due, and returns the facts that they changed. `is_heard` says
    /// that the transcript was read to its end, and `has_stopped` that its turn is over.
    pub fn close_trial(
        &self,
        project: &Project,
        trial: Trial,
        is_heard: bool,
        has_stopped: bool,
    ) -> Result<Vec<Fact>> {
        let Trial { session, cases, progress } = trial;
        self.write(|| {
            let row = self.session_row(project, session)?;
            let mut judged = Vec::new();
            for case in &cases {
                let finding =
                    progress.findings.get(&case.fact.filing.event).copied().unwrap_or_default();
                let is_ours =
                    finding.is_shown || (case.is_presumed && has_stopped && progress.has_prompt);
                if is_ours && (is_heard || finding.is_copied) && self.is_unchecked(&case.fact)? {
                    judged.extend(self.judge(project, (session, row), case, finding.is_copied)?);
                    self.memory.run("DELETE FROM unchecked WHERE fact = ?", [&case.fact.id])?;
                }
            }
            self.memory.run(
                "UPDATE sessions SET trial = ? WHERE id = ?",
                (serde_json::to_string(&progress)?, row),
            )?;
            Ok(judged)
        })
    }
}
