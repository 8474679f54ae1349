//! Erases a fact for real: its bodies, its source sentences, their echoes, and every copy that the
//! database files still hold.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::Fact;
use crate::history::Trace;
use crate::log::{Action, Event};
use crate::store::timestamp;
use crate::text::{essence, gist};
use crate::{Project, Scope, Store};

#[derive(Debug)]
#[non_exhaustive]
pub struct Erasure {
    pub scrubbed_turns: usize,
    pub scrubbed_files: usize,
}

impl Store {
    pub fn forget(&self, project: &Project, fact: &Fact) -> Result<Erasure> {
        let versions = || -> Result<Vec<Fact>> {
            let versions: Result<Vec<_>> =
                self.group(project, fact)?.iter().map(|fact| self.versions_of(fact)).collect();
            Ok(versions?.concat())
        };
        // Reading all of history takes a while, so it is done before hooks are locked out.
        let known = self.read(versions)?;
        let traces: Vec<_> =
            known.iter().map(|fact| Trace::new(&fact.text, fact.why.as_deref())).collect();
        let is_global = known.iter().any(|fact| fact.scope == Scope::Global);
        let reach = (!is_global).then_some(fact.filing.space);
        let echoes = self.turns_that_repeat(&traces, reach)?;

        let erasure = self.write(|| {
            let group = self.group(project, fact)?;
            for version in versions()? {
                let reason = version.why.as_deref().and_then(essence);
                for hash in hashes(&version.text).into_iter().chain(reason) {
                    let row = (hash, version.filing.space, self.now().as_millisecond());
                    self.memory.run(
                        "INSERT OR REPLACE INTO forgotten (gist, space, at) VALUES (?, ?, ?)",
                        row,
                    )?;
                }
            }
            for fact in &group {
                self.append(
                    fact.filing.space,
                    &Event::without_body(Action::Erase, &fact.id, Vec::new(), self.now())?,
                )?;
            }
            self.erase_handoffs_with(
                &traces,
                &if is_global { "1".into() } else { project.holds() },
            )?;
            Ok(Erasure {
                scrubbed_turns: self.scrub_history(&group, &traces, &echoes)?,
                scrubbed_files: self.scrub_files(&known, &traces, reach)?,
            })
        })?;
        self.purge().context(
            "the fact is forgotten, but the files may still hold a copy; run this command again",
        )?;
        Ok(erasure)
    }

    /// Finishes an erasure that was cut short. Says whether `id` is that of an erased fact.
    pub fn forget_again(&self, id: &str) -> Result<bool> {
        let sql = "SELECT count(*) FROM events WHERE fact = ? AND header ->> 'kind' = 'erase'";
        let is_erased = self.memory.count(sql, [crate::id::prefix_range(id).0])? > 0;
        if is_erased {
            self.purge()?;
        }
        Ok(is_erased)
    }

    /// When a fact with this wording was last erased.
    pub(crate) fn forgotten_at(&self, project: &Project, text: &str) -> Result<Option<Timestamp>> {
        let sql =
            format!("SELECT max(at) FROM forgotten WHERE gist IN (?, ?) AND {}", project.heeds());
        Ok(self.memory.value(&sql, hashes(text))?.map(timestamp))
    }

    /// The person has said it again.
    pub(super) fn unmark_forgotten(&self, project: &Project, text: &str) -> Result<()> {
        self.memory
            .run(
                &format!("DELETE FROM forgotten WHERE gist IN (?, ?) AND {}", project.holds()),
                hashes(text),
            )
            .map(drop)
    }

    pub(crate) fn purge(&self) -> Result<()> {
        self.memory.checkpoint()?;
        ensure!(!self.index.is_scratch(), "the index cannot be written; check its permissions");
        self.index_history()?;
        self.index.prune_lost_symbols()?;
        self.index.checkpoint()
    }
}

fn hashes(text: &str) -> [i64; 2] {
    [gist(text), essence(text).unwrap_or(gist(text))]
}
