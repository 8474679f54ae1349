//! A handoff as a fact that expires, since only facts reach teammates.

use anyhow::Result;

use super::{Handoff, LIFETIME, Length};
use crate::facts::{Destination, MAX_FACT_CHARS};
use crate::history::Trace;
use crate::log::Body;
use crate::text::{clip, one_line};
use crate::{Fact, Kind, Project, Scope, Store, Trust};

impl Store {
    /// Saves `handoff` for everyone on the project, in place of my earlier one for this branch.
    pub fn share(&self, project: &Project, handoff: &Handoff) -> Result<Fact> {
        let branch = handoff.branch.as_ref().map(|name| format!(" on {name}")).unwrap_or_default();
        let (day, lines) = (handoff.at.strftime("%Y-%m-%d"), handoff.lines(Length::Short));
        let text =
            format!("Handoff{branch}, from {} on {day}: {}", handoff.agent, one_line(&lines));
        let text = clip(&self.local_paths(project, None)?.removed_from(&text), MAX_FACT_CHARS);
        let body = Body {
            agent: Some(handoff.agent.clone()),
            session: Some(handoff.session.clone()),
            expires: Some(self.now() + LIFETIME),
            folder: None,
            ..Body::new(&text, Kind::Environment, Trust::Observed, &project.place)
        };
        self.write(|| {
            let is_earlier = |fact: &&Fact| {
                fact.filing.is_mine && fact.is_live() && fact.filing.body.branch == body.branch
            };
            let shared = self.shared_handoffs(&project.holds())?;
            let destination = (shared.iter().find(is_earlier))
                .map_or(Destination::New(project.space(Scope::Project)), Destination::Known);
            self.put(destination, &body, self.now(), &[])
        })
    }

    /// Erases the shared handoffs that repeat a fact that is being forgotten. Call it inside
    /// [`Self::write`].
    pub(crate) fn erase_handoffs_with(&self, traces: &[Trace], spaces: &str) -> Result<()> {
        let repeats = |version: &Fact| {
            let mut text = version.text.clone();
            traces.iter().for_each(|trace| trace.scrub_repeats(&mut text));
            text != version.text
        };
        for fact in self.shared_handoffs(spaces)? {
            if self.versions_of(&fact)?.iter().any(repeats) {
                self.append_erasure(&fact)?;
            }
        }
        Ok(())
    }

    fn shared_handoffs(&self, spaces: &str) -> Result<Vec<Fact>> {
        self.select(
            &format!("{spaces} AND standing = 'current' AND body ->> 'expires' NOT NULL"),
            (),
        )
    }
}
