//! Keeps the index of history in step with the stored turns.

use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::titles::{TITLE, titled};
use super::{Corpus, Index};
use crate::store::Database;
use crate::text::{error_words, searchable};
use crate::{Role, Store};

const TURNS: &str = "turns";
const SCRUBS: &str = "scrubs";
/// Few enough that a hook never waits long for the index's lock.
const TURNS_PER_STEP: u32 = 500;

/// Between steps, so that a hook that polls for the lock gets it.
const BREATHER: Duration = Duration::from_millis(2);
const CARDS: &str = "cards";

/// `seq`, id, session, space, role, time, text, error and title.
type TurnRow = (i64, String, u32, i64, Role, i64, String, Option<String>, Option<String>);

fn select_turns(rest: &str) -> String {
    format!(
        "SELECT turns.seq, turns.id, session, space, role, at, text, error, {TITLE}
         FROM turns JOIN sessions ON sessions.id = session {rest}"
    )
}

/// What ranking needs to know of a turn.
#[derive(Clone, Copy)]
pub(crate) struct Card {
    pub at: i64,
    pub session: u32,
    pub bytes: u32,
}

impl Card {
    fn pack(self) -> Vec<u8> {
        [&self.at.to_le_bytes()[..], &self.session.to_le_bytes(), &self.bytes.to_le_bytes()]
            .concat()
    }

    fn unpack(record: &[u8]) -> Option<Self> {
        let (at, rest) = record.split_first_chunk()?;
        let (session, bytes) = rest.split_first_chunk()?;
        Some(Self {
            at: i64::from_le_bytes(*at),
            session: u32::from_le_bytes(*session),
            bytes: u32::from_le_bytes(*bytes.first_chunk()?),
        })
    }
}

impl Store {
    /// Makes all stored turns searchable. Hooks leave this to the worker, or to the first search.
    pub fn index_history(&self) -> Result<()> {
        while self.read(|| self.index.follow_turns(&self.memory))? {
            if self.unindexed_turns(1)? > 0 {
                thread::sleep(BREATHER);
            }
        }
        Ok(())
    }

    /// How many turns [`Self::index_history`] has yet to read, counted up to `most`.
    pub fn unindexed_turns(&self, most: u32) -> Result<usize> {
        let sql = "SELECT count(*) FROM (SELECT 1 FROM turns WHERE seq > ? LIMIT ?)";
        self.memory.count(sql, (self.index.last_turn()?, most))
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
                "DELETE FROM errors; DELETE FROM turn_words;
                 DELETE FROM progress WHERE source IN ('turns', 'scrubs')",
            )?;
            self.clear_shelf(CARDS)?;
            self.clear_passages(Corpus::Turns)?;
            return transaction.commit().map(|()| true);
        };
        let scrubs: Vec<(i64, i64)> = memory.rows(
            "SELECT seq, turn FROM scrubs WHERE seq > ? ORDER BY seq",
            [last_scrub],
            |row| row.try_into(),
        )?;
        for &(seq, turn) in &scrubs {
            if self.run("DELETE FROM turn_words WHERE rowid = ?", [turn])? > 0 {
                self.run("DELETE FROM errors WHERE seq = ?", [turn])?;
                self.remove_passage(Corpus::Turns, turn)?;
                let scrubbed =
                    memory
                        .rows(&select_turns("WHERE turns.seq = ?"), [turn], |row| row.try_into())?;
                self.add_turns(&scrubbed)?;
            }
            self.set_progress(SCRUBS, seq, &turn.to_string())?;
        }
        let sql = select_turns("WHERE turns.seq > ? ORDER BY turns.seq LIMIT ?");
        let turns: Vec<TurnRow> =
            memory.rows(&sql, (last_turn, TURNS_PER_STEP), |row| row.try_into())?;
        self.add_turns(&turns)?;
        if let Some((seq, id, ..)) = turns.last() {
            self.set_progress(TURNS, *seq, id)?;
        }
        transaction.commit()?;
        Ok(!turns.is_empty())
    }

    fn add_turns(&self, turns: &[TurnRow]) -> Result<()> {
        let mut cards = Vec::new();
        for &(seq, _, session, space, role, at, ref text, ref error, ref title) in turns {
            if let Some(words) = error_words(role, text, error.as_deref()) {
                self.run("INSERT INTO errors VALUES (?, ?, ?)", (seq, space, words))?;
            }
            let words = error.as_ref().map_or(text.clone(), |error| format!("{text}\n{error}"));
            let words = titled(title.as_deref(), words);
            self.run(
                "INSERT INTO turn_words (rowid, words) VALUES (?, ?)",
                (seq, searchable(&words)),
            )?;
            self.add_passage(Corpus::Turns, seq, &words)?;
            cards.push((seq, Card { at, session, bytes: words.len() as u32 }.pack()));
        }
        self.shelve(CARDS, cards)
    }

    /// After turns are deleted, so that the loss of the last one is not taken for another store.
    pub fn step_back_to_a_turn(&self, memory: &Database) -> Result<()> {
        let sql = "SELECT seq, id FROM turns WHERE seq <= ? ORDER BY seq DESC LIMIT 1";
        let last = memory.row::<(i64, String)>(sql, [self.last_turn()?], |row| row.try_into())?;
        last.map_or(Ok(()), |(seq, id)| self.set_progress(TURNS, seq, &id))
    }

    /// Visits every turn that has been followed, oldest first.
    pub fn each_card(&self, mut visit: impl FnMut(i64, Card)) -> Result<()> {
        self.each_shelved(CARDS, |seq, record| {
            if let Some(card) = Card::unpack(record) {
                visit(seq, card);
            }
        })
    }

    /// The `seq` of the last turn that has been followed.
    pub fn last_turn(&self) -> Result<i64> {
        Ok(self.value("SELECT seq FROM progress WHERE source = ?", [TURNS])?.unwrap_or(0))
    }
}
