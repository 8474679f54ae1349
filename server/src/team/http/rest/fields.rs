//! The checks that several routes make of their fields.

use axum::http::StatusCode;
use crosslore_memory::find_secret;
use crosslore_memory::team::messages::{MAX_FACT_CHARS, as_stored};

use crate::problem::Problem;

/// The value that was given under any of a field's names, and that name.
pub fn spelled<const N: usize>(
    spellings: [(&'static str, Option<String>); N],
) -> Result<Option<(&'static str, String)>, Problem> {
    let mut given = spellings.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let Some((name, value)) = given.next() else { return Ok(None) };
    match given.find(|(_, other)| *other != value) {
        None => Ok(Some((name, value))),
        Some((other, _)) => {
            Err(Problem::invalid(other, format!("`{name}` and `{other}` differ; give only one")))
        }
    }
}

/// JSON has one kind of number, so 10.0 is 10.
pub fn count(field: &str, given: Option<f64>, least: usize) -> Result<Option<usize>, Problem> {
    if given.is_some_and(|number| number.fract() != 0.0 || number < least as f64) {
        let message = format!("`{field}` must be a whole number, {least} or more");
        return Err(Problem::invalid(field, message));
    }
    Ok(given.map(|number| number as usize))
}

pub fn check_fact(field: &str, text: &str) -> Result<(), Problem> {
    check_words(field, text)?;
    if as_stored(text).is_empty() {
        return Err(Problem::invalid(field, format!("`{field}` is empty; give one sentence")));
    }
    Ok(())
}

/// Of a fact's text or reason.
pub fn check_words(field: &str, text: &str) -> Result<(), Problem> {
    let length = text.chars().count();
    if length > MAX_FACT_CHARS {
        let message = format!(
            "`{field}` has {length} characters and the limit is {MAX_FACT_CHARS}; send several \
             short facts"
        );
        return Err(Problem::too_large(field, message));
    }
    check_no_secret(field, text)
}

pub fn check_no_secret(field: &str, text: &str) -> Result<(), Problem> {
    let Some(secret) = find_secret(&as_stored(text)) else { return Ok(()) };
    let message = format!(
        "`{field}` holds {secret}, so nothing was stored; take it out, or say where it is kept"
    );
    Err(Problem::new(StatusCode::BAD_REQUEST, "secret", message).about(field))
}
