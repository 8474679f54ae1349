//! Searches facts and history, by words and by meaning at once.
//!
//! Both give a share from 0 to 1 that does not depend on the other hits, so they are added up
//! rather than fused by rank: a stray word that happens to come first does not beat a close meaning.

mod evidence;
mod excerpt;
mod facts;
mod findable;
mod history;
mod period;
mod query;
mod turns;
mod words;

use std::collections::HashSet;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;

pub(crate) use facts::Lead;
pub(crate) use findable::Findable;
use query::Phrases;
pub(crate) use query::any_of;

use crate::text::is_cjk;
use crate::vectors::Meaning;
use crate::vocabulary::vocabulary;
use crate::{Corpus, Fact, Origin, Project, Session, Store, Turn};

/// The rest of a longer query is ignored.
pub(crate) const MAX_QUERY_CHARS: usize = 4000;
const MAX_QUERY_TOKENS: usize = 64;
/// A search embeds this many facts or turns itself rather than miss them.
const MAX_UNEMBEDDED: [(Corpus, u32); 2] = [(Corpus::Facts, 256), (Corpus::Turns, 64)];
/// For a stale fact, and for a turn that said what has since been retired.
const DOUBTFUL: f32 = 0.6;
/// Added for a passage that has the query just as it was typed.
const VERBATIM: f32 = 0.3;
/// For a passage that gives a reason, when the query asks for one.
const REASON: f32 = 1.3;
const ASKING_WHY: [&str; 4] = ["why", "reason", "reasons", "rationale"];
const GIVING_REASONS: [&str; 7] =
    ["because", ", since ", "so that", "due to", "the reason", "otherwise", "that's why"];
/// The vector of a single word says less, so it takes more similarity to count.
const FLOOR_FOR_ONE_WORD: f32 = 0.3;
/// Hits further down match a stray word, and do not count as uses.
const USED_HITS: usize = 3;

vocabulary! {
    /// What a search goes by.
    pub Signal as "signal" {
        Words = "words",
        Meaning = "meaning",
    }
}

#[derive(Clone, Debug, Default)]
pub struct Query<'a> {
    pub text: &'a str,
    pub facts: bool,
    pub history: bool,
    /// Where the search is made from: its symbols are followed, and its facts may be stale.
    pub project: Option<&'a Project>,
    /// Other projects are searched too, as they are if there is no `project`.
    pub everywhere: bool,
    pub agent: Option<&'a str>,
    pub since: Option<Timestamp>,
    /// Both if none.
    pub by: Option<Signal>,
    pub limit: usize,
}

impl Query<'_> {
    fn scope(&self) -> Option<&Project> {
        self.project.filter(|_| !self.everywhere)
    }

    fn is_narrowed(&self) -> bool {
        self.agent.is_some() || self.since.is_some()
    }

    fn earliest(&self) -> i64 {
        self.since.map_or(i64::MIN, Timestamp::as_millisecond)
    }

    fn covers(&self, corpus: Corpus) -> bool {
        if corpus == Corpus::Facts { self.facts } else { self.history }
    }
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
    /// For a fact that has no word of the query: how the code leads from the one to the other.
    pub via: Option<String>,
    /// For a line of an application's file: that file's path.
    pub file: Option<String>,
    #[serde(flatten)]
    pub origin: Origin,
    /// The roots of the query's words.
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

impl Found {
    /// The session that it was said in.
    pub fn session(&self) -> Option<Session<'_>> {
        match self {
            Self::Fact { fact, .. } => fact.said_in(),
            Self::Turn(turn) => Some(Session { agent: &turn.agent, id: &turn.session }),
        }
    }
}

impl Store {
    /// Best first. Retired and quarantined facts are left out.
    pub fn search(&self, query: &Query) -> Result<Vec<Hit>> {
        let hits = self.peek(query)?;
        self.note_uses(hits.iter().take(USED_HITS).filter_map(|hit| match &hit.found {
            Found::Fact { fact, .. } => Some(&**fact),
            Found::Turn(_) => None,
        }));
        Ok(hits)
    }

    /// As [`Self::search`], but no fact counts as used. It is for a query that is still being typed.
    #[doc(hidden)]
    pub fn peek(&self, query: &Query) -> Result<Vec<Hit>> {
        let text: String = query.text.trim().chars().take(MAX_QUERY_CHARS).collect();
        ensure!(!text.is_empty(), "the query is empty; give a few words to look for");
        let query = &Query { text: &text, ..query.clone() };
        if query.history {
            self.index_history()?;
        }
        for (corpus, most) in MAX_UNEMBEDDED {
            if query.covers(corpus) && query.by != Some(Signal::Words) && self.unwritten.is_none() {
                self.embed_the_last_few(corpus, most);
            }
        }
        let mut hits = self.read(|| {
            let _held = self.index.hold()?;
            let search = Search::new(self, query)?;
            // Turns first, since their words take about as long as the encoder.
            let turns = query.history.then(|| self.turn_hits(&search)).transpose()?;
            let facts = query.facts.then(|| self.fact_hits(&search)).transpose()?;
            Ok(facts.into_iter().chain(turns).flatten().collect::<Vec<_>>())
        })?;
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.truncate(query.limit);
        for hit in &mut hits {
            hit.origin =
                hit.found.session().map(|it| self.origin(it)).transpose()?.unwrap_or_default();
        }
        Ok(hits)
    }

    /// Whether so much has no vector yet that a search may miss what has none of its words.
    pub fn awaits_vectors(&self) -> Result<bool> {
        let Some(encoder) = &self.encoder else { return Ok(false) };
        MAX_UNEMBEDDED.iter().try_fold(false, |awaits, &(corpus, most)| {
            Ok(awaits || self.unembedded(corpus, encoder.id(), most + 1)? > most as usize)
        })
    }
}

/// A query, as it is understood.
struct Search<'a> {
    query: &'a Query<'a>,
    phrases: Phrases,
    meaning: Option<Meaning<'a>>,
    lower_case: String,
    asks_why: bool,
    roots: HashSet<String>,
}

impl<'a> Search<'a> {
    fn new(store: &'a Store, query: &'a Query) -> Result<Self> {
        let has_meaning =
            query.by != Some(Signal::Words) && query.text.contains(char::is_alphabetic);
        let meaning = has_meaning
            .then(|| store.meaning(&[query.text], MAX_QUERY_TOKENS))
            .transpose()?
            .flatten();
        let corpora: Vec<_> = [Corpus::Facts, Corpus::Turns]
            .into_iter()
            .filter(|&corpus| query.covers(corpus))
            .collect();
        let phrases = match query.by {
            Some(Signal::Meaning) => Phrases::default(),
            _ => store.phrases(query.text, &corpora)?,
        };
        let lower_case = query.text.to_lowercase();
        let asks_why =
            lower_case.split(|c: char| !c.is_alphanumeric()).any(|word| ASKING_WHY.contains(&word));
        Ok(Self {
            query,
            phrases,
            meaning,
            lower_case,
            asks_why,
            roots: excerpt::roots(query.text),
        })
    }

    /// How many passages are read. More than are wanted, since their text can change the order.
    fn depth(&self) -> usize {
        self.query.limit.min(i32::MAX as usize) + 30
    }

    fn floor(&self, usual: f32) -> f32 {
        if self.query.text.contains(|c: char| c.is_whitespace() || is_cjk(c)) {
            usual
        } else {
            FLOOR_FOR_ONE_WORD
        }
    }

    fn links(&self) -> Option<(&Project, &str)> {
        self.query
            .project
            .filter(|_| self.query.by != Some(Signal::Meaning))
            .zip(Some(self.query.text))
    }

    /// `score` in the light of the passage's text.
    fn refine(&self, score: f32, text: &str, is_reason: bool) -> f32 {
        let text = text.to_lowercase();
        let is_verbatim = !self.phrases.0.is_empty() && text.contains(&self.lower_case);
        let is_answer =
            self.asks_why && (is_reason || GIVING_REASONS.iter().any(|words| text.contains(words)));
        (score + if is_verbatim { VERBATIM } else { 0.0 }) * if is_answer { REASON } else { 1.0 }
    }

    fn hit(&self, found: Found, score: f32, project: Option<String>) -> Hit {
        let wanted = self.roots.clone();
        Hit {
            found,
            score: f64::from(score).tanh(),
            project,
            via: None,
            file: None,
            origin: Origin::default(),
            wanted,
        }
    }
}
