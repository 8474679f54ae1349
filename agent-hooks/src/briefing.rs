//! Asks the store for a briefing or a handoff, and does the reading that their checks need.

use std::time::Instant;

use anyhow::Result;
use crosslore_memory::{Briefing, BriefingRequest, Handoff, Project, Store, Vetting};
use crosslore_sources::Transcript;

const STRETCH_BYTES: u64 = 1 << 20;
/// A hook could not read more in time, so it does not begin.
const MAX_HURRIED_BYTES: u64 = 24 << 20;

/// With a `deadline`, an agent's last words are left out if there is no time to check them.
pub fn checked(
    store: &Store,
    project: &Project,
    request: &BriefingRequest,
    deadline: Option<Instant>,
) -> Result<Briefing> {
    let briefing = store.briefing(project, request)?;
    Ok(check(store, project, request, &briefing, deadline)?.unwrap_or(briefing))
}

/// The fullest briefing of at most `room` UTF-16 units, and the budget that gave it.
pub fn fitting(
    store: &Store,
    project: &Project,
    request: &BriefingRequest,
    room: usize,
    deadline: Option<Instant>,
) -> Result<Option<(Briefing, usize)>> {
    for tokens in (200..=request.tokens.min(room / 4)).rev().step_by(100) {
        let briefing = checked(store, project, &BriefingRequest { tokens, ..*request }, deadline)?;
        if briefing.text.encode_utf16().count() <= room {
            return Ok(Some((briefing, tokens)));
        }
    }
    Ok(None)
}

/// A fuller `briefing`, if it waited for a check that could be made.
pub fn check(
    store: &Store,
    project: &Project,
    request: &BriefingRequest,
    briefing: &Briefing,
    deadline: Option<Instant>,
) -> Result<Option<Briefing>> {
    let is_checked = briefing.handoff.as_ref().is_some_and(|it| is_vetted(store, it, deadline));
    is_checked.then(|| store.briefing(project, request)).transpose()
}

pub fn handoff(store: &Store, project: &Project) -> Result<Option<Handoff>> {
    match store.handoff(project)? {
        Some(handoff) if is_vetted(store, &handoff, None) => store.handoff(project),
        handoff => Ok(handoff),
    }
}

/// Words that cannot be checked are not told, so a failure here loses nothing else.
fn is_vetted(store: &Store, handoff: &Handoff, deadline: Option<Instant>) -> bool {
    handoff.vetting.clone().is_some_and(|vetting| vet(store, vetting, deadline).unwrap_or(false))
}

fn vet(store: &Store, mut vetting: Vetting, deadline: Option<Instant>) -> Result<bool> {
    let session = vetting.session();
    let Some(place) = store.whereabouts(session)? else { return Ok(false) };
    let transcript = Transcript {
        agent: session.agent.into(),
        session: session.id.into(),
        path: place.transcript,
    };
    let size = transcript.size();
    if size == 0 || deadline.is_some() && size > MAX_HURRIED_BYTES {
        return Ok(false);
    }
    let mut cursor = String::new();
    while deadline.is_none_or(|deadline| Instant::now() < deadline) {
        let more = transcript.exhibits(&cursor, STRETCH_BYTES)?;
        vetting.hear(&more.exhibits);
        if more.finished {
            return store.close_vetting(vetting).map(|()| true);
        }
        cursor = more.cursor;
    }
    Ok(false)
}
