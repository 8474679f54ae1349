//! Goes through a session's transcript for the saves that wait for it.
//!
//! A hook may run out of time on a long transcript, so the findings are kept with a cursor.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::copying::Passage;
use super::wording::Wording;
use crate::{Exhibit, Fact, Project, Session, Status, Store};

/// How long a save that is active without a sure check can still be quarantined.
const APPEAL_MS: i64 = 3600 * 1000;

/// A row of `unchecked`.
type Waiting = (String, i64, String, Option<String>, bool, bool, bool);

/// A save, or the deletion of a trusted fact, that waits for a check.
pub(super) struct Case {
    pub fact: Fact,
    pub target: Option<String>,
    /// It is this session's, even if the transcript does not show it.
    is_presumed: bool,
    /// It repeats a quarantined fact.
    is_suspect: bool,
    wordings: Vec<Wording>,
}

impl Case {
    pub fn is_deletion(&self) -> bool {
        self.target.as_ref() == Some(&self.fact.id)
    }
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

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Verdicts {
    /// The facts that saves became.
    pub facts: Vec<Fact>,
    /// Facts that an agent retired unasked, and that are active again.
    pub restored: Vec<Fact>,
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
            let passages = Passage::all_in(exhibit);
            self.progress.has_prompt |= matches!(exhibit, Exhibit::Typed(_));
            for case in &self.cases {
                let finding =
                    self.progress.findings.entry(case.fact.filing.event.clone()).or_default();
                let has_worded =
                    |passage: &Passage| case.wordings.iter().any(|save| passage.has_worded(save));
                finding.is_copied = finding.is_copied || passages.iter().any(has_worded);
                finding.is_shown |= match exhibit {
                    // A search that merely finds the fact does not make it this session's.
                    Exhibit::Ours(result) => {
                        result.contains(&case.fact.id) && result.contains("memory_id")
                    }
                    Exhibit::Saved(text) => text.contains(&case.fact.text),
                    _ => false,
                };
            }
        }
        self.progress.cursor = cursor;
    }
}

impl Store {
    /// Nothing, and quickly, if no save waits for `session`.
    pub fn open_trial<'a>(
        &self,
        project: &Project,
        session: Session<'a>,
    ) -> Result<Option<Trial<'a>>> {
        let cases = self.cases(project, session)?;
        if cases.is_empty() {
            return Ok(None);
        }
        let progress: Option<Progress> = self.session_state(session, "trial")?;
        let knows_all = |progress: &Progress| {
            cases.iter().all(|case| progress.findings.contains_key(&case.fact.filing.event))
        };
        Ok(Some(Trial { session, progress: progress.filter(knows_all).unwrap_or_default(), cases }))
    }

    /// Passes the verdicts that are due. `is_heard` says that the transcript was read to its end,
    /// and `has_stopped` that its turn is over.
    pub fn close_trial(
        &self,
        project: &Project,
        trial: Trial,
        is_heard: bool,
        has_stopped: bool,
    ) -> Result<Verdicts> {
        let Trial { session, cases, progress } = trial;
        self.write(|| {
            let row = self.session_row(project, session)?;
            let mut verdicts = Verdicts::default();
            for case in &cases {
                let Finding { is_shown, is_copied } =
                    progress.findings.get(&case.fact.filing.event).copied().unwrap_or_default();
                let is_ours = is_shown || (case.is_presumed && has_stopped && progress.has_prompt);
                if !is_ours || !(is_heard || is_copied) || self.check_of(&case.fact)?.is_none() {
                    continue;
                }
                let sql =
                    "UPDATE unchecked SET event = ?, is_held = 0, target = NULL WHERE fact = ?";
                match self.judge(
                    project,
                    (session, row),
                    case,
                    is_copied || case.is_suspect,
                    &mut verdicts,
                )? {
                    // Another session may yet prove to be the one that saved it.
                    Some(cleared) if !is_shown => {
                        self.memory.run(sql, (&cleared.filing.event, &case.fact.id))?
                    }
                    _ => {
                        self.memory.run("DELETE FROM unchecked WHERE fact = ?", [&case.fact.id])?
                    }
                };
            }
            self.memory.run(
                "UPDATE sessions SET trial = ? WHERE id = ?",
                (serde_json::to_string(&progress)?, row),
            )?;
            Ok(verdicts)
        })
    }

    fn cases(&self, project: &Project, session: Session) -> Result<Vec<Case>> {
        let sql = format!(
            "SELECT fact, space, event, target, agent = ?1
             AND (is_open OR session IS ?2), is_suspect, is_held OR at > ?3
             FROM unchecked WHERE {}",
            project.holds()
        );
        let appeal = self.now().as_millisecond() - APPEAL_MS;
        let waiting: Vec<Waiting> =
            self.memory.rows(&sql, (session.agent, session.id, appeal), |row| row.try_into())?;
        let (mut cases, mut closed) = (Vec::new(), Vec::new());
        for (id, space, event, target, is_presumed, is_suspect, is_due) in waiting {
            let condition = "fact = ? AND +space = ? AND event = ? AND standing = 'current'";
            let case =
                self.read(|| self.select(condition, (&id, space, &event)))?.pop().map(|fact| {
                    let wordings = [&fact.text]
                        .into_iter()
                        .chain(&fact.why)
                        .map(|text| Wording::new(text))
                        .collect();
                    Case { fact, target, is_presumed, is_suspect, wordings }
                });
            // One that was changed, retired or has expired meanwhile needs no check.
            match case.filter(|case| {
                is_due && (case.fact.status == Status::Retired) == case.is_deletion()
            }) {
                Some(case) => cases.push(case),
                None => closed.push(event),
            }
        }
        self.write_in_passing(&closed, |event| {
            self.memory.run("DELETE FROM unchecked WHERE event = ?", [event])
        });
        Ok(cases)
    }
}
