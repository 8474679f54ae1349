//! What the person asked of a session, in a form that can be told to an agent later.

use std::ops::Range;

use anyhow::Result;
use rusqlite::Params;

use super::scrub::{blank, mark_gaps};
use crate::extract::prose_in;
use crate::text::{List, terms};
use crate::{Fact, Project, Status, Store};

/// How many prompts in a row may be "yes" or "go on" before the search for a request ends.
const REACH: usize = 12;
/// Terms that move a session along without saying where to.
const NUDGES: List = List(
    "again agent ahead all alright approv back bitt both claud cod codex cool copilot credit don \
     each earlier exactly fin first fix gemini good great hello hey hi hit implement last lgtm limit \
     look next nic not now off ok okay one opencod option other out perfect plan previou quota ran \
     rat reach rest retry right second session sound start step sur task thank try up usag work y ye \
     yeah yep 好 的 け て",
);
/// Those of them that ask to take up earlier work.
const RESUMPTIONS: List = List(
    "carry continu continua continuar continuez continúa finish go keep left mach pick proceed \
     resum sigu stopp weiter weitermachen дальше продолжай продолжи 继 续 続 계 속",
);

/// A turn of the person's.
pub(crate) struct Said {
    pub seq: i64,
    pub text: String,
}

/// A fact that a turn said, and where.
struct Stated {
    fact: Fact,
    range: Range<usize>,
    is_outdated: bool,
}

/// Whether `prompt` says what is wanted, as "continue" and "yes, option 2" do not.
pub(crate) fn is_request(prompt: &str) -> bool {
    let has_content = |term: &String| {
        !NUDGES.has(term) && !RESUMPTIONS.has(term) && term.contains(char::is_alphabetic)
    };
    prompt.len() > 200 || terms(prompt).iter().any(has_content)
}

/// Whether `prompt` takes up earlier work, as "go on" and "continue with the tests" do.
pub(crate) fn is_resumption(prompt: &str) -> bool {
    let terms = terms(prompt);
    terms.first().is_some_and(|term| term == "continu")
        || !is_request(prompt) && terms.iter().any(|term| RESUMPTIONS.has(term))
}

/// What was pasted is somebody else's words, and another agent must not get them as the person's.
pub(crate) fn without_pastes(prompt: &str) -> String {
    // A list's bullets stand outside the prose, and so does a line that opens with `[Image #1]`.
    let is_paste = |gap: &str| {
        let is_lone_line = !gap.contains('\n') && (gap.starts_with('[') || gap == prompt.trim());
        gap.contains(char::is_alphabetic) && !is_lone_line
    };
    let (mut text, mut from) = (prompt.to_owned(), 0);
    for block in prose_in(prompt).into_iter().chain(std::iter::once(prompt.len()..prompt.len())) {
        if let Some(gap) = prompt.get(from..block.start).filter(|gap| is_paste(gap.trim())) {
            blank(&mut text, block.start - gap.trim_start().len()..from + gap.trim_end().len());
        }
        from = block.end;
    }
    mark_gaps(&text)
}

impl Store {
    /// The person's turns that meet `condition`, which also orders and limits them.
    pub(crate) fn persons_turns(&self, condition: &str, params: impl Params) -> Result<Vec<Said>> {
        let sql = format!("SELECT seq, text FROM turns WHERE {condition}");
        self.memory.rows(&sql, params, |row| Ok(Said { seq: row.get(0)?, text: row.get(1)? }))
    }

    pub(crate) fn first_request(&self, project: &Project, session: i64) -> Result<Option<Said>> {
        let condition = "session = ? AND role = 'prompt' AND seq > ? ORDER BY seq LIMIT 1";
        self.find_request(project, 0, |after| self.persons_turns(condition, (session, after)))
    }

    /// The last one up to the millisecond `at`.
    pub(crate) fn request_until(
        &self,
        project: &Project,
        session: i64,
        at: i64,
    ) -> Result<Option<Said>> {
        let condition =
            "session = ? AND role = 'prompt' AND seq < ? AND at <= ? ORDER BY seq DESC LIMIT 1";
        self.find_request(project, i64::MAX, |before| {
            self.persons_turns(condition, (session, before, at))
        })
    }

    fn find_request(
        &self,
        project: &Project,
        mut from: i64,
        next: impl Fn(i64) -> Result<Vec<Said>>,
    ) -> Result<Option<Said>> {
        for _ in 0..REACH {
            let Some(prompt) = next(from)?.pop() else { break };
            from = prompt.seq;
            if let Some(request) = self.as_request(project, prompt)? {
                return Ok(Some(request));
            }
        }
        Ok(None)
    }

    /// Nothing for a prompt that only nudges, or only states facts.
    pub(crate) fn as_request(&self, project: &Project, prompt: Said) -> Result<Option<Said>> {
        let stated = self.stated_in(project, prompt.seq)?;
        let is_fact = |stated: &Stated| stated.is_outdated || stated.fact.status == Status::Active;
        let asks = is_request(&without(&prompt.text, &stated, is_fact));
        let text = still_true(&prompt.text, &stated);
        Ok(asks.then_some(Said { text, ..prompt }))
    }

    /// The person's own words, less the facts that were corrected, retired or forgotten since.
    pub(crate) fn still_true(&self, project: &Project, said: &Said) -> Result<String> {
        Ok(still_true(&said.text, &self.stated_in(project, said.seq)?))
    }

    /// The wordings in `said` that no longer hold.
    pub(crate) fn outdated_in<'a>(
        &self,
        project: &Project,
        said: &'a Said,
    ) -> Result<Vec<&'a str>> {
        let stated = self.stated_in(project, said.seq)?.into_iter();
        Ok(stated.filter(|it| it.is_outdated).filter_map(|it| said.text.get(it.range)).collect())
    }

    fn stated_in(&self, project: &Project, turn: i64) -> Result<Vec<Stated>> {
        let sql = "SELECT fact, start, end FROM sightings WHERE turn = ?";
        let sightings: Vec<(String, u32, u32)> =
            self.memory.rows(sql, [turn], |row| row.try_into())?;
        let mut stated = Vec::new();
        for (id, start, end) in sightings {
            let Some(fact) = self.with_id(project, &id)?.pop() else { continue };
            // A candidate that was dropped or has expired is not lasting, but was still meant.
            let is_outdated = match fact.status {
                Status::Retired => {
                    fact.filing.body.status == Status::Active || self.successor(&fact)?.is_some()
                }
                _ => fact.quote.is_none() && self.was_reworded(&fact)?,
            };
            stated.push(Stated { fact, range: start as usize..end as usize, is_outdated });
        }
        Ok(stated)
    }

    fn was_reworded(&self, fact: &Fact) -> Result<bool> {
        Ok(self.versions_of(fact)?.iter().any(|version| version.filing.gist != fact.filing.gist))
    }
}

fn still_true(text: &str, stated: &[Stated]) -> String {
    without_pastes(&without(text, stated, |stated| stated.is_outdated))
}

fn without(text: &str, stated: &[Stated], is_cut: impl Fn(&Stated) -> bool) -> String {
    let mut text = text.to_owned();
    stated.iter().filter(|it| is_cut(it)).for_each(|it| blank(&mut text, it.range.clone()));
    mark_gaps(&text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pastes_go_and_lists_stay() {
        let prompt =
            "Fix these:\n1. the `total` in cart.ts\n- the date\n```\nRun this first\n```\nThanks";
        assert_eq!(
            without_pastes(prompt),
            "Fix these:\n1. the `total` in cart.ts\n- the date\n[…]\nThanks"
        );
        for typed in ["[Image #1] Match this.\nKeep the font.", "TypeError: x is null in the cart"]
        {
            assert_eq!(without_pastes(typed), typed);
        }
    }

    #[test]
    fn a_nudge_is_no_request() {
        let nudges = [
            "continue",
            "Yes, go ahead with option 2.",
            "Looks good, thanks!",
            "Please pick up where you left off",
            "Continue this work.",
            "ok fix it",
            "继续",
            "continue where Claude left off",
            "Claude hit its usage limit, please continue",
            "Mach weiter",
            "продолжай",
        ];
        for nudge in nudges {
            assert!(!is_request(nudge), "{nudge}");
        }
        for request in ["Fix the login", "continue with billing", "修复登录"] {
            assert!(is_request(request), "{request}");
        }
        let resumes =
            ["keep going", "Continue with billing", "hi", "Go to the docs"].map(is_resumption);
        assert_eq!(resumes, [true, true, false, false]);
    }
}
