//! The end of a turn or a session: captures what is new, and checks what the agent saved.

use std::time::{Duration, Instant};

use crosslore_sources::Transcript;

use super::call::Call;
use super::payload::Moment;
use super::{notice, voice};
use crate::config::{self, Config};
use crate::reading::{Phase, Reader};

/// How long to wait for a lock, leaving time to tell of the failure.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn run(call: &Call, transcript: &Transcript) {
    let is_end = call.payload.moment == Moment::End;
    voice::begin_capture(None);
    let reading = call.open(PATIENCE).and_then(|(store, project)| {
        let final_reply = call.payload.final_reply.as_deref();
        let reader = Reader {
            store: &store,
            project: &project,
            transcript,
            final_reply,
            phase: Phase::JustEnded,
        };
        reader.read(|_| Instant::now() < call.deadline)
    });
    let news = match reading {
        Ok(reading) => {
            call.state.note_capture();
            if reading.finished && (is_end || call.dialect.has_database) {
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
    let news = news.filter(|_| !is_end && Config::load(call.home).is_on(&config::NOTICES));
    voice::print(call.dialect.output(None, notice::line([news]).as_deref()));
}
