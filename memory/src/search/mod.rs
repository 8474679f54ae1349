//! Searches facts and history with BM25.

mod excerpt;
mod query;

use std::collections::HashSet;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;

use query::Phrases;
pub(crate) use query::any_of;

use crate::text::terms;
use crate::{Fact, Project, Store, Turn};

/// The rest of a longer query is ignored.
const MAX_QUERY_CHARS: usize = 4000;
/// A fact was kept on purpose, so it comes before a turn that matches as well.
const TURN_WEIGHT: f64 = 0.75;
/// For a stale fact, and for a turn that said what has since been retired.
const DOUBTFUL_WEIGHT: f64 = 0.6;
/// Hits further down match a stray word, and do not count as uses.
const USED_HITS: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Query<'a> {
    pub text: &'a str,
    pub facts: bool,
    pub history: bool,
    /// Every project if none.
    pub project: Option<&'a Project>,
    pub agent: Option<&'a str>,
    pub since: Option<Timestamp>,
    pub limit: usize,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hit {
    #[serde(flatten)]
    pub found: Found,
    /// From 0 to 1, and comparable only within one search.
    pub score: f64,
    /// The name of its project, unless it is global.
    pub project: Option<String>,
    /// The terms of the query.
    #[serde(skip)]
    wanted: HashSet<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Found {
    Fact {
        #[serde(flatten)]
        fact: Box<Fact>,
        at: Timestamp,
    },
    Turn(Turn),
}

/// Row numbers with their BM25 scores, best first.
type Ranking = Vec<(i64, f64)>;

impl Store {
    /// Best first. Retired and quarantined facts are left out.
    pub fn search(&self, query: &Query) -> Result<Vec<Hit>> {
        let text: String = query.text.trim().chars().take(MAX_QUERY_CHARS).collect();
        ensure!(!text.is_empty(), "the query is empty; give a few words to look for");
        let query = &Query { text: &text, ..query.clone() };
        if query.history {
            self.index_history()?;
        }
        let hits = self.read(|| {
            let hits = self.hits(query, &Phrases::exact(&text))?;
            let loose = Phrases::loose(&text);
            if hits.is_empty() && !loose.is_empty() { self.hits(query, &loose) } else { Ok(hits) }
        })?;
        self.note_uses(hits.iter().take(USED_HITS).filter_map(|hit| match &hit.found {
            Found::Fact { fact, .. } => Some(&**fact),
            Found::Turn(_) => None,
        }));
        Ok(hits)
    }

    fn hits(&self, query: &Query, phrases: &Phrases) -> Result<Vec<Hit>> {
        let wanted: HashSet<_> = terms(query.text).into_iter().collect();
        let literal = query.text.to_lowercase();
        // BM25 scores of two tables cannot be compared, so each is scaled by how well it fits.
        let fit = |text: &str| {
            let found: HashSet<_> = terms(text).into_iter().collect();
            let share =
                (wanted.intersection(&found).count() as f64 + 0.5) / (wanted.len() as f64 + 0.5);
            0.5 + 0.3 * share + if text.to_lowercase().contains(&literal) { 0.2 } else { 0.0 }
        };
        let mut hits = Vec::new();
        if query.facts {
            let mut groups = HashSet::new();
            let filter = &format!(
                "status IN ('active', 'candidate') AND {} AND ifnull(body ->> 'agent' = ?2, ?2 IS \
                 NULL)",
                self.unexpired()
            );
            for (seq, score) in self.rank("fact_words", "versions", filter, query, phrases)? {
                for mut fact in self.select("seq = ?", [seq])? {
                    query.project.map(|project| self.appraise(project, [&mut fact])).transpose()?;
                    let project = self.project_name(fact.filing.space)?;
                    if groups.insert((
                        fact.filing.gist,
                        project.clone().filter(|_| query.project.is_none()),
                    )) {
                        let score = score
                            * fit(&fact.sentence())
                            * if fact.stale { DOUBTFUL_WEIGHT } else { 1.0 };
                        let found = Found::Fact { at: fact.updated_at, fact: fact.into() };
                        hits.push(Hit { found, score, project, wanted: wanted.clone() });
                    }
                }
            }
        }
        if query.history {
            for (seq, score) in
                self.rank("turn_words", "turns", "ifnull(agent = ?2, 1)", query, phrases)?
            {
                if let Some(mut turn) = self.memory.row(
                    &format!("{} WHERE seq = ?", Turn::SELECT),
                    [seq],
                    Turn::from_row,
                )? {
                    turn.outdated = self.said_what_is_retired(seq)?;
                    let score = TURN_WEIGHT
                        * score
                        * fit(&turn.text)
                        * if turn.outdated { DOUBTFUL_WEIGHT } else { 1.0 };
                    let project = self.project_name(turn.space)?;
                    hits.push(Hit {
                        found: Found::Turn(turn),
                        score,
                        project,
                        wanted: wanted.clone(),
                    });
                }
            }
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.truncate(query.limit);
        Ok(hits)
    }

    fn said_what_is_retired(&self, turn: i64) -> Result<bool> {
        let said: Vec<String> =
            self.memory
                .rows("SELECT fact FROM sightings WHERE turn = ?", [turn], |row| row.get(0))?;
        let sql = "SELECT 1 FROM versions WHERE fact = ? AND standing = 'current'
                   AND +status = 'retired'";
        said.iter().try_fold(false, |found, fact| Ok(found || self.index.count(sql, [fact])? > 0))
    }

    /// The best rows of `table` by their `words`, with scores scaled so that the first is 1.
    fn rank(
        &self,
        words: &str,
        table: &str,
        filter: &str,
        query: &Query,
        phrases: &Phrases,
    ) -> Result<Ranking> {
        let (score, matches, needle) = if phrases.is_empty() {
            // Punctuation alone has no tokens, and can only be looked for as it is.
            ("1.0".into(), "instr(words, ?1)".into(), query.text.into())
        } else {
            (format!("-bm25({words})"), format!("{words} MATCH ?1"), phrases.to_fts())
        };
        let near = query.project.map_or("1".into(), Project::holds);
        let sql = format!(
            "SELECT seq, {score} AS score FROM {words} CROSS JOIN {table} ON seq = {words}.rowid
             WHERE {matches} AND {near} AND {filter} AND at >= ?3 ORDER BY score DESC, at DESC LIMIT ?4"
        );
        let since = query.since.map_or(i64::MIN, Timestamp::as_millisecond);
        let depth = query.limit.saturating_add(20).min(i32::MAX as usize) as i64;
        let ranking: Ranking =
            self.index.rows(&sql, (needle, query.agent, since, depth), |row| row.try_into())?;
        let best = ranking.first().map_or(1.0, |first| first.1);
        Ok(ranking.into_iter().map(|(seq, score)| (seq, score / best)).collect())
    }
}
