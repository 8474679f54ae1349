//! Starts that no event announces, in an agent that is briefed at a prompt instead.

use std::time::Duration;

use anyhow::Result;
use crosslore_memory::{Bookmark, Project, Store};

use super::call::Call;
use super::start;

const PATIENCE: Duration = Duration::from_millis(200);

/// Starts the session if this prompt is its first, or the first after a compaction or a resume.
pub fn start_if_due(call: &Call) -> Result<()> {
    let (Some(session), true) = (call.session(), call.dialect.is_briefed_at_prompt) else {
        return Ok(());
    };
    let (store, project) = call.open(PATIENCE)?;
    let bookmark = store.bookmark(session)?;
    let cursor = bookmark.as_ref().map_or("", |bookmark| &bookmark.cursor);
    // A transcript that cannot be read must not cost the briefing. Capture will report it.
    let compactions = call.transcript.as_ref().and_then(|it| it.compactions(cursor).ok());
    let source = match &bookmark {
        _ if compactions.as_ref().is_some_and(|found| found.count > 0) => Some("compact"),
        None => Some("startup"),
        Some(bookmark) => bookmark.has_ended.then_some("resume"),
    };
    if source.is_some() {
        start::run(call, source)?;
    }
    let cursor = compactions.map_or(cursor.into(), |found| found.cursor);
    store.set_bookmark(&project, session, Bookmark { cursor, has_ended: false })
}

/// Notes that the session's next prompt, if there is one, resumes it.
pub fn note_end(call: &Call, store: &Store, project: &Project) -> Result<()> {
    let Some(session) = call.session() else { return Ok(()) };
    let Some(bookmark) = store.bookmark(session)? else { return Ok(()) };
    store.set_bookmark(project, session, Bookmark { has_ended: true, ..bookmark })
}
