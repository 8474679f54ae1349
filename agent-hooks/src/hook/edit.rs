//! Before an edit: warns if another session has just changed the file.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use crosslore_memory::{Edit, Place};

use super::call::Call;
use super::payload::Moment;
use super::reply::Reply;
use super::{notice, voice};
use crate::config::{self, Config};
use crate::place;

/// The agent is waiting.
const PATIENCE: Duration = Duration::from_millis(100);
const MAX_FILES: usize = 100;

pub fn run(call: &Call) -> Result<()> {
    let files = call.payload.edited.iter().take(MAX_FILES);
    let edits: Vec<_> = files.filter_map(|file| edit(call, file)).collect();
    let Some(session) = call.session().filter(|_| !edits.is_empty()) else { return Ok(()) };
    let (store, project) = call.open(PATIENCE)?;
    let warning = store.begin_edits(&project, session, &edits)?;
    if warning.text.is_empty() {
        return Ok(());
    }
    let config = Config::load(call.home);
    let notice = notice::line([notice::overlap(&warning)]);
    voice::say(Reply::to_person(notice.filter(|_| config.is_on(&config::NOTICES))));
    match (config.is_on(&config::INJECT), call.dialect.has(Moment::Edited)) {
        (true, true) => call.state.hold(session, &warning.text),
        (true, false) => voice::say(Reply::to_model(warning.text)),
        (false, _) => {}
    }
    Ok(())
}

pub fn tell_held(call: &Call) {
    if let Some(session) = call.session() {
        voice::say(Reply::to_model(call.state.release(session)));
    }
}

fn edit(call: &Call, file: &Path) -> Option<Edit> {
    let file = call.payload.cwd.clone().unwrap_or_else(|| call.place.folder()).join(file);
    // CLAUDE.md is often a link to AGENTS.md.
    let target = file.canonicalize().ok().filter(|it| it.starts_with(&call.place.checkout));
    let file = target.unwrap_or(file);
    let mut place = place::of(file.parent()?);
    // Outside a repository, only the session knows where its project begins.
    if !place.is_repository {
        let subfolder = place.checkout.strip_prefix(&call.place.checkout).ok()?.into();
        place = Place { subfolder, ..call.place.clone() };
    }
    Some(Edit { place, name: file.file_name()?.to_string_lossy().into() })
}
