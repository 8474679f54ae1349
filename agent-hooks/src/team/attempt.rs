//! How a membership's last sync went. It is a file, so it can be written when the store cannot.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use crosslore_memory::Store;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Error, Hold, Membership};
use crate::home::{Home, replace_file};
use crate::terminal::describe;

const FIRST_WAIT: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(5 * 60);
/// A pull is old after this.
const FRESH_FOR: Duration = Duration::from_secs(30);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    pub succeeded_at: Option<Timestamp>,
    /// Of the last one, if it failed.
    pub error: Option<String>,
    /// The server did not know the key, or had revoked it.
    pub is_shut_out: bool,
    pub is_held: bool,
    /// In a row.
    failures: u32,
    /// The worker waits until then, or until the store has an event after `last_event`.
    retry_at: Option<Timestamp>,
    last_event: i64,
    /// No session's start pulls until then.
    pull_at: Option<Timestamp>,
}

impl Attempt {
    pub fn last(home: &Home, membership: &Membership) -> Self {
        let json = fs::read(file(home, membership)).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    pub fn is_old(&self) -> bool {
        self.error.is_some() || !is_ahead(self.succeeded_at.map(|at| at + FRESH_FOR))
    }

    pub fn is_backing_off(&self, store: &Store) -> Result<bool> {
        Ok(is_ahead(self.retry_at) && store.last_event()? == self.last_event)
    }

    pub(super) fn may_pull(&self) -> bool {
        !is_ahead(self.pull_at)
    }

    /// After a pull that took all of its time, sessions leave pulling to the worker for a while.
    pub(super) fn note_pull(home: &Home, membership: &Membership, is_slow: bool) -> Result<()> {
        let pull_at = Some(Timestamp::now() + if is_slow { LONGEST_WAIT } else { FRESH_FOR });
        Self { pull_at, ..Self::last(home, membership) }.write(home, membership)
    }

    pub fn note(
        home: &Home,
        store: &Store,
        membership: &Membership,
        error: Option<&anyhow::Error>,
    ) -> Result<()> {
        let (last, now) = (Self::last(home, membership), Timestamp::now());
        let attempt = match error {
            None => {
                Self { succeeded_at: Some(now), pull_at: Some(now + FRESH_FOR), ..Self::default() }
            }
            Some(error) => {
                let answer = error.downcast_ref();
                let asked = answer.and_then(Error::retry_after).unwrap_or_default();
                let wait = (FIRST_WAIT * (1 << last.failures.min(10))).max(asked).min(LONGEST_WAIT);
                Self {
                    error: Some(describe(error)),
                    is_held: error.is::<Hold>(),
                    is_shut_out: matches!(answer, Some(Error::Refused { status: 401, .. })),
                    failures: last.failures.saturating_add(1),
                    retry_at: Some(now + wait),
                    last_event: store.last_event()?,
                    ..last
                }
            }
        };
        attempt.write(home, membership)
    }

    pub(super) fn remove(home: &Home, membership: &Membership) {
        let _ = fs::remove_file(file(home, membership));
    }

    fn write(&self, home: &Home, membership: &Membership) -> Result<()> {
        replace_file(&file(home, membership), &serde_json::to_string(self)?)
    }
}

/// A time further ahead than any wait was written by a clock that has been set back since.
fn is_ahead(time: Option<Timestamp>) -> bool {
    let now = Timestamp::now();
    time.is_some_and(|time| now < time && time <= now + LONGEST_WAIT)
}

fn file(home: &Home, membership: &Membership) -> PathBuf {
    home.folder().join("state").join(format!("sync-{}.json", membership.id))
}
