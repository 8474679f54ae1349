//! When capture last worked, and what has failed.

use std::fs;
use std::io::Write;

use crosslore_memory::{Fault, private_file, redact};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::State;
use crate::terminal::describe;

const LAST_CAPTURE: &str = "last-capture";
const FAILURES: &str = "failures.jsonl";
const MAX_LOG_BYTES: usize = 64 << 10;
const MAX_ERROR_CHARS: usize = 400;

#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    pub at: Timestamp,
    pub agent: String,
    /// Turns were left unread.
    pub in_capture: bool,
    pub error: String,
}

pub struct Health {
    pub last_capture: Option<Timestamp>,
    /// Oldest first.
    pub failures: Vec<Failure>,
}

impl Health {
    /// The captures that have failed since one last worked.
    pub fn failed_captures(&self) -> Vec<&Failure> {
        self.failures
            .iter()
            .filter(|failure| failure.in_capture && Some(failure.at) > self.last_capture)
            .collect()
    }
}

impl State {
    pub fn note_capture(&self) {
        self.note_time(LAST_CAPTURE);
    }

    pub fn note_failure(&self, agent: &str, in_capture: bool, error: &anyhow::Error) {
        // It passes within seconds, and the session waits.
        if Fault::of(error) == Some(Fault::Indexing) {
            return;
        }
        let error =
            describe(error).chars().filter(|c| !c.is_control()).take(MAX_ERROR_CHARS).collect();
        let failure =
            Failure { at: Timestamp::now(), agent: redact(agent).into(), in_capture, error };
        let Ok(line) = serde_json::to_string(&failure) else { return };
        self.write(FAILURES, |path| {
            let mut file = private_file().append(true).open(path)?;
            if file.metadata()?.len() > MAX_LOG_BYTES as u64 {
                let log = fs::read(path)?;
                fs::write(path, &log[log.len().saturating_sub(MAX_LOG_BYTES / 2)..])?;
            }
            file.write_all(format!("{line}\n").as_bytes())
        });
    }

    pub fn health(&self) -> Health {
        let logs: Vec<_> = self.paths(FAILURES).filter_map(|path| fs::read(path).ok()).collect();
        let lines = logs.iter().flat_map(|log| log.split(|&byte| byte == b'\n'));
        let mut failures: Vec<Failure> =
            lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        failures.sort_by_key(|failure| failure.at);
        Health { last_capture: self.time_of(LAST_CAPTURE), failures }
    }
}
