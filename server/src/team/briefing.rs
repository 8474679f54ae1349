//! The briefing that a server gives. It knows no checkout, no sessions and nothing personal.

use anyhow::Result;
use crosslore_memory::team::wire::Member;
use crosslore_memory::{BriefingRequest, Project, Store};

/// As on a laptop, by default.
const TOKENS: usize = 800;

pub fn request(member: &Member) -> BriefingRequest<'_> {
    BriefingRequest { tokens: TOKENS, team_rules: &member.rules, ..Default::default() }
}

/// The fullest briefing of at most `room` UTF-16 units.
pub fn fitting(
    store: &Store,
    project: &Project,
    member: &Member,
    room: usize,
) -> Result<Option<String>> {
    for tokens in (200..=TOKENS.min(room / 4)).rev().step_by(100) {
        let text = store.briefing(project, &BriefingRequest { tokens, ..request(member) })?.text;
        if text.encode_utf16().count() <= room {
            return Ok(Some(text));
        }
    }
    Ok(None)
}
