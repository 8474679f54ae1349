//! Why a request failed, as its sender is told.

use std::fmt;

use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use crosslore_memory::team::wire::{Cause, Failure};
use crosslore_memory::{Fault, redact};

/// The database is down, or too busy. The same request may work later.
#[derive(Debug)]
pub struct Unreachable;

impl fmt::Display for Unreachable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("could not reach the database")
    }
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub status: StatusCode,
    pub code: &'static str,
    pub message: String,
    pub field: Option<String>,
    /// In seconds.
    pub retry_after: Option<u64>,
    /// For the log alone.
    pub detail: Option<String>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, message: impl fmt::Display) -> Self {
        let message = redact(&message.to_string()).into_owned();
        Self { status, code, message, field: None, retry_after: None, detail: None }
    }

    pub fn invalid(field: &str, message: impl fmt::Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid", message).about(field)
    }

    pub fn too_large(field: &str, message: impl fmt::Display) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message).about(field)
    }

    pub fn forbidden(message: impl fmt::Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", message)
    }

    pub fn not_found(message: impl fmt::Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", message)
    }

    /// What was to be changed is no longer as the sender saw it.
    pub fn outdated(message: impl fmt::Display) -> Self {
        Self::new(StatusCode::CONFLICT, "outdated", message)
    }

    pub fn about(self, field: &str) -> Self {
        Self { field: Some(redact(field).into_owned()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

/// An error that is no `Problem` is the server's fault, and its words stay there.
impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        let detail = Some(redact(&format!("{error:#}")).into_owned());
        if error.is::<Unreachable>() {
            let message = "the server cannot reach its database; try again shortly";
            let problem = Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", message);
            return Self { retry_after: Some(1), detail, ..problem };
        }
        error.downcast().unwrap_or_else(|_| {
            let message = "the server failed; its log says why";
            Self { detail, ..Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", message) }
        })
    }
}

/// The store's own refusals are for the sender to read. Those of the database are not.
pub fn as_refusal(error: anyhow::Error) -> anyhow::Error {
    let is_ours = |cause: &(dyn std::error::Error + 'static)| {
        cause.is::<Problem>() || cause.is::<rusqlite::Error>() || cause.is::<std::io::Error>()
    };
    if Fault::of(&error).is_some() || error.chain().any(is_ours) {
        return error;
    }
    Problem::new(StatusCode::BAD_REQUEST, "invalid", format!("{error:#}")).into()
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self { code, message, field, .. } = self.clone();
        let failure = Failure { error: Cause { code: code.into(), message, field } };
        let mut response = (self.status, Json(failure)).into_response();
        if let Some(seconds) = self.retry_after {
            response.headers_mut().insert(RETRY_AFTER, seconds.into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        // For the gate, which logs and audits it.
        response.extensions_mut().insert(self);
        response
    }
}
