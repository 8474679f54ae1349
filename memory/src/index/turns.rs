//! Keeps the full-text index of history in step with the stored turns.

use anyhow::Result;

use super::Index;
use crate::Store;
use crate::store::Database;
use crate::text::searchable;

const TURNS: &str = "turns";
const SCRUBS: &str = "scrubs";
/// Few enough that a hook never waits long for the index's lock.
const TURNS_PER_STEP: u32 = 500;

type TurnRow = (i64, String, i64, String, i64, String);
const SELECT_TURNS: &str =
    "SELECT turns.seq, turns.id, space, agent, at, text || ' ' || ifnull(error, '')
                            FROM turns JOIN sessions ON sessions.id = session";

impl Store {
    /// Makes all stored turns searchable. Hooks leave this to the first reader that needs it.
    pub fn index_history(&self) -> Result<()> {
        while self.read(|| self.index.follow_turns(&self.memory))? {}
        Ok(())
    }
}

impl Index {
    /// Takes one step, and says whether there was one to take.
    fn follow_turns(&self, memory: &Database) -> Result<bool> {
        let followed = || -> Result<_> {
            let turns = self.progress(memory, TURNS, "SELECT id FROM turns WHERE seq = ?")?;
            let scrubs = self.progress(
                memory,
                SCRUBS,
                "SELECT CAST(turn AS TEXT) FROM scrubs WHERE seq = ?",
            )?;
            Ok(turns.zip(scrubs))
        };
        let sql = "SELECT (SELECT ifnull(max(seq), 0) FROM turns), (SELECT ifnull(max(seq), 0)
                   FROM scrubs)";
        if followed()? == memory.row(sql, (), |row| row.try_into())? {
            return Ok(false);
        }

        let transaction = self.begin()?;
        let Some((last_turn, last_scrub)) = followed()? else {
            self.script(
                "DELETE FROM turns; DELETE FROM turn_words; DELETE FROM progress
                         WHERE source != 'events'",
            )?;
            return transaction.commit().map(|()| true);
        };
        let scrubs: Vec<(i64, i64)> = memory.rows(
            "SELECT seq, turn FROM scrubs WHERE seq > ? ORDER BY seq",
            [last_scrub],
            |row| row.try_into(),
        )?;
        for &(seq, turn) in &scrubs {
            if self.run("DELETE FROM turn_words WHERE rowid = ?", [turn])? > 0 {
                let scrubbed =
                    memory.row(&format!("{SELECT_TURNS} WHERE turns.seq = ?"), [turn], |row| {
                        row.try_into()
                    })?;
                scrubbed.iter().try_for_each(|turn| self.add_turn(turn))?;
            }
            self.set_progress(SCRUBS, seq, &turn.to_string())?;
        }
        let sql = format!("{SELECT_TURNS} WHERE turns.seq > ? ORDER BY turns.seq LIMIT ?");
        let turns: Vec<TurnRow> =
            memory.rows(&sql, (last_turn, TURNS_PER_STEP), |row| row.try_into())?;
        turns.iter().try_for_each(|turn| self.add_turn(turn))?;
        if let Some((seq, id, ..)) = turns.last() {
            self.set_progress(TURNS, *seq, id)?;
        }
        transaction.commit()?;
        Ok(!turns.is_empty())
    }

    fn add_turn(&self, (seq, _, space, agent, at, text): &TurnRow) -> Result<()> {
        self.run("INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?)", (seq, space, agent, at))?;
        self.run("INSERT INTO turn_words (rowid, words) VALUES (?, ?)", (seq, searchable(text)))
            .map(drop)
    }
}
