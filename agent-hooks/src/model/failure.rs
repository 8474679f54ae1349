//! How a call can fail, and what follows from each way.

use std::fmt;
use std::time::Duration;

use crosslore_memory::redact;
use serde::{Deserialize, Serialize};

const MAX_MESSAGE_CHARS: usize = 300;
const TRY_AGAIN: &str = "then run `crosslore worker --retry`";

/// What is wrong, and what to do about it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub what: String,
    pub fix: String,
}

impl Problem {
    /// `what` may hold a server's words, so it is made fit to print and to keep.
    pub fn new(what: impl AsRef<str>, fix: impl Into<String>) -> Self {
        let what = redact(what.as_ref()).replace(char::is_control, " ");
        Self { what: what.trim().chars().take(MAX_MESSAGE_CHARS).collect(), fix: fix.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}; {}", self.what, self.fix)
    }
}

impl std::error::Error for Problem {}

#[derive(Debug)]
pub struct Failure {
    pub cause: Cause,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// Busy or out of reach. It may have said for how long.
    Unavailable(Option<Duration>),
    /// The key, the bill or a setting, which waiting does not mend.
    Blocked,
    /// No use or too late, perhaps because of what was sent. It is taken to have cost tokens.
    BadAnswer,
}

impl Failure {
    pub fn new(cause: Cause, what: impl AsRef<str>, fix: impl Into<String>) -> Self {
        Self { cause, problem: Problem::new(what, fix) }
    }

    pub fn bad_answer(what: impl AsRef<str>) -> Self {
        Self::new(Cause::BadAnswer, what, "if this keeps happening, set another model_name")
    }

    pub fn late(timeout: Duration) -> Self {
        let what = format!("no answer came in {} s", timeout.as_secs());
        Self::new(Cause::BadAnswer, what, "check that the model runs, or raise model_timeout")
    }

    /// Sorts an error by its HTTP status, if that is known, and by its words, since providers give
    /// an empty account as 400, 402 or 429.
    pub fn of_error(status: Option<u16>, message: &str, sign_in: &str) -> Self {
        let what = status.map_or(message.into(), |status| format!("HTTP {status}: {message}"));
        let words = message.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let blocked = |fix: &str| (Cause::Blocked, format!("{fix}, {TRY_AGAIN}"));
        let (cause, fix) = match status {
            Some(401 | 403) => blocked(sign_in),
            _ if status == Some(402)
                || says(&[
                    "insufficient_quota",
                    "billing_error",
                    "credit balance",
                    "usage limit",
                ]) =>
            {
                blocked("see to the account's credit or limit")
            }
            None if says(&[
                "log in",
                "login",
                "logged in",
                "sign in",
                "api key",
                "environment variable",
            ]) =>
            {
                blocked(sign_in)
            }
            Some(300..=399 | 404 | 405) => blocked("check model_url and model_name"),
            None | Some(408 | 409 | 429 | 500..) => {
                (Cause::Unavailable(None), "it is tried again by itself; check the provider".into())
            }
            _ if status == Some(413) || says(&["context", "too long"]) => {
                (Cause::BadAnswer, "lower model_input_tokens".into())
            }
            _ => return Self::bad_answer(what),
        };
        Self::new(cause, what, fix)
    }
}
