//! Reads transcripts into the store: one from its cursor, or all that hooks have left unread.

use std::time::Instant;

use anyhow::Result;
use crosslore_memory::{Fact, Fault, Project, Session, Store, Stretch};
use crosslore_sources::Transcript;

use crate::state::State;

/// Each is one transaction, short enough for the hooks that wait behind it.
const STRETCH_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Reading {
    pub turns: usize,
    /// Added or newly active.
    pub facts: Vec<Fact>,
    pub bytes: u64,
    pub damaged_lines: u64,
    pub finished: bool,
}

/// Reads one stretch, and then more for as long as `go_on` agrees. What is left waits at the cursor.
pub fn read(
    store: &Store,
    project: &Project,
    transcript: &Transcript,
    final_reply: Option<&str>,
    mut go_on: impl FnMut(&Reading) -> bool,
) -> Result<Reading> {
    let session = Session { agent: &transcript.agent, id: &transcript.session };
    let mut reading = Reading::default();
    loop {
        let from = store.cursor(session, &transcript.path)?;
        let batch = transcript.read(&from, STRETCH_BYTES)?;
        if batch.cursor != from || !batch.records.is_empty() {
            let final_reply = final_reply.filter(|_| batch.finished);
            let stretch = Stretch {
                session,
                transcript: &transcript.path,
                from: &from,
                to: &batch.cursor,
                records: &batch.records,
                final_reply,
            };
            let Some(captured) = store.capture(project, &stretch)? else {
                continue;
            };
            reading.turns += captured.turns;
            reading.facts.extend(captured.facts);
        }
        reading.bytes += batch.bytes;
        reading.damaged_lines += batch.skipped;
        reading.finished = batch.finished;
        if batch.finished || !go_on(&reading) {
            return Ok(reading);
        }
    }
}

/// Reads the sessions that were killed, or whose hooks could not write, starting with those of
/// `project`. Returns its new facts. Failures are logged, and the sessions wait for the next try.
pub fn catch_up(
    state: &State,
    store: &Store,
    project: &Project,
    deadline: Option<Instant>,
) -> Vec<Fact> {
    let has_time = || deadline.is_none_or(|deadline| Instant::now() < deadline);
    let mut pending = state.pending();
    pending.sort_by_key(|session| session.place.root != project.place.root);
    let mut facts = Vec::new();
    for session in pending.iter().take_while(|_| has_time()) {
        let mut read_on = || -> Result<bool> {
            let is_here = session.place == project.place;
            let own = if is_here { project.clone() } else { store.project(&session.place)? };
            let reading = read(store, &own, &session.transcript, None, |_| has_time())?;
            if reading.turns > 0 {
                state.note_capture();
            }
            facts.extend(reading.facts.into_iter().filter(|_| own.is_same_as(project)));
            Ok(reading.finished)
        };
        match read_on() {
            Ok(finished) if finished && session.is_over => state.clear_pending(&session.transcript),
            Ok(_) => {}
            Err(error) => {
                state.note_failure(&session.transcript.agent, true, &error);
                if Fault::of(&error).is_some() {
                    break;
                }
                if session.is_hopeless() {
                    state.clear_pending(&session.transcript);
                }
            }
        }
    }
    facts
}
