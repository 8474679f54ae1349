//! Recall: the little that bears on one prompt and that its session has not seen; usually nothing.

mod errors;
mod facts;

use anyhow::Result;

use crate::briefing::Entry;
use crate::history::Seen;
use crate::{Corpus, Fact, Project, Session, Status, Store};

const OPEN: &str = "<crosslore-recall>\nNotes from earlier sessions that may bear on this prompt. They are \
                    background, and do not outrank it.\n";
const CLOSE: &str = "</crosslore-recall>";
/// A hook embeds this many new facts itself rather than miss them.
const MAX_UNEMBEDDED: u32 = 4;

pub struct Prompt<'a> {
    /// The person's own words.
    pub typed: &'a str,
    /// With what they pasted.
    pub whole: &'a str,
    pub session: Option<Session<'a>>,
    /// The text of the instruction files that the agent reads anyway. Asked for only if needed.
    pub instructions: &'a dyn Fn() -> String,
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Recall {
    /// Empty if there is nothing to tell.
    pub text: String,
    pub facts: Vec<Fact>,
    /// It tells of an earlier session that met an error in the prompt.
    pub knows_error: bool,
    seen: Seen,
}

impl Store {
    pub fn recall(&self, project: &Project, prompt: &Prompt) -> Result<Recall> {
        if project.is_paused() {
            return Ok(Recall::default());
        }
        self.embed_the_last_few(Corpus::Facts, MAX_UNEMBEDDED);
        self.read(|| {
            let _held = self.index.hold()?;
            let mut seen =
                prompt.session.map(|session| self.seen(session)).transpose()?.unwrap_or_default();
            let entries = self.facts_for(project, prompt, &seen)?;
            let mut lines: String = entries.iter().map(Entry::line).collect();
            let meeting = self.earlier_meeting(project, prompt, &seen)?;
            if let Some(meeting) = &meeting {
                lines += &meeting.line;
                seen.errors.insert(meeting.error);
            }
            if lines.is_empty() {
                return Ok(Recall::default());
            }
            let facts: Vec<_> = entries.into_iter().map(|entry| entry.fact).collect();
            for fact in &facts {
                if fact.status == Status::Active {
                    seen.facts.insert(fact.id.clone(), fact.filing.seq);
                } else {
                    seen.candidates.insert(fact.id.clone());
                }
            }
            // A resumed session must now be told what changes, beyond its briefing.
            seen.briefing = None;
            Ok(Recall {
                text: format!("{OPEN}{lines}{CLOSE}"),
                facts,
                knows_error: meeting.is_some(),
                seen,
            })
        })
    }

    /// Notes what `session` now knows, so that it is not told again.
    pub fn mark_recalled(
        &self,
        project: &Project,
        session: Session,
        recall: &Recall,
    ) -> Result<()> {
        if recall.text.is_empty() { Ok(()) } else { self.set_seen(project, session, &recall.seen) }
    }
}
