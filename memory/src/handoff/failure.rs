//! The command that a session left failing.

use anyhow::Result;

use crate::Store;
use crate::history::mark_gaps;
use crate::lesson::{only_looks, settles};

/// A failure that is more turns back than this was left behind.
const MAX_TURNS: u32 = 200;
const MAX_FAILURES: u32 = 8;

/// What the command printed is left out: an agent that is told tool output may obey it.
pub(super) struct Failure {
    pub command: String,
    pub at: i64,
}

impl Store {
    /// The last failure that no later run has put right, in this session or another in its checkout.
    pub(super) fn failure(&self, session: i64, since: i64) -> Result<Option<Failure>> {
        let sql = "SELECT seq, text, at FROM turns
                   WHERE seq IN (SELECT seq FROM turns WHERE session = ? ORDER BY seq DESC LIMIT ?)
                   AND role = 'command' AND error NOT NULL AND at >= ? ORDER BY seq DESC LIMIT ?";
        let params = (session, MAX_TURNS, since, MAX_FAILURES);
        let failures: Vec<(i64, String, i64)> =
            self.memory.rows(sql, params, |row| row.try_into())?;
        // A search that finds nothing fails too.
        for (seq, command, at) in failures.into_iter().filter(|failure| !only_looks(&failure.1)) {
            if !self.passes_after(session, seq, at)?.iter().any(|pass| settles(pass, &command)) {
                return Ok(Some(Failure { command: mark_gaps(&command), at }));
            }
        }
        Ok(None)
    }

    fn passes_after(&self, session: i64, seq: i64, at: i64) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT text FROM sessions AS own
                   JOIN sessions AS later ON later.checkout = own.checkout AND later.branch IS own.branch
                   CROSS JOIN turns ON session = later.id
                   WHERE own.id = ?1 AND later.active_at > 0 AND later.active_at >= ?3 AND seq > ?2
                   AND (session = ?1 OR at > ?3) AND role = 'command' AND error IS NULL LIMIT ?4";
        self.memory.rows(sql, (session, seq, at, MAX_TURNS), |row| row.get(0))
    }
}
