//! What was spent today, and when the model may be called again. Only the worker writes it.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Cause, Failure, Model, Problem};
use crate::home::{Home, replace_file};
use crate::terminal::local_day;

const FIRST_WAIT: Duration = Duration::from_secs(2);
const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    day: String,
    pub calls: usize,
    pub tokens: usize,
    /// The last call, if it failed.
    setback: Option<Setback>,
}

#[derive(Serialize, Deserialize)]
pub struct Setback {
    pub problem: Problem,
    pub at: Timestamp,
    pub until: Timestamp,
    in_a_row: u32,
    /// Of the settings that failed.
    fingerprint: String,
}

impl Ledger {
    fn path(home: &Home) -> PathBuf {
        home.folder().join("state").join("model.json")
    }

    pub fn load(home: &Home) -> Self {
        let saved = fs::read(Self::path(home)).ok();
        let ledger: Self =
            saved.and_then(|saved| serde_json::from_slice(&saved).ok()).unwrap_or_default();
        let today = local_day(Timestamp::now());
        if ledger.day == today {
            ledger
        } else {
            Self { day: today, calls: 0, tokens: 0, ..ledger }
        }
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        replace_file(&Self::path(home), &serde_json::to_string(self)?)
    }

    /// The last failure, unless the settings have changed since.
    pub fn setback(&self, model: &Model) -> Option<&Setback> {
        self.setback.as_ref().filter(|setback| setback.fingerprint == model.fingerprint())
    }

    pub fn clear_setback(&mut self) {
        self.setback = None;
    }

    /// Returns how long to leave the model alone.
    pub fn note_failure(&mut self, model: &Model, failure: &Failure) -> Duration {
        let earlier = self.setback(model).map_or(0, |setback| setback.in_a_row);
        let backoff = (FIRST_WAIT * 4_u32.pow(earlier.min(8))).min(HOUR);
        let wait = match failure.cause {
            Cause::Blocked => DAY,
            // A server that always says "at once" is not taken at its word.
            Cause::Unavailable(Some(asked)) if earlier == 0 => asked.min(DAY),
            Cause::Unavailable(Some(asked)) => asked.clamp(backoff, DAY),
            Cause::Unavailable(None) | Cause::BadAnswer => backoff,
        };
        let at = Timestamp::now();
        self.setback = Some(Setback {
            problem: failure.problem.clone(),
            at,
            until: at + wait,
            in_a_row: earlier.saturating_add(1),
            fingerprint: model.fingerprint(),
        });
        wait
    }
}

impl Setback {
    /// A clock that was set back does not lengthen the wait.
    pub fn holds(&self) -> bool {
        (self.at..self.until).contains(&Timestamp::now())
    }
}
