//! The end of a turn or a session: captures what is new, and checks what the agent saved.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use crosslore_sources::Transcript;

use super::call::Call;
use super::dialect::Log;
use super::payload::Moment;
use super::reply::Reply;
use super::{notice, unannounced, voice};
use crate::config::{self, Config};
use crate::importing::Look;
use crate::reading::{Phase, Reader};
use crate::worker;

/// How long to wait for a lock, leaving time to tell of the failure.
const PATIENCE: Duration = Duration::from_millis(500);
/// Copilot CLI was seen to write its last batch about 100 ms after it starts the hook.
const BATCH_PATIENCE: Duration = Duration::from_millis(200);

pub fn run(call: &Call, transcript: &Transcript) {
    let is_end = call.payload.moment == Moment::End;
    let config = Config::load(call.home);
    voice::begin_capture(Reply::SILENCE);
    // A warning that is still held is of an edit that was refused.
    if let Some(session) = call.session().filter(|_| call.dialect.has(Moment::Edited)) {
        call.state.release(session);
    }
    if matches!(call.dialect.log, Log::Batched { .. }) {
        await_batch(&transcript.path);
    }
    let reading = call.open(PATIENCE).and_then(|(store, project)| {
        if is_end && call.dialect.is_briefed_at_prompt {
            unannounced::note_end(call, &store, &project)?;
        }
        let final_reply = call.payload.final_reply.as_deref();
        let reader = Reader {
            store: &store,
            project: &project,
            transcript,
            final_reply,
            phase: Phase::JustEnded,
        };
        let reading = reader.read(|_| Instant::now() < call.deadline)?;
        // The person's own words come first, so that an agent's note of them is a repeat.
        call.arrivals(&store, &project, Look::Full).take(&config);
        if is_end
            && store.handoff(&project).is_ok_and(|it| it.is_some_and(|it| it.vetting.is_some()))
        {
            worker::vet::request(call.home, &call.place);
        }
        call.spare_store.set(Some(store));
        Ok(reading)
    });
    let news = match reading {
        Ok(reading) => {
            call.state.note_capture();
            if reading.finished && (is_end || call.dialect.log == Log::Database) {
                call.state.clear_pending(transcript);
            }
            notice::news(&reading)
        }
        Err(error) => {
            call.state.note_failure(call.dialect.agent, true, &error);
            notice::failing(&call.state.health())
        }
    };
    // At the end of a session nobody is looking.
    let news = news.filter(|_| !is_end && config.is_on(&config::NOTICES));
    voice::say(Reply::to_person(notice::line([news])));
}

/// Waits for the transcript to grow, so that the agent's saves are checked against the whole turn.
fn await_batch(transcript: &Path) {
    let size = || transcript.metadata().map_or(0, |file| file.len());
    let (started, before) = (Instant::now(), size());
    while size() == before && started.elapsed() < BATCH_PATIENCE {
        thread::sleep(Duration::from_millis(5));
    }
}
