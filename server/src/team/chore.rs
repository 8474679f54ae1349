//! Work that a thread does again and again, until the server stops.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::json;

use super::log::{self, Level};

/// No new round begins once this is dropped.
pub struct Chore {
    _stop: Sender<()>,
}

impl Chore {
    /// `round` says whether work is left, and then runs again with no pause. Of a run of failures
    /// the log gets the first, and the end.
    pub fn start(
        name: &'static str,
        pause: Duration,
        mut round: impl FnMut() -> Result<bool> + Send + 'static,
    ) -> Self {
        let (_stop, stopped) = mpsc::channel();
        std::thread::spawn(move || {
            let (mut wait, mut is_failing) = (Duration::ZERO, false);
            while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let outcome = catch_unwind(AssertUnwindSafe(&mut round))
                    .unwrap_or_else(|_| Err(anyhow!("it panicked")));
                match (&outcome, is_failing) {
                    (Err(error), false) => log::failure(name, error),
                    (Ok(_), true) => {
                        log::write(Level::Info, name, json!({"detail": "it works again"}))
                    }
                    _ => {}
                }
                is_failing = outcome.is_err();
                wait = if matches!(outcome, Ok(true)) { Duration::ZERO } else { pause };
            }
        });
        Self { _stop }
    }
}
