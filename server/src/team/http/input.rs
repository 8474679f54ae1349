//! Reads a request's JSON and its query, with errors that name the field.

use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use crate::problem::Problem;

/// A JSON body, whatever its content type says: no browser can send a key unasked.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        // The gate has it in memory, and has checked its size.
        let bytes = axum::body::to_bytes(request.into_body(), usize::MAX).await;
        let bytes = bytes.map_err(anyhow::Error::from)?;
        parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).map(Self)
    }
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    let not_json = |cause: &dyn std::fmt::Display| {
        Problem::new(StatusCode::BAD_REQUEST, "not_json", format!("the body is not JSON: {cause}"))
    };
    let json: serde_json::Value =
        serde_json::from_slice(bytes).map_err(|error| not_json(&error))?;
    // Serde would also read a struct from a list.
    if !json.is_object() {
        return Err(Problem::invalid("body", "the body must be a JSON object"));
    }
    serde_path_to_error::deserialize(json).map_err(|error| {
        let (path, cause) = (error.path().to_string(), error.inner().to_string());
        let missing = cause.strip_prefix("missing field `").map(|name| name.trim_end_matches('`'));
        match missing {
            Some(name) if path == "." => Problem::invalid(name, format!("`{name}` is missing")),
            Some(name) => {
                Problem::invalid(&format!("{path}.{name}"), format!("`{path}.{name}` is missing"))
            }
            None => invalid(&path, &cause),
        }
    })
}

pub struct Parameters<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Parameters<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Query::try_from_uri(&parts.uri).map(|Query(query)| Self(query)).map_err(|rejection| {
            let cause = std::error::Error::source(&rejection).map(ToString::to_string);
            let cause = cause.unwrap_or_default();
            let twice = cause.strip_prefix("duplicate field `").map(|it| it.trim_end_matches('`'));
            let whole = (twice.unwrap_or("query"), cause.as_str());
            let (field, cause) = cause.split_once(": ").unwrap_or(whole);
            invalid(field, cause)
        })
    }
}

/// The cause quotes the value, which may be long.
fn invalid(field: &str, cause: &str) -> Problem {
    let short = |text: &str| text.chars().take(300).collect::<String>();
    let cause = cause
        .replace("expected f64", "expected a number")
        .replace("invalid float literal", "expected a number");
    let (field, cause) = (short(field), short(&crosslore_memory::redact(&cause)));
    Problem::invalid(&field, format!("`{field}` is not valid: {cause}"))
}

/// A fact that is meant to stay private is refused, not shared.
pub fn check_shared(scope: Option<&str>) -> Result<(), Problem> {
    if scope.is_none_or(|scope| scope.trim().eq_ignore_ascii_case("project")) {
        return Ok(());
    }
    let message = "the whole team sees what is saved here, so `scope` can only be project; keep \
                   anything else on your own machine, with `crosslore add --scope`";
    Err(Problem::invalid("scope", message))
}
