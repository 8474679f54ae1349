//! Finds the turns that no model has seen. Each session keeps the number of its last sent turn.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::Request;
use super::words::substance;
use crate::history::mark_blanks;
use crate::store::timestamp;
use crate::text::cap;
use crate::{Place, Project, Role, Store};

/// With fewer words of substance, a turn is thanks, assent or an acknowledgement.
const LEAST_IN_PROMPT: usize = 2;
const LEAST_IN_REPLY: usize = 6;
/// A stretch is given up at this many bad answers.
const MOST_BAD_ANSWERS: u32 = 3;

/// A stretch of one session's conversation, as much as one call takes.
#[derive(Debug)]
pub struct Unsent {
    pub request: Request,
    pub project: Project,
    /// The agent's name, and its own id for the session.
    pub agent: String,
    pub session: String,
    pub transcript: PathBuf,
    pub(super) row: i64,
    /// Its first turn and its last.
    pub(super) turns: (i64, i64),
}

/// A prompt, answer or reply, with scrubbed bytes still in place.
pub(super) struct Said {
    pub seq: i64,
    pub role: Role,
    pub at: Timestamp,
    pub text: String,
}

impl Said {
    fn is_worth_a_call(&self) -> bool {
        let least = if self.role == Role::Reply { LEAST_IN_REPLY } else { LEAST_IN_PROMPT };
        substance(&self.text).len() >= least
    }
}

impl Store {
    /// The next stretch that was said after `since`, in about `tokens` at most. The session that
    /// has waited longest goes first, unless a call for it has failed. Those of paused projects wait on.
    pub fn unsent(
        &self,
        since: Timestamp,
        tokens: usize,
        place_of: impl Fn(&Path) -> Place,
    ) -> Result<Option<Unsent>> {
        let sql = "SELECT sessions.id, agent, name, transcript, project, folder, sent FROM sessions
                   CROSS JOIN turns ON seq = (SELECT max(seq) FROM turns WHERE session = sessions.id)
                   JOIN spaces ON spaces.id = space WHERE seq > sent AND at >= ?
                   ORDER BY failed_at, seq";
        let sessions: Vec<(i64, String, String, String, i64, String, i64)> =
            self.memory.rows(sql, [since.as_millisecond()], |row| row.try_into())?;
        for (row, agent, session, transcript, project, folder, sent) in sessions {
            let mut turns = self.said(row, (sent + 1, i64::MAX))?;
            // Turns keep only milliseconds.
            turns.retain(|turn| turn.at.as_millisecond() >= since.as_millisecond());
            let Some((request, turns)) = fill(&turns, tokens) else { continue };
            let project = self.load_project(project, &place_of(Path::new(&folder)))?;
            if !project.is_paused() {
                let transcript = transcript.into();
                return Ok(Some(Unsent {
                    request,
                    project,
                    agent,
                    session,
                    transcript,
                    row,
                    turns,
                }));
            }
        }
        Ok(None)
    }

    /// Counts a bad answer against `unsent`, and says whether it is now given up.
    pub fn note_bad_answer(&self, unsent: &Unsent) -> Result<bool> {
        let sql =
            "UPDATE sessions SET bad_answers = bad_answers + 1 WHERE id = ? RETURNING bad_answers";
        self.write(|| {
            let counts: Vec<u32> = self.memory.rows(sql, [unsent.row], |row| row.get(0))?;
            let is_hopeless = counts.iter().any(|&count| count >= MOST_BAD_ANSWERS);
            if is_hopeless {
                self.mark_sent(unsent)?;
            }
            Ok(is_hopeless)
        })
    }

    /// Lets other sessions go first, in case the failure came from what this one holds.
    pub fn note_failed_call(&self, unsent: &Unsent) -> Result<()> {
        let sql = "UPDATE sessions SET failed_at = ? WHERE id = ?";
        self.write(|| self.memory.run(sql, (self.now().as_millisecond(), unsent.row))).map(drop)
    }

    pub(super) fn mark_sent(&self, unsent: &Unsent) -> Result<()> {
        let sql = "UPDATE sessions SET sent = max(sent, ?), bad_answers = 0, failed_at = 0
                   WHERE id = ?";
        self.memory.run(sql, (unsent.turns.1, unsent.row)).map(drop)
    }

    /// Never a command, nor its error line.
    pub(super) fn said(&self, session: i64, (first, last): (i64, i64)) -> Result<Vec<Said>> {
        let sql = "SELECT seq, role, at, text FROM turns WHERE session = ? AND seq BETWEEN ? AND ?
                   AND role IN ('prompt', 'answer', 'reply') ORDER BY seq";
        self.memory.rows(sql, (session, first, last), |row| {
            let (seq, role, at, text) = row.try_into()?;
            Ok(Said { seq, role, at: timestamp(at), text })
        })
    }
}

/// Takes turns for as long as they fit, from the first that is worth a call, or from its prompt.
fn fill(turns: &[Said], tokens: usize) -> Option<(Request, (i64, i64))> {
    let worthy = turns.iter().position(Said::is_worth_a_call)?;
    let is_response = worthy > 0 && turns[worthy].role == Role::Reply;
    let first = worthy - usize::from(is_response);
    let (mut request, mut last) = (Request::default(), first);
    for (index, turn) in turns.iter().enumerate().skip(first) {
        let (text, room) = (mark_blanks(&turn.text), request.room(tokens));
        let mut line = Request::line(turn.role, &text);
        if line.len() > room && index > worthy {
            break;
        }
        // A turn that no call could hold loses its middle. Escapes make its size hard to foresee.
        let mut bytes = if index < worthy { room / 4 } else { room };
        let limit = bytes;
        while line.len() > limit && bytes > 0 {
            line = Request::line(turn.role, &cap(&text, bytes));
            bytes = bytes * 9 / 10;
        }
        request.conversation += &line;
        last = index;
    }
    Some((request, (turns[first].seq, turns[last].seq)))
}
