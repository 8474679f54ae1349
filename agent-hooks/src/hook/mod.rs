//! What agents call. A hook exits 0 within a second whatever happens, and logs why for `doctor`.

mod call;
mod dialect;
mod edit;
mod fields;
mod guest;
mod notice;
mod payload;
mod prompt;
mod reply;
mod start;
mod stop;
mod subagent;
mod unannounced;
mod voice;

use std::time::Duration;
use std::{env, io};

use anyhow::Result;
use crosslore_installer::Machine;
use crosslore_memory::Fault;
use serde_json::json;

pub use dialect::Dialect;
pub use payload::PROBE_EVENT;

use crate::home::Home;
use crate::state::State;
use crate::terminal::describe;
use crate::worker;
use call::Call;
use fields::Fields;
use payload::{Moment, Payload};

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

pub fn run(home: &Home, agent: &str, is_plugin: bool) {
    let state = State::of(home);
    voice::give_up_in_time(&state, agent);
    let outcome = answer(home, &state, agent, is_plugin);
    voice::finish();
    if let Err(error) = outcome {
        state.note_failure(agent, false, &error);
        if Fault::of(&error) == Some(Fault::Indexing) {
            let _ = worker::wake(home);
        }
    }
}

fn answer(home: &Home, state: &State, agent: &str, is_plugin: bool) -> Result<()> {
    // Read in any case, so that the agent never writes to a closed pipe.
    let fields = Fields::read(io::stdin().lock());
    if is_turned_off() {
        return Ok(());
    }
    let (dialect, fields) = (Dialect::of(agent)?, fields?);
    // An agent with both runs both, and would be briefed twice.
    let is_surplus =
        is_plugin && crosslore_installer::agent(agent)?.runs_hooks(&Machine::current()?);
    if is_surplus || guest::is_calling(dialect, &fields) {
        return Ok(());
    }
    let Some(payload) = Payload::of(&fields, dialect)? else { return Ok(()) };
    let moment = payload.moment;
    voice::address(dialect.shape, payload.event);
    let call = Call::new(home, state, dialect, payload)?;
    if call.is_agents_own_session() {
        return Ok(());
    }
    // A subagent's events may name a transcript of its own.
    let is_own = moment != Moment::Subagent && !call.payload.is_from_subagent;
    if let Some(transcript) = call.transcript.as_ref().filter(|_| is_own) {
        state.mark_pending(
            transcript,
            &call.place,
            matches!(moment, Moment::Prompt | Moment::Edit | Moment::Edited),
        );
    }
    match (moment, &call.transcript) {
        (Moment::Start, _) => start::run(&call, call.payload.source.as_deref())?,
        (Moment::Prompt, _) => unannounced::start_if_due(&call).and(prompt::run(&call))?,
        (Moment::Edit, _) => edit::run(&call)?,
        (Moment::Edited, _) => edit::tell_held(&call),
        (Moment::Subagent, _) => subagent::run(&call)?,
        (Moment::Stop | Moment::End, Some(transcript)) => stop::run(&call, transcript),
        (Moment::Probe, _) => {
            let error = call.open(Duration::from_millis(200)).err();
            voice::print(&json!({"home": home.folder(), "error": error.as_ref().map(describe)}));
        }
        _ => {}
    }
    if matches!(moment, Moment::Start | Moment::Stop | Moment::End) {
        worker::symbols::request(home, &call.place);
        worker::wake_with(home, call.spare_store.take())?;
    }
    Ok(())
}
