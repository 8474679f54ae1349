//! What agents call. A hook exits 0 within a second whatever happens, and logs why for `doctor`.

mod dialect;
mod moments;
mod notice;
mod payload;

use std::io::Write;
use std::time::Duration;
use std::{env, io, panic, process, thread};

use anyhow::{Result, anyhow};

pub use dialect::Dialect;
pub use payload::PROBE_EVENT;

use crate::home::Home;
use crate::state::State;
use moments::Hook;
use payload::Payload;

const DEADLINE: Duration = Duration::from_millis(900);

/// Whether this process was meant as a hook, though its arguments do not parse.
pub fn is_named_in_arguments() -> bool {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let command = arguments.iter().enumerate().find(|&(place, argument)| {
        !argument.to_string_lossy().starts_with('-')
            && (place == 0 || arguments[place - 1] != "--home")
    });
    command.is_some_and(|(_, command)| command == "hook")
}

pub fn is_turned_off() -> bool {
    env::var("CROSSLORE")
        .is_ok_and(|value| ["off", "0", "false"].contains(&value.to_lowercase().as_str()))
}

pub fn run(home: &Home, agent: &str) {
    let state = State::of(home);
    give_up_in_time(&state, agent);
    if let Err(error) = answer(home, &state, agent) {
        state.note_failure(agent, false, &error);
    }
}

fn answer(home: &Home, state: &State, agent: &str) -> Result<()> {
    // Read in any case, so that the agent never writes to a closed pipe.
    let payload = Payload::read(io::stdin().lock());
    if is_turned_off() {
        return Ok(());
    }
    let hook = Hook::new(home, state, Dialect::of(agent)?, payload?);
    hook.run(|output| {
        let _ = writeln!(io::stdout(), "{output}");
    })
}

/// Ends the process with success after a panic or at the deadline. Nothing is lost: a transaction
/// that is cut short takes its cursor with it, and the session stays pending.
fn give_up_in_time(state: &State, agent: &str) {
    let give_up = {
        let (state, agent) = (state.clone(), agent.to_owned());
        move |reason: String| -> ! {
            state.note_failure(&agent, false, &anyhow!(reason));
            process::exit(0)
        }
    };
    let on_panic = give_up.clone();
    // The place alone, since a panic's message can quote the user's text.
    panic::set_hook(Box::new(move |panic| {
        on_panic(format!(
            "a hook met a bug at {}; please report it",
            panic.location().map_or("?".into(), ToString::to_string)
        ))
    }));
    let _ = thread::Builder::new().stack_size(256 << 10).spawn(move || {
        thread::sleep(DEADLINE);
        give_up("a hook ran out of time; what it left is read later".into())
    });
}
