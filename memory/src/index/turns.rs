//! Keeps the index of history in step with the stored turns.

use std::thread;

use anyhow::Result;

use super::titles::{TITLE, titled};
use super::{BREATHER, Corpus, Index};
use crate::store::Database;
use crate::text::{error_words, searchable};
use crate::{Role, Store};

const TURNS: &str = "turns";
const SCRUBS: &str = "scrubs";
/// Few enough that a hook never waits long for the index's lock.
const TURNS_PER_STEP: u32 = 2000;
/// From this many on, it is quicker to rewrite the full-text table than to take each turn out of it.
const MANY_SCRUBS: usize = 200;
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
            if !self.index.has_all_turns(&self.memory)? {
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
    /// The last turn and the last scrub that were followed, unless `memory.db` has lost them.
    fn turns_followed(&self, memory: &Database) -> Result<Option<(i64, i64)>> {
        let turns = self.progress(memory, TURNS, "SELECT id FROM turns WHERE seq = ?")?;
        let sql = "SELECT CAST(turn AS TEXT) FROM scrubs WHERE seq = ?";
        Ok(turns.zip(self.progress(memory, SCRUBS, sql)?))
    }

    fn has_all_turns(&self, memory: &Database) -> Result<bool> {
        let sql = "SELECT (SELECT ifnull(max(seq), 0) FROM turns), (SELECT ifnull(max(seq), 0)
                   FROM scrubs)";
        Ok(self.turns_followed(memory)? == memory.row(sql, (), |row| row.try_into())?
            && !self.is_unswept(Corpus::Turns)?)
    }

    /// Takes one step, and says whether there was one to take.
    fn follow_turns(&self, memory: &Database) -> Result<bool> {
        if self.has_all_turns(memory)? {
            return Ok(false);
        }
        let transaction = self.begin()?;
        let Some((last_turn, last_scrub)) = self.turns_followed(memory)? else {
            self.script(
                "DELETE FROM errors; DELETE FROM progress WHERE source IN ('turns', 'scrubs')",
            )?;
            self.clear_shelf(CARDS)?;
            self.clear_words(Corpus::Turns)?;
            return transaction.commit().map(|()| true);
        };
        let scrubs = self.follow_scrubs(memory, last_scrub)?;
        let sql = select_turns("WHERE turns.seq > ? ORDER BY turns.seq LIMIT ?");
        let turns: Vec<TurnRow> =
            memory.rows(&sql, (last_turn, TURNS_PER_STEP), |row| row.try_into())?;
        self.add_turns(&turns)?;
        if let Some((seq, id, ..)) = turns.last() {
            self.set_progress(TURNS, *seq, id)?;
        }
        if scrubs == 0 && self.is_unswept(Corpus::Turns)? {
            self.sweep_words(Corpus::Turns)?;
        }
        transaction.commit()?;
        Ok(scrubs + turns.len() > 0)
    }

    /// Returns how many it took.
    fn follow_scrubs(&self, memory: &Database, after: i64) -> Result<usize> {
        let sql = "SELECT seq, turn FROM scrubs WHERE seq > ? ORDER BY seq LIMIT ?";
        let scrubs: Vec<(i64, i64)> =
            memory.rows(sql, (after, TURNS_PER_STEP), |row| row.try_into())?;
        let Some((seq, turn)) = scrubs.last() else { return Ok(0) };
        let follow = || scrubs.iter().try_for_each(|&(_, turn)| self.index_again(memory, turn));
        if scrubs.len() < MANY_SCRUBS { follow() } else { self.in_bulk(Corpus::Turns, follow) }?;
        self.set_progress(SCRUBS, *seq, &turn.to_string()).map(|()| scrubs.len())
    }

    fn index_again(&self, memory: &Database, turn: i64) -> Result<()> {
        if self.run("DELETE FROM turn_words WHERE rowid = ?", [turn])? == 0 {
            return Ok(());
        }
        self.run("DELETE FROM errors WHERE seq = ?", [turn])?;
        self.remove_passage(Corpus::Turns, turn)?;
        self.unshelve(CARDS, turn)?;
        let sql = select_turns("WHERE turns.seq = ?");
        self.add_turns(&memory.rows(&sql, [turn], |row| row.try_into())?)
    }

    /// All but the last, which marks how far they were followed.
    pub fn drop_followed_scrubs(&self, memory: &Database) -> Result<()> {
        let followed = self.turns_followed(memory)?.map_or(0, |(_, scrub)| scrub);
        memory.run("DELETE FROM scrubs WHERE seq < ?", [followed]).map(drop)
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
