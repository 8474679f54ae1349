//! The facts of a project by kind, narrowed as a person types.
//!
//! A search needs whole words and leaves retired facts out, so this reads every fact instead.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use serde::Deserialize;

use super::Fact;
use crate::log::ME;
use crate::{Kind, Project, Scope, Status, Store};

#[derive(Clone, Copy, Debug)]
pub struct Filter<'a> {
    /// Each must be somewhere in the text, the reason or the id, in any letter case.
    pub words: &'a str,
    pub status: Status,
    pub kind: Option<Kind>,
    pub scope: Option<Scope>,
    /// An agent or a teammate.
    pub from: Option<&'a str>,
    pub only_pinned: bool,
    /// These two count within each kind.
    pub offset: usize,
    pub limit: usize,
}

#[derive(Debug, Default)]
pub struct Catalogue {
    /// Pinned ones first, and then the newest.
    pub facts: BTreeMap<Kind, Vec<Fact>>,
    /// How many the filter would let through with each kind.
    pub kinds: BTreeMap<Kind, usize>,
    /// How many there are, whatever the filter.
    pub statuses: BTreeMap<Status, usize>,
    /// All that `from` can be.
    pub sources: BTreeSet<String>,
}

/// The parts of a body that a pass over many facts needs.
#[derive(Deserialize)]
pub(crate) struct Glimpse<'a> {
    #[serde(borrow)]
    pub text: Cow<'a, str>,
    pub why: Option<String>,
    pub kind: Kind,
    pub status: Status,
    pub pinned: bool,
    pub agent: Option<String>,
}

impl Filter<'_> {
    /// Whether `fact` meets all of it but the words.
    pub fn admits(&self, fact: &Fact) -> bool {
        let sources = [fact.agent.as_deref(), fact.author.as_deref()];
        self.kind.is_none_or(|kind| kind == fact.kind)
            && self.admits_labels(fact.status, fact.scope, sources, fact.pinned)
    }

    fn admits_labels(
        &self,
        status: Status,
        scope: Scope,
        sources: [Option<&str>; 2],
        is_pinned: bool,
    ) -> bool {
        status == self.status
            && self.scope.is_none_or(|wanted| wanted == scope)
            && (self.from.is_none() || sources.contains(&self.from))
            && (is_pinned || !self.only_pinned)
    }
}

impl Store {
    pub fn catalogue(&self, project: &Project, filter: &Filter) -> Result<Catalogue> {
        let mut catalogue = self.read(|| {
            let _held = self.index.hold()?;
            let mut catalogue = Catalogue::default();
            for (kind, mut found) in self.sift(project, filter, &mut catalogue)? {
                catalogue.kinds.insert(kind, found.len());
                if filter.kind.is_none_or(|wanted| wanted == kind) {
                    found.sort_by_key(|&(is_pinned, _)| !is_pinned);
                    let page = found.iter().skip(filter.offset).take(filter.limit);
                    let facts = page.filter_map(|&(_, seq)| self.fact_at(seq).transpose());
                    catalogue.facts.insert(kind, facts.collect::<Result<_>>()?);
                }
            }
            Ok(catalogue)
        })?;
        self.appraise(project, catalogue.facts.values_mut().flatten())?;
        Ok(catalogue)
    }

    /// For one fact of each group that passes, newest first: whether it is pinned, and its `seq`.
    fn sift(
        &self,
        project: &Project,
        filter: &Filter,
        catalogue: &mut Catalogue,
    ) -> Result<BTreeMap<Kind, Vec<(bool, i64)>>> {
        let sql = format!(
            "SELECT seq, gist, iif(expires_at <= ?, 'retired', status), scope, fact, author, body
             FROM versions WHERE +{} AND standing = 'current' ORDER BY at DESC, seq DESC",
            project.holds()
        );
        let words: Vec<_> = filter.words.split_whitespace().map(str::to_lowercase).collect();
        let (mut counted, mut shown) = (HashSet::new(), HashSet::new());
        let mut found = BTreeMap::<_, Vec<_>>::new();
        self.index.each(&sql, [self.now().as_millisecond()], |row| {
            let text = |column| Ok::<_, anyhow::Error>(row.get_ref(column)?.as_str()?);
            let (group, body): ((i64, Status), Glimpse) =
                ((row.get(1)?, row.get(2)?), serde_json::from_str(text(6)?)?);
            let (id, author) = (text(4)?, Some(text(5)?).filter(|author| *author != ME));
            let sources = [body.agent.as_deref(), author];
            catalogue.sources.extend(sources.into_iter().flatten().map(String::from));
            *catalogue.statuses.entry(group.1).or_default() += usize::from(counted.insert(group));
            let has_words = || {
                let why = body.why.as_deref().unwrap_or_default();
                let all = format!("{}\n{why}", body.text).to_lowercase();
                words.iter().all(|word| all.contains(word) || id == word)
            };
            if filter.admits_labels(group.1, row.get(3)?, sources, body.pinned)
                && (words.is_empty() || has_words())
                && shown.insert(group)
            {
                found.entry(body.kind).or_default().push((body.pinned, row.get(0)?));
            }
            Ok(())
        })?;
        Ok(found)
    }
}
