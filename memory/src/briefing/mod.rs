//! The briefing: the best whole facts that fit, for the start of a session.
//!
//! It holds no clock and nothing about the session, so the same facts give the same bytes.

mod instructions;
mod render;

use std::collections::BTreeMap;

use anyhow::Result;

use instructions::Instructions;

use crate::facts::one_of_each_group;
use crate::history::Seen;
use crate::id::short_hash;
use crate::{Fact, Project, Session, Status, Store};

/// Claude Code cuts hook output at 10,000 UTF-16 units and Codex at 10,000 bytes.
const MAX_BYTES: usize = 9000;
/// How many facts in a row may fail to fit before the briefing counts as full.
const MAX_MISFITS: usize = 8;

pub struct BriefingRequest<'a> {
    /// The budget, in tokens.
    pub tokens: usize,
    /// The text of the instruction files that the agent reads anyway.
    pub instructions: &'a str,
    /// A session whose briefing the agent still has, after a resume or a fork. Only changes are told.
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
            let facts = self.choose(project, request)?;
            let sql = format!(
                "SELECT count(*) FROM versions WHERE {} AND status IN ('active', 'candidate') AND standing = 'current'",
                project.holds()
            );
            let more = self.index.count(&sql, ())?.saturating_sub(facts.len());
            let mut seen = request.continues.map(|session| self.seen(session)).transpose()?.unwrap_or_default();
            let mut text = render::briefing(&facts, more);
            let hash = (!text.is_empty()).then(|| short_hash(text.as_bytes()));
            match request.continues.filter(|_| !seen.facts.is_empty()) {
                None => seen.briefing = hash,
                Some(_) if request.drops_repeats && seen.briefing == hash && hash.is_some() => {}
                Some(session) => {
                    text = self.changes_since(project, session, &facts, &mut seen.facts)?;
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

    fn choose(&self, project: &Project, request: &BriefingRequest) -> Result<Vec<Fact>> {
        let instructions = Instructions::new(request.instructions);
        // Enough for most briefings. Only a store whose best facts are all left out needs more.
        let mut depth = request.tokens / 10;
        loop {
            let ranked = self.best_facts(project, depth)?;
            let is_all = ranked.len() < depth;
            let mut room = render::Room::new(request.tokens, MAX_BYTES);
            let mut chosen = Vec::new();
            let mut misfits = 0;
            for fact in
                one_of_each_group(ranked).into_iter().filter(|fact| !instructions.already_say(fact))
            {
                if room.take(&fact) {
                    chosen.push(fact);
                    misfits = 0;
                } else {
                    misfits += 1;
                }
            }
            if is_all || (misfits >= MAX_MISFITS && room.is_nearly_full()) || depth > request.tokens
            {
                return Ok(chosen);
            }
            depth = depth * 4 + 1;
        }
    }

    /// One query for each space, since each can then stop early in its index.
    fn best_facts(&self, project: &Project, limit: usize) -> Result<Vec<Fact>> {
        let condition = "space = ? AND status = 'active' AND standing = 'current' ORDER BY rank DESC, seq DESC LIMIT ?";
        let mut facts = Vec::new();
        for space in project.spaces() {
            facts.extend(self.select(condition, (space, limit as i64))?);
        }
        facts.sort_by_key(|fact| std::cmp::Reverse((fact.filing.rank, fact.filing.seq)));
        facts.truncate(limit);
        Ok(facts)
    }

    fn changes_since(
        &self,
        project: &Project,
        session: Session,
        facts: &[Fact],
        seen: &mut BTreeMap<String, i64>,
    ) -> Result<String> {
        let is_news = |fact: &&Fact| match seen.get(&fact.id) {
            Some(&version) => version != fact.filing.seq,
            None => fact.session.as_deref() != Some(session.id),
        };
        let news: Vec<_> = facts.iter().filter(is_news).cloned().collect();
        let condition = format!("fact = ? AND +{} AND standing = 'current'", project.holds());
        let mut withdrawn = Vec::new();
        for (id, &version) in seen.iter().filter(|(id, _)| facts.iter().all(|fact| fact.id != **id))
        {
            let now = self.select(&condition, [id])?;
            if !now.iter().any(|fact| fact.status == Status::Active && fact.filing.seq == version) {
                withdrawn.push(id.clone());
            }
        }
        seen.retain(|id, _| !withdrawn.contains(id));
        Ok(render::changes(&news, &withdrawn))
    }
}
