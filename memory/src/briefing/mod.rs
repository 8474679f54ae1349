//! The briefing: the best whole facts that fit, for the start of a session.
//!
//! It holds no clock, so on one day the same facts and the same work give the same bytes.

mod choose;
mod explain;
mod instructions;
mod occasion;
mod render;

use std::collections::BTreeMap;

use anyhow::Result;

pub use explain::Explanation;
pub(crate) use instructions::Instructions;
pub use occasion::Occasion;
pub(crate) use render::{Entry, defuse};

use crate::history::Seen;
use crate::id::short_hash;
use crate::{Fact, Handoff, Project, Session, Status, Store};

#[derive(Default)]
pub struct BriefingRequest<'a> {
    pub occasion: Occasion,
    /// The agent and the session that are told.
    pub agent: Option<&'a str>,
    pub session: Option<Session<'a>>,
    /// The budget, in tokens.
    pub tokens: usize,
    /// The text of the instruction files that the agent reads anyway.
    pub instructions: &'a str,
    /// The person's rules, for an agent that has no file of its own for them.
    pub rules: &'a str,
    /// The rules of the project's workspace on a team server.
    pub team_rules: &'a str,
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
    /// The work that it tells of.
    pub handoff: Option<Handoff>,
    seen: Seen,
    /// How many bytes of the text are rules.
    rules: usize,
}

impl Briefing {
    /// About how many tokens count against the budget, and how many the rules add to them.
    #[doc(hidden)]
    pub fn tokens(&self) -> (usize, usize) {
        let (rules, rest) = self.text.split_at_checked(self.rules).unwrap_or(("", &self.text));
        (render::tokens(rest), render::tokens(rules))
    }
}

impl Store {
    pub fn briefing(&self, project: &Project, request: &BriefingRequest) -> Result<Briefing> {
        if project.is_paused() {
            return Ok(Briefing::default());
        }
        self.read(|| {
            let mut seen = request
                .continues
                .map(|session| self.seen(session))
                .transpose()?
                .unwrap_or_default();
            let sections = self.sections(project, request, &mut seen)?;
            let entries = self.choose(project, request, &sections)?;
            let facts: Vec<_> = entries.iter().map(|entry| entry.fact.clone()).collect();
            let searchable = self.index.count_searchable(&project.holds(), self.now())?;
            let more = searchable.saturating_sub(facts.len());
            let mut text = render::briefing(&entries, more, &sections, request.occasion);
            let hash = (!text.is_empty()).then(|| short_hash(text.as_bytes()));
            match request.continues.filter(|_| !seen.facts.is_empty()) {
                None => seen.briefing = hash,
                Some(_) if request.drops_repeats && seen.briefing == hash && hash.is_some() => {}
                Some(session) => {
                    let (news, withdrawn) =
                        self.changes_since(project, session, &entries, &mut seen.facts)?;
                    text = render::changes(&news, &withdrawn, &sections.work);
                    seen.briefing = seen.briefing.filter(|_| text.is_empty());
                }
            }
            seen.facts.extend(facts.iter().map(|fact| (fact.id.clone(), fact.filing.seq)));
            let rules = if text.starts_with(&sections.rules) { sections.rules.len() } else { 0 };
            Ok(Briefing { text, facts, more, handoff: sections.handoff, seen, rules })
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

    /// The new and edited facts, and the ids of those that no longer hold.
    fn changes_since(
        &self,
        project: &Project,
        session: Session,
        entries: &[Entry],
        seen: &mut BTreeMap<String, i64>,
    ) -> Result<(Vec<Entry>, Vec<String>)> {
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
        Ok((news, withdrawn))
    }
}
