//! What a briefing holds besides facts, which depends on when it is given.

use anyhow::Result;

use super::BriefingRequest;
use super::render::{MAX_BYTES, defuse};
use crate::handoff::Length;
use crate::history::Seen;
use crate::id::short_hash;
use crate::text::cap;
use crate::{Handoff, Project, Store};

/// For the team's and the person's together.
const MAX_RULES_BYTES: usize = 5000;
const MIN_OWN_RULES_BYTES: usize = 800;
const MAX_RECAP_BYTES: usize = 4500;
/// What the other sections leave to the facts, at the least.
const MIN_FACT_BYTES: usize = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Occasion {
    /// The session is also told of the latest work in its checkout.
    #[default]
    Start,
    /// It is also told what the person said in it, and where it stood.
    Compaction,
    /// Only the best facts.
    Subagent,
}

#[derive(Default)]
pub(super) struct Sections {
    /// They stand before the facts.
    pub rules: String,
    /// It stands after them.
    pub work: String,
    pub handoff: Option<Handoff>,
}

impl Store {
    pub(super) fn sections(
        &self,
        project: &Project,
        request: &BriefingRequest,
        seen: &mut Seen,
    ) -> Result<Sections> {
        let rules = rules(request);
        let (work, handoff) = match (request.occasion, request.session) {
            (Occasion::Start, own) => {
                let is_another = |handoff: &Handoff| {
                    [own, request.continues].iter().flatten().all(|session| {
                        (session.agent, session.id) != (&handoff.agent, &handoff.session)
                    })
                };
                let handoff = self.latest_handoff(project, Length::Short)?.filter(is_another);
                let section = handoff.as_ref().map(Handoff::section).unwrap_or_default();
                let hash = Some(short_hash(section.as_bytes()));
                let is_news =
                    !section.is_empty() && std::mem::replace(&mut seen.handoff, hash) != hash;
                (if is_news { section } else { String::new() }, handoff)
            }
            (Occasion::Compaction, Some(session)) => {
                let handoff = self.own_handoff(project, session)?;
                let state =
                    handoff.as_ref().map(|own| own.lines(Length::Short)).unwrap_or_default();
                let heading = if state.is_empty() { "" } else { "\nWhere this session stood\n" };
                let room = (MAX_BYTES - MIN_FACT_BYTES).saturating_sub(rules.len() + state.len());
                let recap = self.recap(project, session, room.min(MAX_RECAP_BYTES))?;
                (format!("{recap}{heading}{state}"), handoff)
            }
            _ => Default::default(),
        };
        Ok(Sections { rules, work, handoff })
    }
}

/// The team's come first, and the person's get the room that is left.
fn rules(request: &BriefingRequest) -> String {
    let part = |heading: &str, text: &str, room: usize, command: &str| {
        let text = defuse(text.trim());
        match text.len() {
            0 => text,
            length if length <= room => format!("{heading}\n{text}\n"),
            _ => format!("{heading}\n{}\n`{command}` prints the rest.\n", cap(&text, room)),
        }
    };
    let (heading, command) =
        ("The team's rules, set by its admins:", "crosslore rules show --team");
    let team = part(heading, request.team_rules, MAX_RULES_BYTES - MIN_OWN_RULES_BYTES, command);
    let (heading, command) = ("The user's own rules, for every project:", "crosslore rules show");
    let own = part(heading, request.rules, MAX_RULES_BYTES.saturating_sub(team.len()), command);
    if team.is_empty() && own.is_empty() {
        return String::new();
    }
    format!("<crosslore-rules>\n{team}{own}</crosslore-rules>")
}
