//! Which fact each of another product's memories became, so that the fact can follow it.

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;

use crate::{Fact, Status, Store, Trust};

/// A row of `imported`. One whose `gist` is 0 is of a memory that its source has dropped, and names
/// its fact only if that retired it.
pub(super) struct Link {
    /// Empty if it became none.
    fact: String,
    /// The gist of the memory, while it lasts.
    pub words: Option<i64>,
    pub at: i64,
}

impl Store {
    /// Empties each parcel of `source` whose id begins with `prefix`, unless it `is_present`.
    pub fn keep_only(
        &self,
        source: &str,
        prefix: &str,
        is_present: &dyn Fn(&str) -> bool,
    ) -> Result<()> {
        let sql = "SELECT id, name FROM sessions JOIN parcels ON session = id
                   WHERE agent = ?1 AND name >= ?2 AND name < ?2 || char(1114111) AND digest NOT NULL";
        let mut gone: Vec<(i64, String)> =
            self.memory.rows(sql, (source, prefix), |row| row.try_into())?;
        gone.retain(|(_, id)| !is_present(id));
        gone.into_iter().try_for_each(|(row, _)| {
            self.write(|| {
                self.withdraw_all_but(row, &HashSet::new())?;
                self.drop_turns("session = ?", row)?;
                self.memory
                    .run("UPDATE parcels SET digest = NULL WHERE session = ?", [row])
                    .map(drop)
            })
        })
    }

    /// It was imported, and stands in the memory that `agent` keeps for itself. A restored parcel
    /// has no digest, and was read on another machine.
    pub(crate) fn is_known_to(&self, fact: &Fact, agent: &str) -> bool {
        let sql = "SELECT count(digest) FROM imported JOIN parcels USING (session)
                   JOIN sessions ON id = session
                   WHERE fact = ? AND gist != 0 AND +agent = ? || '-memory'";
        fact.trust == Trust::Imported
            && self.memory.count(sql, (&fact.id, agent)).is_ok_and(|count| count > 0)
    }

    pub(super) fn link_by_key(&self, key: &str) -> Result<Option<Link>> {
        let sql = "SELECT fact, nullif(gist, 0), at FROM imported WHERE key = ?";
        self.memory.row(sql, [key], |row| {
            Ok(Link { fact: row.get(0)?, words: row.get(1)?, at: row.get(2)? })
        })
    }

    /// From now on the memory is `fact`. What it was before is retired.
    pub(super) fn relink(
        &self,
        key: &str,
        row: i64,
        fact: Option<&Fact>,
        words: i64,
        at: Timestamp,
    ) -> Result<()> {
        let id = fact.map_or("", |fact| &fact.id);
        self.followed(key)?.filter(|old| old.id != id).map(|old| self.retract(&old)).transpose()?;
        if fact.is_some_and(Fact::is_live) {
            self.memory.run("UPDATE imported SET fact = '' WHERE fact = ? AND gist = 0", [id])?;
        }
        self.write_link(key, row, id, words, at)
    }

    /// The memory has new `words` that are not taken in, and stays the fact that it was.
    pub(super) fn pass_over(&self, key: &str, row: i64, words: i64, at: Timestamp) -> Result<()> {
        let link = self.link_by_key(key)?.filter(|link| link.words.is_some());
        self.write_link(key, row, &link.map(|link| link.fact).unwrap_or_default(), words, at)
    }

    /// It is remembered, so that an older copy of the source does not bring the memory back.
    pub(super) fn withdraw(&self, key: &str, row: i64, at: Timestamp) -> Result<()> {
        let fact = self.followed(key)?;
        fact.as_ref().map(|fact| self.retract(fact)).transpose()?;
        let earlier =
            self.link_by_key(key)?.filter(|link| link.words.is_none()).map(|link| link.fact);
        self.write_link(key, row, &fact.map(|it| it.id).or(earlier).unwrap_or_default(), 0, at)
    }

    pub(super) fn withdraw_all_but(&self, row: i64, kept: &HashSet<&String>) -> Result<()> {
        let sql = "SELECT key FROM imported WHERE session = ? AND gist != 0";
        let keys = self.memory.rows(sql, [row], |row| row.get::<_, String>(0))?;
        let mut gone = keys.iter().filter(|key| !kept.contains(key));
        gone.try_for_each(|key| self.withdraw(key, row, Timestamp::UNIX_EPOCH))
    }

    /// The fact that only this memory says, unless the person has taken it over or retired it.
    pub(super) fn followed(&self, key: &str) -> Result<Option<Fact>> {
        let sql = "SELECT fact FROM imported AS own WHERE key = ? AND gist != 0 AND fact != ''
                   AND NOT EXISTS (SELECT 1 FROM imported WHERE fact = own.fact AND key != own.key AND gist != 0)";
        let Some(id) = self.memory.value::<String>(sql, [key])? else { return Ok(None) };
        let is_followed = |fact: &Fact| {
            fact.trust == Trust::Imported && fact.status != Status::Retired && !fact.pinned
        };
        Ok(self.select("fact = ? AND standing = 'current'", [id])?.into_iter().find(is_followed))
    }

    /// Its source retired it, and not the person or a newer fact.
    pub(super) fn was_withdrawn(&self, fact: &Fact) -> Result<bool> {
        let sql = "SELECT count(*) FROM imported WHERE fact = ? AND gist = 0";
        Ok(fact.status == Status::Retired && self.memory.count(sql, [&fact.id])? > 0)
    }

    /// Then no edit of the memory brings it back.
    pub(super) fn was_erased(&self, link: &Link) -> Result<bool> {
        Ok(link.words.is_some() && self.is_erased(&link.fact)?)
    }

    fn write_link(&self, key: &str, row: i64, fact: &str, words: i64, at: Timestamp) -> Result<()> {
        let sql =
            "INSERT OR REPLACE INTO imported (key, session, fact, gist, at) VALUES (?, ?, ?, ?, ?)";
        self.memory.run(sql, (key, row, fact, words, at.as_millisecond())).map(drop)
    }
}
