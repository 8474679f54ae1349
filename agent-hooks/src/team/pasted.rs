//! Keys and personal codes, as people paste them.

use std::env;

use anyhow::{Context, Result};

/// Without the byte order mark, blanks and quotes that a file or a shell leaves around it.
pub fn bare(typed: &str) -> &str {
    typed.trim_start_matches('\u{feff}').trim().trim_matches(['"', '\''])
}

/// None if the variable is unset or blank.
pub fn from_variable<T>(name: &'static str, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
    let typed = env::var_os(name).unwrap_or_default();
    let typed = Some(typed.to_string_lossy()).filter(|typed| !typed.trim().is_empty());
    typed.map(|typed| parse(&typed).context(name)).transpose()
}
