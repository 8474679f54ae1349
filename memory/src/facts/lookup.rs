//! Finds facts by id, by wording and by status.

use std::collections::HashSet;

use anyhow::{Result, bail};
use rusqlite::Params;

use super::Fact;
use crate::id::prefix_range;
use crate::{Project, Scope, Status, Store};

/// Which facts to list. They come newest first.
#[derive(Clone, Debug)]
pub struct Listing {
    /// Every status if none.
    pub status: Option<Status>,
    pub offset: usize,
    pub limit: Option<usize>,
}

/// Nothing has the id that was asked for.
#[derive(Debug)]
pub struct NotFound(pub(crate) String);

impl std::fmt::Display for NotFound {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "no fact has the id {:?}; `crosslore list` and `crosslore search` show ids",
            self.0
        )
    }
}

impl std::error::Error for NotFound {}

impl Store {
    pub fn list(&self, project: &Project, listing: &Listing) -> Result<Vec<Fact>> {
        let end = listing.offset.saturating_add(listing.limit.unwrap_or(usize::MAX));
        let mut page = self.read(|| {
            let _held = self.index.hold()?;
            let newest = self.newest(project, listing.status, end)?;
            let facts = newest.into_iter().skip(listing.offset).map(|seq| self.fact_at(seq));
            facts.filter_map(Result::transpose).collect::<Result<Vec<_>>>()
        })?;
        self.appraise(project, &mut page)?;
        Ok(page)
    }

    /// The `seq` of one fact of each of the `most` newest groups. It reads no body.
    fn newest(&self, project: &Project, status: Option<Status>, most: usize) -> Result<Vec<i64>> {
        let sql = format!(
            "SELECT seq, gist, iif(expires_at <= ?1, 'retired', status) AS shown FROM versions
             WHERE +{} AND standing = 'current' AND ifnull(shown = ?2, 1)
             ORDER BY at DESC, seq DESC LIMIT ?3",
            project.holds()
        );
        let mut depth = i64::try_from(most).unwrap_or(i64::MAX);
        loop {
            let params = (self.now().as_millisecond(), status, depth);
            let mut rows: Vec<(i64, i64, Status)> =
                self.index.rows(&sql, params, |row| row.try_into())?;
            let (is_all, mut groups) = ((rows.len() as i64) < depth, HashSet::new());
            rows.retain(|&(_, gist, status)| groups.insert((gist, status)));
            if is_all || rows.len() >= most {
                return Ok(rows.into_iter().take(most).map(|row| row.0).collect());
            }
            depth = depth.saturating_mul(2);
        }
    }

    /// Of those that have not expired.
    pub fn count(&self, project: &Project, status: Status) -> Result<usize> {
        let (holds, unexpired) = (project.holds(), self.unexpired());
        let sql = format!(
            "SELECT count(*) FROM versions WHERE {holds} AND standing = 'current' AND status = ?
             AND {unexpired}"
        );
        self.read(|| self.index.count(&sql, [status]))
    }

    /// A condition for SQL. The time is rounded so that statements can be used again.
    pub(crate) fn unexpired(&self) -> String {
        format!("ifnull(expires_at > {}000, 1)", self.now().as_second())
    }

    /// The fact of `project` whose id begins with `id`. Fails with [`NotFound`] if there is none.
    pub fn fact(&self, project: &Project, id: &str) -> Result<Fact> {
        let condition = format!(
            "fact >= ? AND fact < ? AND +{} AND standing = 'current' LIMIT 6",
            project.holds()
        );
        let mut found = self.read(|| self.select(&condition, prefix_range(id)))?;
        if found.is_empty() {
            let sql = "SELECT survivor FROM merges WHERE fact >= ? AND fact < ?";
            if let Some(survivor) = self.memory.value::<String>(sql, prefix_range(id))? {
                return self.fact(project, &survivor);
            }
        }
        if found.len() > 1 {
            let ids: Vec<_> = found.iter().take(5).map(|fact| fact.id.as_str()).collect();
            bail!("several facts begin with {id:?} ({}); give more of the id", ids.join(", "));
        }
        self.appraise(project, &mut found)?;
        Ok(found.pop().ok_or_else(|| NotFound(id.into()))?)
    }

    /// Like [`Self::fact`], but a whole id is also found in other projects.
    pub fn fact_anywhere(&self, project: &Project, id: &str) -> Result<Fact> {
        self.fact(project, id).or_else(|error| {
            self.read(|| self.select("fact = ? AND standing = 'current'", [prefix_range(id).0]))?
                .pop()
                .ok_or(error)
        })
    }

    /// Every version of `fact`, oldest first.
    pub fn versions(&self, fact: &Fact) -> Result<Vec<Fact>> {
        self.read(|| self.versions_of(fact))
    }

    pub(crate) fn versions_of(&self, fact: &Fact) -> Result<Vec<Fact>> {
        self.select("fact = ? AND +space = ? ORDER BY at, seq", (&fact.id, fact.filing.space))
    }

    pub(crate) fn current(&self, space: i64, id: &str) -> Result<Fact> {
        let mut found =
            self.select("fact = ? AND +space = ? AND standing = 'current'", (id, space))?;
        Ok(found.pop().ok_or_else(|| NotFound(id.into()))?)
    }

    /// `fact` as it is now, and then its duplicates.
    pub(crate) fn group(&self, project: &Project, fact: &Fact) -> Result<Vec<Fact>> {
        let space = fact.filing.space;
        let fact = self.current(space, &fact.id)?;
        let near = if project.has(&fact) { project.holds() } else { format!("space = {space}") };
        let condition = format!("gist = ? AND +{near} AND standing = 'current' AND seq != ?");
        let mut duplicates = self.select(&condition, (fact.filing.gist, fact.filing.seq))?;
        // What I do with a private note is nothing to a teammate who says the same.
        duplicates.retain(|other| other.filing.is_mine || fact.scope == Scope::Project);
        Ok([fact].into_iter().chain(duplicates).collect())
    }

    /// The current version of the fact with this whole id, in each space of `project` that has it.
    pub(crate) fn with_id(&self, project: &Project, id: &str) -> Result<Vec<Fact>> {
        self.select(&format!("fact = ? AND +{} AND standing = 'current'", project.holds()), [id])
    }

    /// Versions with this wording, best first: current before past, and live before retired.
    pub(crate) fn with_gist(&self, project: &Project, gist: i64) -> Result<Vec<Fact>> {
        let condition = format!("gist = ? AND +{} AND status != 'filed'", project.holds());
        let mut found = self.select(&condition, [gist])?;
        found.sort_by_key(|fact| (fact.filing.standing, fact.status, fact.filing.seq));
        Ok(found)
    }

    pub(crate) fn fact_at(&self, seq: i64) -> Result<Option<Fact>> {
        Ok(self.select("seq = ?", [seq])?.pop())
    }

    /// A `+` before a column keeps SQLite from choosing that column's index over a narrower one.
    pub(crate) fn select(&self, condition: &str, params: impl Params) -> Result<Vec<Fact>> {
        let (sql, now) =
            (format!("SELECT {} FROM versions WHERE {condition}", Fact::COLUMNS), self.now());
        self.index.rows(&sql, params, |row| Fact::from_row(row, now, &self.me.borrow()))
    }
}

/// Keeps the first fact of each group.
pub(crate) fn one_of_each_group(mut facts: Vec<Fact>) -> Vec<Fact> {
    let mut groups = HashSet::new();
    facts.retain(|fact| groups.insert((fact.filing.gist, fact.status)));
    facts
}
