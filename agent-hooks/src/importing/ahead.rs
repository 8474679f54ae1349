//! Reads the start of each new session on a second thread, while the first stores the one before.

use std::sync::mpsc;
use std::thread::Scope;

use crosslore_memory::Project;
use crosslore_sources::Transcript;

use crate::reading::Opening;

/// Each holds the words of about a megabyte of transcript, at most.
const LEAD: usize = 16;

/// Gives one item for each of `sessions`, in order. It is nothing where there was nothing to read,
/// or reading failed: the caller then reads it, and meets the error itself.
pub fn openings<'a>(
    scope: &'a Scope<'a, '_>,
    sessions: Vec<Option<(&'a Transcript, Project)>>,
) -> impl Iterator<Item = Option<Opening>> + use<> {
    let (sender, receiver) = mpsc::sync_channel(LEAD);
    scope.spawn(move || {
        let read = |(transcript, project)| Opening::of(transcript, &project).ok();
        sessions.into_iter().try_for_each(|session| sender.send(session.and_then(read)).ok())
    });
    receiver.into_iter()
}
