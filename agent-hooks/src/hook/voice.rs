//! A hook's one line of output, and the deadline that it is printed by.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, mem, panic, process, thread};

use anyhow::anyhow;
use serde_json::Value;

use super::reply::{Reply, Shape};
use crate::state::State;

const DEADLINE: Duration = Duration::from_millis(900);

struct Voice {
    /// The shape and the event of the output, once they are known.
    address: Option<(Shape, &'static str)>,
    said: Reply,
    /// What to add if the work that has begun is cut short.
    fallback: Option<Reply>,
    is_capturing: bool,
}

static VOICE: Mutex<Voice> =
    Mutex::new(Voice { address: None, said: Reply::SILENCE, fallback: None, is_capturing: false });

fn voice() -> MutexGuard<'static, Voice> {
    VOICE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn address(shape: Shape, event: &'static str) {
    voice().address = Some((shape, event));
}

/// If nothing else comes of the work that begins, `fallback` is said.
pub fn prepare(fallback: Reply) {
    voice().fallback = Some(fallback);
}

/// As [`prepare`], for work whose failure leaves turns unread.
pub fn begin_capture(fallback: Reply) {
    prepare(fallback);
    voice().is_capturing = true;
}

/// Adds to the output, which ends a capture.
pub fn say(reply: Reply) {
    let mut voice = voice();
    (voice.fallback, voice.is_capturing) = (None, false);
    voice.said.append(reply);
}

/// Prints all that was said.
pub fn finish() {
    voice().finish();
}

/// In one write, so that the end of the process cannot leave half of it.
pub fn print(output: &Value) {
    let _ = io::stdout().write_all(format!("{output}\n").as_bytes());
}

impl Voice {
    fn finish(&mut self) {
        let mut reply = mem::take(&mut self.said);
        reply.append(self.fallback.take().unwrap_or_default());
        if let Some(output) = self.address.and_then(|(shape, event)| reply.json(shape, event)) {
            print(&output);
        }
    }
}

/// Ends the process with success after a panic or at the deadline. Nothing is lost: a transaction
/// that is cut short takes its cursor with it, and the session stays pending.
pub fn give_up_in_time(state: &State, agent: &str) {
    let give_up = {
        let (state, agent) = (state.clone(), agent.to_owned());
        // The voice is held to the end, so that nothing is printed twice.
        move |mut voice: Option<MutexGuard<Voice>>, reason: String| -> ! {
            let in_capture = voice.as_ref().is_some_and(|voice| voice.is_capturing);
            if let Some(voice) = &mut voice {
                voice.finish();
            }
            state.note_failure(&agent, in_capture, &anyhow!(reason));
            process::exit(0)
        }
    };
    let on_panic = give_up.clone();
    // The place alone, since a panic's message can quote the user's text.
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map_or("?".into(), ToString::to_string);
        // This thread may be the one that holds it.
        on_panic(VOICE.try_lock().ok(), format!("a hook met a bug at {place}; please report it"))
    }));
    let _ = thread::Builder::new().stack_size(256 << 10).spawn(move || {
        thread::sleep(DEADLINE);
        give_up(Some(voice()), "a hook ran out of time; what it left is read later".into())
    });
}
