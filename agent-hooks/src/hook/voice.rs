//! A hook's one line of output, and the deadline that it is printed by.

use std::io::Write;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{io, panic, process, thread};

use anyhow::anyhow;
use serde_json::Value;

use crate::state::State;

const DEADLINE: Duration = Duration::from_millis(900);

/// What to leave behind if the hook is cut short.
struct LastWords {
    output: Option<Value>,
    in_capture: bool,
}

static LAST_WORDS: Mutex<LastWords> = Mutex::new(LastWords { output: None, in_capture: false });

/// Says that capture begins. If it cannot finish, `fallback` is printed all the same.
pub fn begin_capture(fallback: Option<Value>) {
    *LAST_WORDS.lock().unwrap_or_else(PoisonError::into_inner) =
        LastWords { output: fallback, in_capture: true };
}

pub fn print(output: Option<Value>) {
    let mut last_words = LAST_WORDS.lock().unwrap_or_else(PoisonError::into_inner);
    *last_words = LastWords { output: None, in_capture: false };
    write(output);
}

fn write(output: Option<Value>) {
    if let Some(output) = output {
        let _ = writeln!(io::stdout(), "{output}");
    }
}

/// Ends the process with success after a panic or at the deadline. Nothing is lost: a transaction
/// that is cut short takes its cursor with it, and the session stays pending.
pub fn give_up_in_time(state: &State, agent: &str) {
    let give_up = {
        let (state, agent) = (state.clone(), agent.to_owned());
        move |reason: String| -> ! {
            // Held to the end, so that nothing is printed twice.
            let mut last_words = LAST_WORDS.try_lock();
            let in_capture = last_words.as_ref().is_ok_and(|last_words| last_words.in_capture);
            write(last_words.as_mut().ok().and_then(|last_words| last_words.output.take()));
            state.note_failure(&agent, in_capture, &anyhow!(reason));
            process::exit(0)
        }
    };
    let on_panic = give_up.clone();
    // The place alone, since a panic's message can quote the user's text.
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map_or("?".into(), ToString::to_string);
        on_panic(format!("a hook met a bug at {place}; please report it"))
    }));
    let _ = thread::Builder::new().stack_size(256 << 10).spawn(move || {
        thread::sleep(DEADLINE);
        give_up("a hook ran out of time; what it left is read later".into())
    });
}
