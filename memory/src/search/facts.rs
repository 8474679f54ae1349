//! Ranks facts. They are short, so meaning leads, and words decide once most of them match.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::evidence::{Evidence, SHORTLIST, shortlist};
use super::query::Phrases;
use super::{DOUBTFUL, Found, Hit, Query, Search};
use crate::vectors::Meaning;
use crate::{Corpus, Kind, Project, Status, Store};

/// The least similarity of a fact that has no word of the query.
const FLOOR: f32 = 0.2;
const WORDS: f32 = 0.8;
/// For a fact that a symbol of the query leads to.
const LINK: f32 = 0.7;
/// A line of a file may be a scratch note, so a fact that matches as well comes first.
const FILED: f32 = 0.85;
/// A name that more facts hold says little about any one of them.
const MAX_HOLDERS_OF_A_NAME: usize = 4;

/// Only a close fact is offered, and its sketch is among the very nearest.
const SHORTLIST_FOR_A_PROMPT: usize = 48;

/// What speaks for a fact.
pub(crate) struct Lead {
    pub evidence: Evidence,
    /// How many rare words it shares with the query; a common one counts for less than 1.
    pub rare_words: f32,
    /// It has a path or an identifier of the query, which few other facts have.
    pub has_name: bool,
    /// How strongly the query's symbols lead to it, and the way that they do.
    pub link: Option<(f32, String)>,
}

impl Store {
    pub(super) fn fact_hits(&self, search: &Search) -> Result<Vec<Hit>> {
        let query = search.query;
        let condition = condition(query, "'active', 'candidate', 'filed'");
        let seqs = match query.is_narrowed() {
            true => self.facts_that_meet(query, &condition)?,
            false => self.findable(condition)?,
        };
        let leads = self.leads_of(
            &search.phrases,
            search.meaning.as_ref(),
            search.links(),
            &seqs,
            search.depth() + SHORTLIST,
        )?;
        let mut ranked: Vec<_> = leads
            .into_iter()
            .filter(|lead| lead.evidence.is_a_match(search.floor(FLOOR)) || lead.link.is_some())
            .map(|lead| {
                let by_link = LINK * lead.link.as_ref().map_or(0.0, |link| link.0);
                let by_text =
                    lead.evidence.likely_similarity() + WORDS * lead.evidence.coverage.powi(2);
                (by_text.max(by_link).max(0.0), lead)
            })
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.evidence.seq.cmp(&a.1.evidence.seq)));
        ranked.truncate(search.depth());

        let mut found = Vec::new();
        for (score, lead) in ranked {
            let fact = self.fact_at(lead.evidence.seq)?;
            found.extend(fact.map(|fact| (fact, score, lead)));
        }
        // A file's copy of a fact must not stand for the group.
        found.sort_by_key(|(fact, ..)| fact.status == Status::Filed);
        if let Some(own) = query.project {
            self.appraise(own, found.iter_mut().map(|found| &mut found.0))?;
        }

        let (mut hits, mut groups) = (Vec::new(), HashSet::new());
        for (fact, score, lead) in found {
            let project = self.project_name(fact.filing.space)?;
            if groups
                .insert((fact.filing.gist, project.clone().filter(|_| query.scope().is_none())))
            {
                let is_reason = fact.why.is_some() || fact.kind == Kind::Decision;
                let score = search.refine(score, &fact.sentence(), is_reason)
                    * if fact.stale { DOUBTFUL } else { 1.0 }
                    * if fact.status == Status::Filed { FILED } else { 1.0 };
                let file = self.file_of(&fact)?;
                let via = lead.link.filter(|_| lead.evidence.coverage == 0.0).map(|link| link.1);
                let found = Found::Fact { at: fact.updated_at, fact: fact.into() };
                hits.push(Hit { via, file, ..search.hit(found, score, project) });
            }
        }
        Ok(hits)
    }

    /// The `seq` of each fact that `query` may find, in order, but for the lines of files.
    pub(crate) fn searchable_facts(&self, query: &Query) -> Result<Vec<i64>> {
        self.facts_that_meet(query, &condition(query, "'active', 'candidate'"))
    }

    fn facts_that_meet(&self, query: &Query, condition: &str) -> Result<Vec<i64>> {
        let mut sql =
            format!("SELECT seq FROM versions WHERE {condition} AND {}", self.unexpired());
        // Left out when not needed, since the rest is answered from an index alone.
        let mut seqs: Vec<i64> = if query.is_narrowed() {
            sql += " AND ifnull(body ->> 'agent' = ?1, ?1 IS NULL) AND at >= ?2";
            self.index.rows(&sql, (query.agent, query.earliest()), |row| row.get(0))?
        } else {
            self.index.rows(&sql, (), |row| row.get(0))?
        };
        seqs.sort_unstable();
        Ok(seqs)
    }

    /// The facts among `seqs` that may bear on a prompt, in no order.
    pub(crate) fn leads(
        &self,
        project: &Project,
        prompt: &str,
        meaning: Option<Meaning>,
        seqs: &[i64],
    ) -> Result<Vec<Lead>> {
        let phrases = self.phrases(prompt, &[Corpus::Facts])?;
        self.leads_of(
            &phrases,
            meaning.as_ref(),
            Some((project, prompt)),
            seqs,
            SHORTLIST_FOR_A_PROMPT,
        )
    }

    /// `links` is the text whose symbols are followed, and the project that they are in.
    fn leads_of(
        &self,
        phrases: &Phrases,
        meaning: Option<&Meaning>,
        links: Option<(&Project, &str)>,
        seqs: &[i64],
        count: usize,
    ) -> Result<Vec<Lead>> {
        let (mut coverage, mut rare_words) = (vec![0.0; seqs.len()], vec![0.0; seqs.len()]);
        let mut named = Vec::new();
        for holders in self.holders(Corpus::Facts, phrases, seqs)? {
            for &place in &holders.places {
                coverage[place] += holders.share;
                rare_words[place] += holders.rarity;
            }
            if holders.is_name && holders.places.len() <= MAX_HOLDERS_OF_A_NAME {
                named.extend(holders.places);
            }
        }
        let mut linked = HashMap::new();
        for link in links
            .map(|(project, text)| self.linked_facts(project, text))
            .transpose()?
            .into_iter()
            .flatten()
        {
            linked.extend(
                seqs.binary_search(&link.seq).map(|place| (place, (link.strength, link.via))),
            );
        }
        let also = named.iter().chain(linked.keys()).copied();
        let words = (&coverage[..], |place| coverage[place]);
        let found = shortlist((Corpus::Facts, seqs), words, meaning, also, count)?;
        let lead = |(place, evidence)| Lead {
            evidence,
            rare_words: rare_words[place],
            has_name: named.contains(&place),
            link: linked.remove(&place),
        };
        Ok(found.into_iter().map(lead).collect())
    }
}

/// For SQL: the current versions in the query's spaces that have one of `statuses`.
fn condition(query: &Query, statuses: &str) -> String {
    let spaces = query.scope().map_or("1".into(), Project::holds);
    format!("{spaces} AND status IN ({statuses}) AND standing = 'current'")
}
