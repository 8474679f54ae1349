//! Finds the way into a session, and the turns around one turn.

use anyhow::Result;

use super::{Role, Session, Turn};
use crate::{Fact, Store};

/// How many turns of an exchange are shown on each side of one.
const EXCHANGE_REACH: u32 = 10;

impl Store {
    /// The exchange that `turn` is part of: from the person's last prompt up to their next one.
    /// Of a long exchange, the prompt and the turns near `turn`. Of a document, the passages beside it.
    pub fn exchange(&self, turn: &Turn) -> Result<Vec<Turn>> {
        let sql = format!(
            "WITH this AS (SELECT seq AS here, session AS own FROM turns WHERE id = ?1),
                  opening AS (SELECT ifnull(max(seq), 0) AS start FROM turns, this
                              WHERE session = own AND seq <= here AND role = 'prompt')
             {}, this, opening WHERE session = own AND (seq = start OR seq IN (
                 SELECT * FROM (SELECT seq FROM turns WHERE session = own AND seq BETWEEN start AND here
                                ORDER BY seq DESC LIMIT ?2 + 1)
                 UNION ALL
                 SELECT * FROM (SELECT seq FROM turns WHERE session = own AND seq > here ORDER BY seq LIMIT ?2)
             )) ORDER BY seq",
            Turn::SELECT
        );
        let reach = if turn.role == Role::Passage { 1 } else { EXCHANGE_REACH };
        let mut turns = self.memory.rows(&sql, (&turn.id, reach), Turn::from_row)?;
        let here = turns.iter().position(|other| other.id == turn.id).unwrap_or(0);
        // A prompt that got no answer is shown with the ones that follow it.
        let unanswered = turns[here..].iter().take_while(|turn| turn.role == Role::Prompt).count();
        let rest = turns[here + unanswered..].iter().take_while(|turn| turn.role != Role::Prompt);
        turns.truncate(here + unanswered + rest.count());
        Ok(turns)
    }

    /// The ids of the turns that lead to the exchanges before and after `exchange`.
    #[doc(hidden)]
    pub fn exchanges_beside(&self, exchange: &[Turn]) -> Result<[Option<String>; 2]> {
        let beside = |turn: Option<&Turn>, rest: &str| {
            let sql = format!(
                "SELECT other.id FROM turns AS this JOIN turns AS other USING (session)
                 WHERE this.id = ? AND other.seq {rest} LIMIT 1"
            );
            self.memory.value(&sql, [turn.map(|turn| &turn.id)])
        };
        Ok([
            beside(exchange.first(), "< this.seq ORDER BY other.seq DESC")?,
            beside(exchange.last(), "> this.seq ORDER BY other.seq")?,
        ])
    }

    #[doc(hidden)]
    pub fn first_turn(&self, session: Session) -> Result<Option<Turn>> {
        let sql = format!("{} WHERE agent = ? AND name = ? ORDER BY seq LIMIT 1", Turn::SELECT);
        self.memory.row(&sql, (session.agent, session.id), Turn::from_row)
    }

    /// The turn that first said `fact`, if this machine has it.
    #[doc(hidden)]
    pub fn turn_that_said(&self, fact: &Fact) -> Result<Option<Turn>> {
        let sql = "SELECT min(turn) FROM sightings WHERE fact = ?";
        self.memory.value(sql, [&fact.id])?.map_or(Ok(None), |seq| self.turn_at(seq))
    }
}
