//! Erases a fact for real: its bodies, its source sentences, their echoes, and every copy that the
//! database files still hold.

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::Fact;
use crate::history::Trace;
use crate::log::{Action, Event, Standing};
use crate::store::timestamp;
use crate::team::wire::Role;
use crate::text::{essence, gist};
use crate::{Project, Scope, Status, Store};

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Erasure {
    pub scrubbed_turns: usize,
    pub scrubbed_files: usize,
    /// The ids of the facts in the group that are gone.
    pub erased: Vec<String>,
    /// The id and the first author of each that was retired instead.
    pub spared: Vec<(String, String)>,
}

type Doomed = (Vec<Vec<Fact>>, Vec<(Fact, String)>);

/// Where a fact is repeated.
#[derive(Default)]
pub(crate) struct Remains {
    traces: Vec<Trace>,
    turns: Vec<i64>,
    /// A space of the project that it is in, unless it is global.
    reach: Option<i64>,
}

impl Store {
    pub fn forget(&self, project: &Project, fact: &Fact) -> Result<Erasure> {
        self.forget_as(Role::Admin, project, fact)
    }

    /// Only an admin erases a fact that a teammate first wrote. Others retire it.
    #[doc(hidden)]
    pub fn forget_as(&self, role: Role, project: &Project, fact: &Fact) -> Result<Erasure> {
        // Reading all of history takes a while, so it is done before hooks are locked out.
        let known = self.read(|| Ok(self.doomed(role, project, fact)?.0.concat()))?;
        let remains = self.remains_of(&known)?;
        let erasure = self.write(|| self.erase(role, project, fact, &remains))?;
        self.purge().context(
            "the fact is forgotten, but the files may still hold a copy; run this command again",
        )?;
        Ok(erasure)
    }

    /// Call it inside [`Self::write`].
    pub(crate) fn erase(
        &self,
        role: Role,
        project: &Project,
        fact: &Fact,
        remains: &Remains,
    ) -> Result<Erasure> {
        let (doomed, spared) = self.doomed(role, project, fact)?;
        let (versions, now) = (doomed.concat(), self.now());
        versions.iter().try_for_each(|version| self.mark_forgotten(version, now))?;
        doomed
            .iter()
            .filter_map(|versions| versions.first())
            .try_for_each(|fact| self.append_erasure(fact))?;
        spared.iter().try_for_each(|(fact, _)| self.retract(fact))?;
        Ok(Erasure {
            erased: doomed
                .iter()
                .filter_map(|versions| Some(versions.first()?.id.clone()))
                .collect(),
            spared: spared.into_iter().map(|(fact, author)| (fact.id, author)).collect(),
            ..self.scrub_remains(project, &versions, remains)?
        })
    }

    /// The group of `fact`: the versions of each fact that `role` may erase, and the other facts
    /// with their first authors.
    fn doomed(&self, role: Role, project: &Project, fact: &Fact) -> Result<Doomed> {
        let (mut doomed, mut spared) = (Vec::new(), Vec::new());
        // The role is that in `project`, and says nothing of another's team.
        let role = if project.has(fact) { role } else { role.min(Role::Writer) };
        for fact in self.with_retired_copies(project, self.group(project, fact)?)? {
            let versions = self.versions_of(&fact)?;
            let first = versions.iter().min_by_key(|version| version.filing.seq);
            match first.filter(|first| !first.filing.is_mine && role < Role::Admin) {
                Some(first) => spared.push((fact, first.author.clone().unwrap_or_default())),
                None => doomed.push(versions),
            }
        }
        Ok((doomed, spared))
    }

    /// A move to another scope leaves one behind, in the words that the fact had then.
    fn with_retired_copies(&self, project: &Project, mut facts: Vec<Fact>) -> Result<Vec<Fact>> {
        let mut done = 0;
        while let Some(fact) = facts.get(done).filter(|fact| project.has(fact)).cloned() {
            for version in self.versions_of(&fact)? {
                let mut copies = self.with_gist(project, version.filing.gist)?;
                copies.retain(|copy| {
                    let is_retired =
                        (copy.filing.standing, copy.status) == (Standing::Current, Status::Retired);
                    is_retired && copy.filing.is_mine && facts.iter().all(|it| it.id != copy.id)
                });
                facts.extend(copies);
            }
            done += 1;
        }
        Ok(facts)
    }

    /// Of versions of facts that are all in one project.
    pub(crate) fn remains_of(&self, versions: &[Fact]) -> Result<Remains> {
        let traces: Vec<_> =
            versions.iter().map(|fact| Trace::new(&fact.text, fact.why.as_deref())).collect();
        let is_global = versions.iter().any(|fact| fact.scope == Scope::Global);
        let reach = versions.first().filter(|_| !is_global).map(|fact| fact.filing.space);
        Ok(Remains { turns: self.turns_that_repeat(&traces, reach)?, traces, reach })
    }

    /// Call it inside [`Self::write`].
    pub(crate) fn scrub_remains(
        &self,
        project: &Project,
        versions: &[Fact],
        Remains { traces, turns, reach }: &Remains,
    ) -> Result<Erasure> {
        self.erase_handoffs_with(traces, &reach.map_or("1".into(), |_| project.holds()))?;
        Ok(Erasure {
            scrubbed_turns: self.scrub_history(versions, traces, turns)?,
            scrubbed_files: self.scrub_files(versions, traces, *reach)?,
            ..Erasure::default()
        })
    }

    /// Keeps the wording of `version`, and its reason, from coming back.
    pub(crate) fn mark_forgotten(&self, version: &Fact, at: Timestamp) -> Result<()> {
        let reason = version.why.as_deref().and_then(essence);
        let mut all = hashes(&version.text).into_iter().chain(reason);
        all.try_for_each(|hash| self.mark(hash, version.filing.space, at))
    }

    pub(crate) fn mark(&self, hash: i64, space: i64, at: Timestamp) -> Result<()> {
        let sql = "INSERT INTO forgotten (gist, space, at) VALUES (?1, ?2, ?3)
                   ON CONFLICT DO UPDATE SET at = max(at, ?3)";
        self.memory.run(sql, (hash, space, at.as_millisecond())).map(drop)
    }

    /// Finishes an erasure that was cut short. Says whether `id` is that of an erased fact.
    pub fn forget_again(&self, id: &str) -> Result<bool> {
        let is_erased = self.is_erased(&crate::id::prefix_range(id).0)?;
        if is_erased {
            self.purge()?;
        }
        Ok(is_erased)
    }

    pub(crate) fn is_erased(&self, id: &str) -> Result<bool> {
        let sql = "SELECT count(*) FROM events WHERE fact = ? AND header ->> 'kind' = 'erase'";
        Ok(self.memory.count(sql, [id])? > 0)
    }

    /// Only the event: history keeps the words.
    pub(crate) fn append_erasure(&self, fact: &Fact) -> Result<()> {
        let erasure = Event::without_body(Action::Erase, &fact.id, Vec::new(), self.now())?;
        self.append(fact.filing.space, &erasure)
    }

    /// When a fact with this wording was last erased.
    pub(crate) fn forgotten_at(&self, project: &Project, text: &str) -> Result<Option<Timestamp>> {
        let sql =
            format!("SELECT max(at) FROM forgotten WHERE gist IN (?, ?) AND {}", project.heeds());
        Ok(self.memory.value(&sql, hashes(text))?.map(timestamp))
    }

    /// The person has said it again.
    pub(crate) fn unmark_forgotten(&self, project: &Project, text: &str) -> Result<()> {
        self.memory
            .run(
                &format!("DELETE FROM forgotten WHERE gist IN (?, ?) AND {}", project.holds()),
                hashes(text),
            )
            .map(drop)
    }

    pub(crate) fn purge(&self) -> Result<()> {
        self.memory.checkpoint()?;
        self.index.ensure_on_disk()?;
        self.index.remove_other_layouts();
        self.index_history()?;
        self.index.prune_lost_symbols()?;
        self.index.checkpoint()
    }
}

pub(crate) fn hashes(text: &str) -> [i64; 2] {
    [gist(text), essence(text).unwrap_or(gist(text))]
}
