//! How a membership's last sync went. It is a file, so it can be written when the store cannot.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Error, Membership};
use crate::config::replace_file;
use crate::home::Home;
use crate::terminal::describe;

const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(5 * 60);
/// A pull is old after this.
const FRESH_FOR: Duration = Duration::from_secs(30);

#[derive(Default, Serialize, Deserialize)]
pub struct Attempt {
    /// When the last one began.
    pub at: Option<Timestamp>,
    pub succeeded_at: Option<Timestamp>,
    /// Of the last one that ended, if it failed.
    pub error: Option<String>,
    /// In a row.
    pub failures: u32,
    retry_at: Option<Timestamp>,
}

impl Attempt {
    pub fn last(home: &Home, membership: &Membership) -> Self {
        let json = fs::read(file(home, membership)).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    /// A time in the future was written by a clock that has been set back since.
    pub fn is_old(&self) -> bool {
        let now = Timestamp::now();
        self.at.is_none_or(|at| at > now || at + FRESH_FOR <= now)
    }

    pub fn is_backing_off(&self) -> bool {
        let now = Timestamp::now();
        self.retry_at.is_some_and(|at| now < at && at <= now + LONGEST_WAIT)
    }

    pub fn begin(home: &Home, membership: &Membership) {
        Self { at: Some(Timestamp::now()), ..Self::last(home, membership) }.write(home, membership);
    }

    pub fn end(home: &Home, membership: &Membership, error: Option<&anyhow::Error>) {
        let (last, now) = (Self::last(home, membership), Timestamp::now());
        let attempt = match error {
            None => Self { at: last.at, succeeded_at: Some(now), ..Self::default() },
            Some(error) => {
                let asked = error.downcast_ref().and_then(Error::retry_after).unwrap_or_default();
                let wait = (FIRST_WAIT * (1 << last.failures.min(10))).max(asked).min(LONGEST_WAIT);
                let failures = last.failures.saturating_add(1);
                Self { error: Some(describe(error)), failures, retry_at: Some(now + wait), ..last }
            }
        };
        attempt.write(home, membership);
    }

    fn write(&self, home: &Home, membership: &Membership) {
        let json = serde_json::to_string(self).unwrap_or_default();
        let _ = replace_file(&file(home, membership), &json);
    }
}

fn file(home: &Home, membership: &Membership) -> PathBuf {
    home.folder().join("state").join("sync").join(&membership.id).join("attempt.json")
}
