//! The `crosslore` command: hooks for agents, and a CLI for people.

mod admin;
mod briefing;
mod child;
mod commands;
mod config;
mod encoder;
mod exporting;
mod home;
mod hook;
mod importing;
mod instructions;
mod model;
mod place;
mod reading;
mod remote;
mod reopen;
mod rules;
mod state;
mod team;
mod terminal;
mod web;
mod worker;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use commands::Cli;
use terminal::Reported;

fn main() -> ExitCode {
    #[cfg(feature = "fastembed")]
    #[allow(unsafe_code)]
    // SAFETY: there is no other thread yet.
    unsafe {
        std::env::set_var(crosslore_encoder::OnnxRuntime::NO_TELEMETRY, "1");
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // To an agent, the usual exit code for bad arguments means "block this prompt".
        Err(error) if hook::is_named_in_arguments() => {
            let _ = error.print();
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    match cli.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            if !error.is::<Reported>() {
                let _ = writeln!(io::stderr(), "crosslore: {}", terminal::describe(&error));
            }
            ExitCode::FAILURE
        }
    }
}
