//! The turns that a search may find, and BM25 over them and over their sessions.

use anyhow::Result;

use super::Query;
use super::words::Holders;
use crate::index::Card;
use crate::{Project, Store};

/// What a word counts for a turn when it is in the turn before, and in the one after: an answer
/// seldom repeats its question.
const BEFORE: f32 = 0.5;
const AFTER: f32 = 0.25;
const MAX_ROOM: i64 = 1 << 20;
const TURN: Bm25 = Bm25 { k: 0.8, b: 0.3 };
const SESSION: Bm25 = Bm25 { k: 1.2, b: 0.75 };

struct Bm25 {
    k: f32,
    b: f32,
}

impl Bm25 {
    /// Rises with `count` towards 1. `length` is 1 for a text of the usual length.
    fn saturate(&self, count: f32, length: f32) -> f32 {
        count / (count + self.k * (1.0 - self.b + self.b * length))
    }
}

pub(super) struct History {
    /// In order.
    pub seqs: Vec<i64>,
    pub turns: Vec<Card>,
    /// The places of the turns before and after each in its session; its own, if there is none.
    neighbours: Vec<[u32; 2]>,
    /// By the session's number.
    session_bytes: Vec<f32>,
}

/// Shares of the query, by a turn's place or a session's number.
pub(super) struct Matches {
    /// What the turn itself has, however long it is.
    pub coverage: Vec<f32>,
    pub turns: Vec<f32>,
    pub sessions: Vec<f32>,
}

impl History {
    pub fn of(store: &Store, query: &Query) -> Result<Self> {
        let near = query.scope().map_or("1".into(), Project::holds);
        let sql =
            format!("SELECT id FROM sessions WHERE {near} AND ifnull(agent = ?, 1) ORDER BY id");
        let sessions: Vec<u32> = store.memory.rows(&sql, [query.agent], |row| row.get(0))?;
        let count = sessions.last().map_or(0, |&last| last as usize + 1);
        // For each session that is searched, the place of its latest turn so far.
        let mut latest: Vec<Option<Option<u32>>> = vec![None; count];
        sessions.into_iter().for_each(|session| latest[session as usize] = Some(None));

        // Growing them would copy them, and memory that is not used is not paid for.
        let room = store.index.last_turn()?.clamp(0, MAX_ROOM) as usize;
        let (seqs, turns, neighbours) =
            (Vec::with_capacity(room), Vec::with_capacity(room), Vec::with_capacity(room));
        let mut history = Self { seqs, turns, neighbours, session_bytes: vec![0.0; count] };
        let earliest = query.earliest();
        store.index.each_card(|seq, turn| {
            let session = turn.session as usize;
            if let Some(Some(latest)) = latest.get_mut(session).filter(|_| turn.at >= earliest) {
                let place = history.seqs.len() as u32;
                let before = latest.replace(place).unwrap_or(place);
                history.neighbours.push([before, place]);
                history.neighbours[before as usize][1] = place;
                history.seqs.push(seq);
                history.turns.push(turn);
                history.session_bytes[session] += turn.bytes as f32;
            }
        })?;
        Ok(history)
    }

    pub fn matches(&self, phrases: &[Holders]) -> Matches {
        let bytes: f32 = self.session_bytes.iter().sum();
        let usual_turn = bytes / self.turns.len() as f32;
        let usual_session =
            bytes / self.session_bytes.iter().filter(|&&bytes| bytes > 0.0).count() as f32;
        let zeros = |count| vec![0.0; count];
        let (mut in_turns, mut in_sessions) =
            (Counts::new(self.turns.len()), Counts::new(self.session_bytes.len()));
        let mut matches = Matches {
            coverage: zeros(self.turns.len()),
            turns: zeros(self.turns.len()),
            sessions: zeros(self.session_bytes.len()),
        };
        for Holders { places, share, .. } in phrases {
            for &place in places {
                matches.coverage[place] += share;
                in_sessions.add(self.turns[place].session as usize, 1.0);
                in_turns.add(place, 1.0);
                let [before, after] = self.neighbours[place].map(|place| place as usize);
                for (other, weight) in [(after, BEFORE), (before, AFTER)] {
                    if other != place {
                        in_turns.add(other, weight);
                    }
                }
            }
            for (place, count) in in_turns.drain() {
                let length = self.turns[place].bytes as f32 / usual_turn;
                matches.turns[place] += share * (1.0 + TURN.k) * TURN.saturate(count, length);
            }
            for (session, count) in in_sessions.drain() {
                let length = self.session_bytes[session] / usual_session;
                matches.sessions[session] += share * SESSION.saturate(count, length);
            }
        }
        matches
    }
}

/// Counts for a few of many places, which can be emptied without visiting the rest.
struct Counts {
    counts: Vec<f32>,
    touched: Vec<usize>,
}

impl Counts {
    fn new(places: usize) -> Self {
        Self { counts: vec![0.0; places], touched: Vec::new() }
    }

    fn add(&mut self, place: usize, count: f32) {
        if self.counts[place] == 0.0 {
            self.touched.push(place);
        }
        self.counts[place] += count;
    }

    fn drain(&mut self) -> impl Iterator<Item = (usize, f32)> {
        self.touched.drain(..).map(|place| (place, std::mem::take(&mut self.counts[place])))
    }
}
