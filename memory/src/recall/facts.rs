//! Chooses the facts that bear on a prompt. Nobody asked for them, so the bar is far above search's.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;

use super::Prompt;
use crate::briefing::{Entry, Instructions};
use crate::history::Seen;
use crate::search::{Lead, MAX_QUERY_CHARS};
use crate::text::{cap, sentences, terms};
use crate::{Fact, Project, Query, Status, Store, Trust};

const MAX_FACTS: usize = 3;
/// The person is waiting, and the encoder's time grows with the tokens.
const MAX_TOKENS: usize = 48;
/// About as many words as fit in them.
const MAX_WORDS: usize = 36;
/// The least relevance of a fact that is offered.
const FLOOR: f32 = 0.42;
/// The more facts there are, the closer one comes by chance. The places in the ranking that show
/// how close, and the floor as a sum of a constant and a share of their relevance.
const CROWD: Range<usize> = 5..20;
const CROWDED_FLOOR: (f32, f32) = (0.35, 0.5);
/// A candidate may be no fact at all, so it must answer more clearly.
const CANDIDATE_FLOOR: f32 = 0.5;
/// A fact that is this far behind the best one is about something else.
const MARGIN: f32 = 0.12;
const COVERAGE: f32 = 0.15;
const RARE_WORD: f32 = 0.04;
/// Without a vector, a fact needs two fairly rare words, which are this share of the prompt.
const LEAST_RARE_WORDS: f32 = 1.6;
const LEAST_COVERAGE: f32 = 0.2;
/// The relevance of a fact that has a name of the prompt, or that its symbols lead to.
const NAMED: f32 = 0.5;
const STRONG_LINK: f32 = 0.5;

impl Store {
    /// Best first.
    pub(super) fn facts_for(
        &self,
        project: &Project,
        prompt: &Prompt,
        seen: &Seen,
    ) -> Result<Vec<Entry>> {
        let text = cap(prompt.typed, MAX_QUERY_CHARS);
        let seqs = self.searchable_facts(&Query { project: Some(project), ..Query::default() })?;
        let told: HashSet<_> = seen.facts.values().collect();
        // In a young project the briefing held everything, and the encoder need not run.
        if seqs.iter().all(|seq| told.contains(seq)) || terms(&text).is_empty() {
            return Ok(Vec::new());
        }
        let leads = self.leads(project, &text, self.meaning(&parts(&text), MAX_TOKENS)?, &seqs)?;
        let floor = floor(&leads);
        let mut ranked: Vec<_> = leads
            .iter()
            .filter_map(|lead| match relevance(lead) {
                relevance if is_named(lead) => Some((relevance.max(NAMED), lead.evidence.seq)),
                relevance => (relevance >= floor).then_some((relevance, lead.evidence.seq)),
            })
            .collect();
        if ranked.is_empty() {
            return Ok(Vec::new());
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));

        let instructions = Instructions::new(&(prompt.instructions)());
        let (mut entries, mut groups) = (Vec::new(), HashSet::new());
        // What the session knows takes up room too, or asking twice would bring ever weaker facts.
        for (relevance, seq) in ranked.into_iter().take(2 * MAX_FACTS) {
            let Some(mut fact) = self.fact_at(seq)? else { continue };
            self.appraise(project, [&mut fact])?;
            let is_trusted = fact.status == Status::Active
                || relevance >= CANDIDATE_FLOOR && fact.trust != Trust::Agent;
            if is_trusted
                && !fact.stale
                && groups.insert(fact.filing.gist)
                && !self.group(project, &fact)?.iter().any(|fact| is_known(fact, prompt, seen))
                && prompt.session.is_none_or(|session| !self.is_known_to(&fact, session.agent))
                && !instructions.already_say(&fact)
            {
                let conflicts = self.conflicts_of(project, |id| id == fact.id)?;
                let rival = conflicts
                    .iter()
                    .find(|pair| pair.older.id == fact.id && pair.newer.status == Status::Active);
                entries.push(match rival {
                    Some(pair) => Entry::after(fact, &pair.newer),
                    None => Entry::new(fact),
                });
            }
        }
        entries.truncate(MAX_FACTS);
        Ok(entries)
    }
}

/// A long prompt has its request at the start or at the end.
fn parts(prompt: &str) -> Vec<&str> {
    let words = |text: &str| text.split_whitespace().count();
    let starts = sentences(prompt).into_iter().skip(1).map(|sentence| &prompt[sentence.start..]);
    let ends: Vec<_> = starts.collect();
    let end =
        ends.iter().rev().take_while(|end| words(end) <= MAX_WORDS / 3).last().or(ends.last());
    [prompt].into_iter().chain(end.copied().filter(|_| words(prompt) > MAX_WORDS)).collect()
}

fn relevance(Lead { evidence, rare_words, .. }: &Lead) -> f32 {
    match evidence.similarity {
        Some(similarity) => {
            similarity + COVERAGE * evidence.coverage + RARE_WORD * rare_words.min(2.0)
        }
        None if *rare_words >= LEAST_RARE_WORDS => {
            FLOOR + (evidence.coverage - LEAST_COVERAGE) / 2.0
        }
        None => 0.0,
    }
}

fn floor(leads: &[Lead]) -> f32 {
    let mut ranked: Vec<_> = leads.iter().map(relevance).collect();
    ranked.sort_by(|a, b| b.total_cmp(a));
    let crowd = ranked.iter().take(CROWD.end).skip(CROWD.start).sum::<f32>() / CROWD.len() as f32;
    let best = ranked.first().copied().unwrap_or_default();
    FLOOR.max(best - MARGIN).max(CROWDED_FLOOR.0 + CROWDED_FLOOR.1 * crowd)
}

fn is_named(lead: &Lead) -> bool {
    lead.has_name || lead.link.as_ref().is_some_and(|link| link.0 >= STRONG_LINK)
}

/// The session was told it, or said it itself.
fn is_known(fact: &Fact, prompt: &Prompt, seen: &Seen) -> bool {
    seen.facts.get(&fact.id) == Some(&fact.filing.seq)
        || fact.status == Status::Candidate && seen.candidates.contains(&fact.id)
        || prompt.session.is_some_and(|session| fact.session.as_deref() == Some(session.id))
}
