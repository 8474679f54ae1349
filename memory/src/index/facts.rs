//! Keeps the index's facts equal to the fold of the log.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Index;
use crate::Scope;
use crate::facts::rank;
use crate::log::{self, Header, Standing};
use crate::store::Database;
use crate::text::{gist, searchable};

const EVENTS: &str = "events";
const MARK: &str = "SELECT hex(chain) FROM events WHERE seq = ?";

impl Index {
    pub fn has_all_events(&self, memory: &Database) -> Result<bool> {
        let followed = self.progress(memory, EVENTS, MARK)?;
        Ok(followed == Some(memory.value("SELECT max(seq) FROM events", ())?.unwrap_or(0)))
    }

    /// Folds again each fact that a new event touches. Call it inside a transaction.
    pub fn follow_events(&self, memory: &Database) -> Result<()> {
        let followed = self.progress(memory, EVENTS, MARK)?;
        if followed.is_none() {
            self.script(
                "DELETE FROM versions; DELETE FROM replaced; DELETE FROM fact_words;
                 DELETE FROM progress WHERE source = 'events'",
            )?;
        }
        let events: Vec<(i64, i64, String, String, String)> = memory.rows(
            "SELECT seq, space, fact, header, hex(chain) FROM events WHERE seq > ? ORDER BY seq",
            [followed.unwrap_or(0)],
            |row| row.try_into(),
        )?;
        let mut touched = Vec::new();
        for (_, space, fact, header, _) in &events {
            touched.push((*space, fact.clone()));
            for loser in
                serde_json::from_str(header).map_or(Vec::new(), |header: Header| header.replaces)
            {
                self.run("INSERT OR IGNORE INTO replaced VALUES (?, ?)", (&loser, space))?;
                let owner = self.value(
                    "SELECT fact FROM versions WHERE event = ? AND space = ?",
                    (&loser, space),
                )?;
                touched.extend(owner.map(|fact| (*space, fact)));
            }
        }
        // In order of arrival, because FTS5 flushes to disk whenever a row number goes down.
        let mut done = BTreeSet::new();
        for (space, fact) in touched.iter().filter(|&fact| done.insert(fact)) {
            self.refold(memory, *space, fact)?;
        }
        events.last().map_or(Ok(()), |(seq, .., mark)| self.set_progress(EVENTS, *seq, mark))
    }

    fn refold(&self, memory: &Database, space: i64, fact: &str) -> Result<()> {
        let sql = "DELETE FROM versions WHERE fact = ? AND space = ? RETURNING seq";
        for seq in self.rows(sql, (fact, space), |row| row.get::<_, i64>(0))? {
            self.run("DELETE FROM fact_words WHERE rowid = ?", [seq])?;
        }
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
        let Some(folded) = log::fold(&entries, &replaced) else { return Ok(()) };
        let scope: Option<Scope> =
            memory.value("SELECT scope FROM spaces WHERE id = ?", [space])?;
        for version in &folded.versions {
            let (entry, body) = (version.entry, version.body);
            self.run(
                "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    entry.seq,
                    space,
                    scope.unwrap_or(Scope::Personal),
                    fact,
                    &entry.id,
                    version.standing,
                    version.status,
                    gist(&body.text),
                    rank(body, folded.affirmed_at, folded.confirmations),
                    folded.created_at.as_millisecond(),
                    entry.header.at.as_millisecond(),
                    serde_json::to_string(body)?,
                ),
            )?;
            if version.standing == Standing::Current {
                let words = format!("{}\n{}", body.text, body.why.as_deref().unwrap_or_default());
                self.run(
                    "INSERT INTO fact_words (rowid, words) VALUES (?, ?)",
                    (entry.seq, searchable(&words)),
                )?;
            }
        }
        Ok(())
    }
}
