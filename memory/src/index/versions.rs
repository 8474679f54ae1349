//! Folds one fact into its rows of `versions`, with its words and its place in the tally.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::{Corpus, Index};
use crate::facts::{Upkeep, anchors};
use crate::log::{self, Action, Standing};
use crate::store::{Database, timestamp};
use crate::text::{gist, searchable};
use crate::{Scope, Status};

impl Index {
    pub(super) fn refold(&self, memory: &Database, space: i64, fact: &str) -> Result<()> {
        let old = self.remove_versions(space, fact)?;
        let new = self.add_versions(memory, space, fact)?;
        // After a use or a confirmation the words are the same, and FTS5 is slow to drop them.
        if old == new.as_ref().map(|new| new.0) {
            return Ok(());
        }
        if let Some(seq) = old {
            self.run("DELETE FROM fact_words WHERE rowid = ?", [seq])?;
        }
        if let Some((seq, words)) = new {
            let sql = "INSERT INTO fact_words (rowid, words) VALUES (?, ?)";
            self.run(sql, (seq, searchable(&words)))?;
            self.add_passage(Corpus::Facts, seq, &words)?;
        }
        // Last, so that a new version with the same words keeps the vector.
        old.map_or(Ok(()), |seq| self.remove_passage(Corpus::Facts, seq))
    }

    /// Returns the `seq` of the current one.
    pub(super) fn remove_versions(&self, space: i64, fact: &str) -> Result<Option<i64>> {
        let sql = "DELETE FROM versions WHERE fact = ? AND space = ?
                   RETURNING seq, standing, status, expires_at IS NULL";
        let rows: Vec<(i64, Standing, Status, bool)> =
            self.rows(sql, (fact, space), |row| row.try_into())?;
        let current = rows.into_iter().find(|row| row.1 == Standing::Current);
        current
            .map(|(seq, _, status, lasts)| {
                self.tally(space, status, -i64::from(lasts)).map(|()| seq)
            })
            .transpose()
    }

    fn tally(&self, space: i64, status: Status, change: i64) -> Result<()> {
        if change != 0 && matches!(status, Status::Active | Status::Candidate) {
            let sql = "INSERT INTO tallies VALUES (?1, ?2) ON CONFLICT DO UPDATE SET lasting = lasting + ?2";
            self.run(sql, (space, change))?;
        }
        Ok(())
    }

    /// How many facts that meet `condition`, which is on their space, can be searched at `now`.
    pub fn count_searchable(&self, condition: &str, now: Timestamp) -> Result<usize> {
        let sql = format!(
            "SELECT (SELECT ifnull(sum(lasting), 0) FROM tallies WHERE {condition}) + count(*)
             FROM versions INDEXED BY perishable_versions WHERE {condition} AND expires_at > ?
             AND standing = 'current' AND status IN ('active', 'candidate')"
        );
        self.count(&sql, [now.as_millisecond()])
    }

    /// Returns the `seq` and the words of the current one.
    pub(super) fn add_versions(
        &self,
        memory: &Database,
        space: i64,
        fact: &str,
    ) -> Result<Option<(i64, String)>> {
        let entries = log::entries_of(memory, space, fact)?;
        let mut replaced = BTreeSet::new();
        for entry in &entries {
            if self
                .value::<bool>(
                    "SELECT 1 FROM replaced WHERE event = ? AND space = ?",
                    (&entry.id, space),
                )?
                .is_some()
            {
                replaced.insert(entry.id.as_str());
            }
        }
        let Some(folded) = log::fold(&entries, &replaced) else { return Ok(None) };
        let scope: Option<Scope> =
            memory.value("SELECT scope FROM spaces WHERE id = ?", [space])?;
        let sql = "SELECT count, at FROM uses WHERE fact = ?";
        let (uses, used_at) = memory.row(sql, [fact], |row| row.try_into())?.unwrap_or((0, 0));
        let upkeep = Upkeep {
            affirmed_at: folded.affirmed_at,
            used_at: timestamp(used_at),
            repeats: folded.confirmations,
            uses,
        };
        let news = entries
            .iter()
            .filter(|entry| matches!(entry.header.action, Action::Put | Action::Confirm));
        let arrived_at = news.map(|entry| entry.received_at).max().unwrap_or_default();
        let mut current = None;
        for version in &folded.versions {
            let (entry, body) = (version.entry, version.body);
            let expires_at = upkeep.expires_at(body, version.status, arrived_at);
            let is_shown =
                version.standing == Standing::Current && version.status != Status::Retired;
            self.run(
                "INSERT INTO versions
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    entry.seq,
                    space,
                    scope.unwrap_or(Scope::Personal),
                    fact,
                    entry.id,
                    version.author,
                    version.standing,
                    version.status,
                    gist(&body.text),
                    upkeep.rank(body),
                    folded.created_at.as_millisecond(),
                    entry.header.at.as_millisecond(),
                    upkeep.affirmed_at.as_millisecond(),
                    used_at,
                    upkeep.repeats,
                    uses,
                    expires_at.map(|at| at.as_millisecond()),
                    body.folder,
                    body.branch,
                    (is_shown && !body.conflicts.is_empty()).then(|| body.conflicts.join(" ")),
                    !anchors(body).is_empty(),
                    serde_json::to_string(body)?,
                ],
            )?;
            if version.standing == Standing::Current {
                self.tally(space, version.status, expires_at.is_none().into())?;
                self.tie(entry.seq, body)?;
                let words = format!("{}\n{}", body.text, body.why.as_deref().unwrap_or_default());
                current = Some((entry.seq, words));
            }
        }
        Ok(current)
    }
}
