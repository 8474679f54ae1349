//! Keeps the index's facts equal to the fold of the log.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Corpus, Index};
use crate::log::{Action, Header, Stored};
use crate::store::Database;

const EVENTS: &str = "events";
const USES: &str = "uses";
const MARK: &str = "SELECT hex(chain) FROM events WHERE seq = ?";
/// Enough to fill any briefing.
const LATEST_EVENTS: u32 = 600;

impl Index {
    pub fn has_all_events(&self, memory: &Database) -> Result<bool> {
        let followed = self.progress(memory, EVENTS, MARK)?;
        let sql = "SELECT (SELECT ifnull(max(seq), 0) FROM events), (SELECT ifnull(max(seq), 0)
                   FROM uses)";
        Ok(followed.zip(Some(self.followed_uses()?))
            == memory.row(sql, (), |row| row.try_into())?)
    }

    /// The `seq` and the mark of the last event that was followed.
    pub fn events_followed(&self) -> Result<(i64, String)> {
        let sql = "SELECT seq, mark FROM progress WHERE source = ?";
        Ok(self.row(sql, [EVENTS], |row| row.try_into())?.unwrap_or_default())
    }

    /// Whether each event since that point began a new fact, and touched no other.
    pub fn has_only_grown(&self, memory: &Database, (seq, mark): &(i64, String)) -> Result<bool> {
        let sql = "SELECT count(*) FROM versions AS new WHERE seq > ?
                   AND NOT EXISTS (SELECT 1 FROM versions WHERE fact = new.fact AND seq != new.seq)
                   AND NOT EXISTS (SELECT 1 FROM replaced WHERE by_fact = new.fact)";
        Ok(memory.value::<String>(MARK, [seq])?.as_ref() == Some(mark)
            && self.count(sql, [seq])? as i64 == self.events_followed()?.0 - seq)
    }

    /// Folds again each fact that a new event or use touches. Call it inside a transaction.
    pub fn follow_events(&self, memory: &Database) -> Result<()> {
        self.follow_some_events(memory, u32::MAX).map(drop)
    }

    /// Says whether that was all of them. Until then the index must not be read.
    pub fn follow_some_events(&self, memory: &Database, most: u32) -> Result<bool> {
        let followed = self.progress(memory, EVENTS, MARK)?;
        if followed.is_none() {
            self.script(
                "DELETE FROM versions; DELETE FROM replaced; DELETE FROM tallies; DELETE FROM spare_events;
                 DELETE FROM spare_projects; DELETE FROM progress WHERE source = 'events'",
            )?;
            self.clear_words(Corpus::Facts)?;
        }
        let followed = followed.unwrap_or(0);
        let sql =
            format!("SELECT {} FROM events WHERE seq > ? ORDER BY seq LIMIT ?", Stored::COLUMNS);
        let events = memory.rows(&sql, (followed, most), Stored::from_row)?;
        self.keep_spares(memory, &events)?;
        let mut touched = Vec::new();
        for Stored { space, fact, event, .. } in &events {
            touched.push((*space, fact.clone()));
            let Ok(header) = event.parse_header() else { continue };
            if header.action == Action::Erase {
                self.erase_spares(memory, *space, fact)?;
            }
            for loser in self.note_replaced(*space, header)? {
                let sql = "SELECT fact FROM versions WHERE event = ? AND space = ?";
                touched.extend(self.value(sql, (&loser, space))?.map(|fact| (*space, fact)));
            }
        }
        let used = self.newly_used(memory)?;
        // From the start, every fact is folded with its uses anyway.
        touched.extend(used.into_iter().filter(|_| followed > 0));
        // In order of arrival, because FTS5 flushes to disk whenever a row number goes down.
        let mut done = BTreeSet::new();
        for (space, fact) in touched.iter().filter(|&fact| done.insert(fact)) {
            self.refold(memory, *space, fact)?;
        }
        if let Some(last) = events.last() {
            self.set_followed(memory, last.seq)?;
        }
        Ok(events.len() < most as usize)
    }

    /// Makes an empty index pass for one that is up to date.
    pub fn skip_events(&self, memory: &Database) -> Result<()> {
        self.newly_used(memory)?;
        let last = memory.value("SELECT max(seq) FROM events", ())?;
        last.map_or(Ok(()), |last| self.set_followed(memory, last))
    }

    /// Folds the pinned and the latest facts that meet `condition`, each just as a whole index would.
    pub fn fold_the_latest(&self, memory: &Database, condition: &str) -> Result<()> {
        let transaction = self.begin()?;
        let sql = format!(
            "SELECT space, header FROM events WHERE {condition} AND instr(header, '\"replaces\":[]') = 0"
        );
        memory.each(&sql, (), |row| {
            let Ok(header) = serde_json::from_str(row.get_ref(1)?.as_str()?) else { return Ok(()) };
            self.note_replaced(row.get(0)?, header).map(drop)
        })?;
        let sql = format!(
            "SELECT space, fact FROM events WHERE {condition} AND instr(body, '\"pinned\":true')
             UNION SELECT * FROM (SELECT space, fact FROM events WHERE {condition} ORDER BY seq DESC LIMIT ?)"
        );
        for (space, fact) in
            memory.rows::<(_, String)>(&sql, [LATEST_EVENTS], |row| row.try_into())?
        {
            self.remove_versions(space, &fact)?;
            self.add_versions(memory, space, &fact)?;
        }
        transaction.commit()
    }

    /// Returns the events that `header` names.
    fn note_replaced(&self, space: i64, header: Header) -> Result<Vec<String>> {
        for loser in &header.replaces {
            let row = (loser, space, &header.fact, header.at.as_millisecond());
            self.run("INSERT OR IGNORE INTO replaced VALUES (?, ?, ?, ?)", row)?;
        }
        Ok(header.replaces)
    }

    fn set_followed(&self, memory: &Database, seq: i64) -> Result<()> {
        self.set_progress(EVENTS, seq, &memory.value::<String>(MARK, [seq])?.unwrap_or_default())
    }

    fn followed_uses(&self) -> Result<i64> {
        Ok(self.value("SELECT seq FROM progress WHERE source = ?", [USES])?.unwrap_or(0))
    }

    fn newly_used(&self, memory: &Database) -> Result<Vec<(i64, String)>> {
        let (followed, last) =
            (self.followed_uses()?, memory.value("SELECT max(seq) FROM uses", ())?.unwrap_or(0));
        if followed == last {
            return Ok(Vec::new());
        }
        self.set_progress(USES, last, "")?;
        memory.rows(
            "SELECT space, fact FROM uses WHERE seq > ?",
            [if followed < last { followed } else { 0 }],
            |row| row.try_into(),
        )
    }
}
