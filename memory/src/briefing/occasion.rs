//! What a briefing holds besides facts, which depends on when it is given.

use anyhow::Result;

use super::BriefingRequest;
use super::render::{MAX_BYTES, defuse};
use crate::handoff::Length;
use crate::history::Seen;
use crate::id::short_hash;
use crate::text::cap;
use crate::{Handoff, Project, Store};

const MAX_RULES_BYTES: usize = 5000;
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
        let rules = rules(request.rules);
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

fn rules(text: &str) -> String {
    let text = defuse(text.trim());
    if text.is_empty() {
        return text;
    }
    let rest =
        if text.len() > MAX_RULES_BYTES { "`crosslore rules show` prints the rest.\n" } else { "" };
    let text = cap(&text, MAX_RULES_BYTES);
    format!(
        "<crosslore-rules>\nThe user's own rules, for every project:\n{text}\n{rest}</crosslore-rules>"
    )
}
