//! Reads transcripts into the store: one from its cursor, or all that hooks have left unread.

use std::time::Instant;

use anyhow::Result;
use crosslore_memory::{Act, Fact, Fault, Prepared, Project, Status, Store, Stretch};
use crosslore_sources::{Batch, Transcript};
use jiff::Timestamp;

use crate::state::State;

/// A stretch is one transaction, and must be short enough for a hook, and for those that wait
/// behind it. Bytes are quick to read; prompts take the time.
const STRETCH_BYTES: u64 = 1 << 20;
const STRETCH_PROMPTS: usize = 32;
/// How far past its end a stretch may run to keep a prompt with the response to it.
const MAX_OVERRUN: u64 = 2 << 20;

#[derive(Default)]
pub struct Reading {
    pub turns: usize,
    /// Added, newly active, or quarantined.
    pub facts: Vec<Fact>,
    /// Those that they retired.
    pub replaced: Vec<Fact>,
    /// Those that an agent retired unasked, and that are active again.
    pub restored: Vec<Fact>,
    /// To a briefing, of any project. A repeat or an edit can change one without being news.
    pub has_changes: bool,
    pub bytes: u64,
    pub damaged_lines: u64,
    pub finished: bool,
}

pub struct Reader<'a> {
    pub store: &'a Store,
    pub project: &'a Project,
    pub transcript: &'a Transcript,
    /// The agent's last reply, where a hook knows it before the transcript does.
    pub final_reply: Option<&'a str>,
    pub phase: Phase,
}

/// The first stretch of a session that the store does not know.
pub struct Opening {
    batch: Batch,
    prepared: Prepared,
}

/// Where a session's last turn stands.
#[derive(PartialEq)]
pub enum Phase {
    JustEnded,
    Over,
    MayGoOn,
}

impl Reader<'_> {
    /// Reads one stretch, and then more for as long as `go_on` agrees. What is left waits at the
    /// cursor. At the end, it checks the saves that the session made.
    pub fn read(&self, go_on: impl FnMut(&Reading) -> bool) -> Result<Reading> {
        self.read_on(None, go_on)
    }

    /// As [`Self::read`], with the first stretch of a new session at hand.
    pub fn read_on(
        &self,
        opening: Option<Opening>,
        mut go_on: impl FnMut(&Reading) -> bool,
    ) -> Result<Reading> {
        let mut reading = Reading::default();
        if let Some(Opening { batch, prepared }) = opening {
            self.capture("", &batch, Some(&prepared), &mut reading)?;
        }
        let mut max_bytes = STRETCH_BYTES;
        while !reading.finished {
            let from = self.store.cursor(self.transcript.session(), &self.transcript.path)?;
            let batch = next_batch(self.transcript, &from, &mut max_bytes)?;
            if self.capture(&from, &batch, None, &mut reading)?
                && !batch.finished
                && !go_on(&reading)
            {
                break;
            }
        }
        if reading.finished {
            self.check_saves(&mut reading, go_on)?;
        }
        for fact in reading.facts.iter().filter(|fact| fact.status == Status::Active) {
            reading.replaced.extend(self.store.succession(fact)?.0);
        }
        reading.has_changes |= !reading.facts.is_empty() || !reading.restored.is_empty();
        Ok(reading)
    }

    /// Returns false if another process has read it meanwhile.
    fn capture(
        &self,
        from: &str,
        batch: &Batch,
        prepared: Option<&Prepared>,
        reading: &mut Reading,
    ) -> Result<bool> {
        if batch.cursor != from || !batch.records.is_empty() {
            let final_reply = self.final_reply.filter(|_| batch.finished);
            let stretch = Stretch { final_reply, ..stretch(self.transcript, from, batch) };
            let captured = match prepared {
                Some(prepared) => self.store.capture_prepared(self.project, &stretch, prepared)?,
                None => self.store.capture(self.project, &stretch)?,
            };
            let Some(captured) = captured else { return Ok(false) };
            reading.turns += captured.turns;
            reading.has_changes |= !batch.records.is_empty();
            reading.add(captured.facts);
        }
        reading.bytes += batch.bytes;
        reading.damaged_lines += batch.skipped;
        reading.finished = batch.finished;
        Ok(true)
    }

    fn check_saves(
        &self,
        reading: &mut Reading,
        mut go_on: impl FnMut(&Reading) -> bool,
    ) -> Result<()> {
        let Some(mut trial) = self.store.open_trial(self.project, self.transcript.session())?
        else {
            return Ok(());
        };
        loop {
            let more = self.transcript.exhibits(trial.cursor(), STRETCH_BYTES)?;
            trial.hear(&more.exhibits, more.cursor);
            reading.finished = more.finished;
            if more.finished || !go_on(reading) {
                // A turn that was only just read may have ended while the store was locked.
                let has_stopped = self.phase == Phase::JustEnded
                    || (self.phase == Phase::Over && reading.turns > 0);
                let verdicts =
                    self.store.close_trial(self.project, trial, more.finished, has_stopped)?;
                reading.add(verdicts.facts);
                reading.restored.extend(verdicts.restored);
                return Ok(());
            }
        }
    }
}

impl Opening {
    pub fn is_all(&self) -> bool {
        self.batch.finished
    }

    pub fn of(transcript: &Transcript, project: &Project) -> Result<Self> {
        let batch = next_batch(transcript, "", &mut { STRETCH_BYTES })?;
        let prepared =
            Prepared::opening(project, &stretch(transcript, "", &batch), Timestamp::now())?;
        Ok(Self { batch, prepared })
    }
}

fn stretch<'a>(transcript: &'a Transcript, from: &'a str, batch: &'a Batch) -> Stretch<'a> {
    let (session, records) = (transcript.session(), &batch.records);
    Stretch {
        session,
        transcript: &transcript.path,
        from,
        to: &batch.cursor,
        records,
        final_reply: None,
    }
}

/// Adapts `max_bytes` to how densely the transcript holds prompts.
fn next_batch(transcript: &Transcript, from: &str, max_bytes: &mut u64) -> Result<Batch> {
    let prompts = |batch: &Batch| {
        batch.records.iter().filter(|record| matches!(record.act, Act::Prompt(_))).count()
    };
    let mut batch = transcript.read(from, *max_bytes)?;
    match prompts(&batch) {
        count if count > 2 * STRETCH_PROMPTS => {
            *max_bytes = (batch.bytes * STRETCH_PROMPTS as u64 / count as u64).max(1);
            batch = transcript.read(from, *max_bytes)?;
        }
        count if count < STRETCH_PROMPTS / 2 => *max_bytes = (*max_bytes * 2).min(STRETCH_BYTES),
        _ => {}
    }
    // What the agent did next is evidence of what a prompt is.
    let (limit, mut step) = (batch.bytes + MAX_OVERRUN, 1);
    while !batch.finished
        && batch.bytes < limit
        && batch.records.last().is_some_and(|last| matches!(last.act, Act::Prompt(_)))
    {
        let more = transcript.read(&batch.cursor, step)?;
        let has_next_prompt = prompts(&more) > 0;
        let (bytes, skipped) = (batch.bytes + more.bytes, batch.skipped + more.skipped);
        batch = Batch { records: [batch.records, more.records].concat(), bytes, skipped, ..more };
        step *= 2;
        if has_next_prompt {
            break;
        }
    }
    Ok(batch)
}

impl Reading {
    /// A later state of a fact takes the place of an earlier one.
    fn add(&mut self, facts: Vec<Fact>) {
        self.facts.retain(|known| facts.iter().all(|fact| fact.id != known.id));
        self.facts.extend(facts);
    }
}

/// Reads the sessions that were killed, or whose hooks could not write, starting with those of
/// `project`. Returns its news. Failures are logged, and the sessions wait for the next try.
pub fn catch_up(
    state: &State,
    store: &Store,
    project: &Project,
    deadline: Option<Instant>,
) -> Reading {
    let has_time = || deadline.is_none_or(|deadline| Instant::now() < deadline);
    let mut pending = state.pending();
    pending.sort_by_key(|session| session.place.root != project.place.root);
    let mut news = Reading::default();
    for session in pending.iter().take_while(|_| has_time()) {
        let mut read_on = || -> Result<bool> {
            let own = &if session.place == project.place {
                project.clone()
            } else {
                store.project(&session.place)?
            };
            let reader = Reader {
                store,
                project: own,
                transcript: &session.transcript,
                final_reply: None,
                phase: if session.is_busy { Phase::MayGoOn } else { Phase::Over },
            };
            let reading = reader.read(|_| has_time())?;
            if reading.turns > 0 {
                state.note_capture();
            }
            news.has_changes |= reading.has_changes;
            if own.is_same_as(project) {
                news.add(reading.facts);
                news.restored.extend(reading.restored);
                news.replaced.extend(reading.replaced);
            }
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
    news
}
