//! How to get back to the session that something was said in.

use std::env;

use anyhow::Result;
use crosslore_memory::{Session, Store};

use crate::hook::Dialect;

/// A shell command, unless the agent no longer has the session.
pub fn command(store: &Store, session: Session) -> Result<Option<String>> {
    let (Ok(dialect), Some(place)) = (Dialect::of(session.agent), store.whereabouts(session)?)
    else {
        return Ok(None);
    };
    // An id comes from a transcript, and must not be taken for an option or move the cursor.
    let is_plain =
        session.id.starts_with(char::is_alphanumeric) && !session.id.contains(char::is_control);
    if !is_plain || !place.transcript.exists() {
        return Ok(None);
    }
    let resume = shlex::try_join(dialect.resume.iter().copied().chain([session.id]))?;
    let is_elsewhere =
        env::current_dir().is_ok_and(|here| here != place.folder) && place.folder.is_dir();
    let folder =
        place.folder.to_str().filter(|folder| is_elsewhere && !folder.contains(char::is_control));
    Ok(Some(match folder {
        Some(folder) => format!("cd {} && {resume}", shlex::try_quote(folder)?),
        None => resume,
    }))
}
