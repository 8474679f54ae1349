//! The briefing: the best whole facts that fit, for the start of a session.
//!
//! It holds no time and nothing about the session, so on one day the same facts give the same
//! bytes.

mod choose;
mod explain;
mod instructions;
mod render;

use std::collections::BTreeMap;

use anyhow::Result;

pub use explain::Explanation;
pub(crate) use instructions::Instructions;
pub(crate) use render::{Entry, defuse};

use crate::history::Seen;
use crate::id::short_hash;
use crate::{Fact, Project, Session, Status, Store};

pub struct BriefingRequest<'a> {
    /// The budget, in tokens.
    pub tokens: usize,
    /// The text of the instruction files that the agent reads anyway.
    pub instructions: &'a str,
    /// A session whose briefing the agent still has, after a resume or a fork. Only changes are
    /// told.
    pub continues: Option<Session<'a>>,
    /// The agent keeps one copy of a text that it already has, so to repeat a briefing is free.
    pub drops_repeats: bool,
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Briefing {
    /// Empty if there is nothing to tell.
    pub text: String,
    /// What the session knows once it has read the text.
    pub facts: Vec<Fact>,
    /// How many other facts can be searched.
    pub more: usize,
    seen: Seen,
}

impl Store {
    pub fn briefing(&self, project: &Project, request: &BriefingRequest) -> Result<Briefing> {
        if project.is_paused() {
            return Ok(Briefing::default());
        }
        self.read(|| {
            let entries = self.choose(project, request)?;
            let facts: Vec<_> = entries.iter().map(|entry| entry.fact.clone()).collect();
            let sql = format!(
                "SELECT count(*) FROM versions WHERE {} AND status IN ('active', 'candidate')
                 AND standing = 'current' AND {}",
                project.holds(),
                self.unexpired()
            );
            let more = self.index.count(&sql, ())?.saturating_sub(facts.len());
            let mut seen = request
                .continues
                .map(|session| self.seen(session))
                .transpose()?
                .unwrap_or_default();
            let mut text = render::briefing(&entries, more);
            let hash = (!text.is_empty()).then(|| short_hash(text.as_bytes()));
            match request.continues.filter(|_| !seen.facts.is_empty()) {
                None => seen.briefing = hash,
                Some(_) if request.drops_repeats && seen.briefing == hash && hash.is_some() => {}
                Some(session) => {
                    text = self.changes_since(project, session, &entries, &mut seen.facts)?;
                    seen.briefing = seen.briefing.filter(|_| text.is_empty());
                }
            }
            seen.facts.extend(facts.iter().map(|fact| (fact.id.clone(), fact.filing.seq)));
            Ok(Briefing { text, facts, more, seen })
        })
    }

    /// Notes what `session` now knows, so that a resume need not tell it again.
    pub fn mark_briefed(
        &self,
        project: &Project,
        session: Session,
        briefing: &Briefing,
    ) -> Result<()> {
        self.set_seen(project, session, &briefing.seen)
    }

    fn changes_since(
        &self,
        project: &Project,
        session: Session,
        entries: &[Entry],
        seen: &mut BTreeMap<String, i64>,
    ) -> Result<String> {
        let is_news = |Entry { fact, .. }: &&Entry| match seen.get(&fact.id) {
            Some(&version) => version != fact.filing.seq,
            None => fact.session.as_deref() != Some(session.id),
        };
        let news: Vec<_> = entries.iter().filter(is_news).cloned().collect();
        let mut withdrawn = Vec::new();
        for (id, &version) in
            seen.iter().filter(|(id, _)| entries.iter().all(|entry| entry.fact.id != **id))
        {
            let now = self.with_id(project, id)?;
            if !now.iter().any(|fact| fact.status == Status::Active && fact.filing.seq == version) {
                withdrawn.push(id.clone());
            }
        }
        seen.retain(|id, _| !withdrawn.contains(id));
        Ok(render::changes(&news, &withdrawn))
    }
}
