//! Why there is no encoder, so that search is by words only.

use std::fmt;

use super::Choice;
use crate::terminal::describe;

#[derive(Debug)]
pub struct Absent {
    pub cause: Cause,
    pub what: String,
    pub fix: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Off,
    NotDownloaded,
    /// Downloading it again would help.
    Damaged,
    Unusable,
}

impl Absent {
    pub(super) fn off() -> Self {
        Self {
            cause: Cause::Off,
            what: "the encoder is turned off".into(),
            fix: "`crosslore config unset encoder` turns it on".into(),
        }
    }

    pub(super) fn not_downloaded(choice: &Choice) -> Self {
        let what = format!("the model {choice} is not downloaded");
        Self { cause: Cause::NotDownloaded, what, fix: "run `crosslore model get`".into() }
    }

    pub(super) fn damaged(choice: &Choice, error: &anyhow::Error) -> Self {
        let what = format!("the model {choice} is damaged ({})", line(error));
        Self { cause: Cause::Damaged, what, fix: "run `crosslore model get`".into() }
    }

    pub(super) fn unusable(choice: &Choice, error: &anyhow::Error, fix: &str) -> Self {
        let what = format!("the model {choice} cannot be used ({})", line(error));
        Self { cause: Cause::Unusable, what, fix: fix.into() }
    }
}

fn line(error: &anyhow::Error) -> String {
    describe(error).split_whitespace().collect::<Vec<_>>().join(" ")
}

impl fmt::Display for Absent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}; {}", self.what, self.fix)
    }
}

impl std::error::Error for Absent {}
