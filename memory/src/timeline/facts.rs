//! The timeline's facts: those that are briefed, or once were.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Happening, Mark, Moment, Span};
use crate::store::timestamp;
use crate::{Fact, Project, Scope, Store};

impl Store {
    pub(super) fn fact_marks(&self, project: &Project, span: &Span) -> Result<Vec<(i64, Mark)>> {
        // To pin or confirm a fact does not move it, and its duplicates are one moment.
        let sql = format!(
            "SELECT seq, scope, min((SELECT min(at) FROM versions AS same
                                     WHERE same.fact = versions.fact AND +same.gist = versions.gist)) AS said
             FROM versions WHERE {} AND standing = 'current'
             AND (status = 'active' OR status = 'retired' AND body ->> 'status' = 'active')
             AND (?1 IS NULL OR body ->> 'agent' = ?1)
             GROUP BY gist, status HAVING said >= ?2 ORDER BY seq",
            project.holds()
        );
        let facts: Vec<(i64, Scope, i64)> =
            self.index.rows(&sql, (span.agent, span.earliest()), |row| row.try_into())?;
        let tied = span.path.map(|path| self.tied_to(project, path)).transpose()?;
        let mut marks = Vec::new();
        for (seq, scope, at) in facts {
            if tied.as_ref().is_none_or(|tied| tied.contains(&seq))
                && (scope != Scope::Global || self.was_said_here(project, &self.version(seq)?)?)
            {
                marks.push((at, Mark::Fact { seq }));
            }
        }
        Ok(marks)
    }

    pub(super) fn fact_moment(&self, seq: i64, at: i64) -> Result<Moment> {
        let Fact { id, text, why, kind, status, trust, agent, session, .. } = self.version(seq)?;
        let what = Happening::Fact { id, text, why, kind, status, trust };
        Ok(Moment { what, at: timestamp(at), agent, session })
    }

    /// The facts that name `path`, a folder around it, or a file or symbol in it.
    fn tied_to(&self, project: &Project, path: &str) -> Result<HashSet<i64>> {
        let sql = format!(
            "SELECT seq, value FROM versions, json_each(body, '$.paths')
             WHERE {} AND standing = 'current'",
            project.holds()
        );
        let named: Vec<(i64, String)> = self.index.rows(&sql, (), |row| row.try_into())?;
        let asked = Path::new(path);
        // People say `db.rs` for `src/db.rs`, unless there is one at the top too.
        let is_short = |name: &str| {
            asked.is_relative()
                && asked.ends_with(name)
                && !project.place.checkout.join(name).exists()
        };
        let is_tied = |name: &str| {
            asked.starts_with(name) || Path::new(name).starts_with(asked) || is_short(name)
        };
        let by_path = named.iter().filter(|(_, name)| !name.is_empty() && is_tied(name));
        Ok(by_path
            .map(|(seq, _)| *seq)
            .chain(self.facts_naming_symbols_in(project, path)?)
            .collect())
    }

    fn was_said_here(&self, project: &Project, fact: &Fact) -> Result<bool> {
        let sql =
            format!("SELECT 1 FROM sessions WHERE agent = ? AND name = ? AND {}", project.holds());
        Ok(self.memory.count(&sql, (&fact.agent, &fact.session))? > 0)
    }

    fn version(&self, seq: i64) -> Result<Fact> {
        self.fact_at(seq)?.context("a fact is gone")
    }
}
