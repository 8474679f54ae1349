//! Changes facts by adding events to the log.

use anyhow::Result;
use jiff::Timestamp;

use super::save::{checked_reason, checked_text};
use super::{Fact, Source};
use crate::extract::paths_in;
use crate::id::new_fact_id;
use crate::log::{self, Action, Body, Event, Standing};
use crate::{Kind, Project, Status, Store};

/// What to change about a fact. What is left out stays.
#[derive(Clone, Debug, Default)]
pub struct Change {
    pub text: Option<String>,
    /// An empty reason removes the old one.
    pub why: Option<String>,
    pub kind: Option<Kind>,
    pub pinned: Option<bool>,
}

impl Store {
    /// Writes a new, active version of `fact`, under the same id. It also undoes a retirement.
    pub fn update(
        &self,
        project: &Project,
        fact: &Fact,
        change: &Change,
        source: &Source,
    ) -> Result<Fact> {
        let text = change.text.as_deref().map(checked_text).transpose()?;
        let why = checked_reason(change.why.as_deref())?;
        self.write(|| {
            let group = self.group(project, fact)?;
            let mut body = Body { status: Status::Active, ..group[0].body() };
            if let Some(text) = text.as_ref().filter(|&text| *text != body.text) {
                let (agent, session) = (source.agent.clone(), source.session.clone());
                let paths = paths_in(text);
                body = Body {
                    text: text.clone(),
                    paths,
                    quote: None,
                    trust: source.trust,
                    agent,
                    session,
                    ..body
                };
            }
            if change.why.is_some() {
                body.why = why.clone();
            }
            body.trust = body.trust.max(source.trust);
            body.kind = change.kind.unwrap_or(body.kind);
            body.pinned = change.pinned.unwrap_or(body.pinned);
            group[1..].iter().try_for_each(|duplicate| self.retract(duplicate))?;
            self.revise(&group[0], &body, self.now())
        })
    }

    /// Takes `fact` out of the briefing and of search. [`Self::update`] brings it back.
    pub fn retire(&self, project: &Project, fact: &Fact) -> Result<()> {
        self.write(|| self.group(project, fact)?.iter().try_for_each(|fact| self.retract(fact)))
    }

    /// `at` is when the fact was said, which for an import is long ago.
    pub(crate) fn create(&self, space: i64, body: &Body, at: Timestamp) -> Result<Fact> {
        let id = new_fact_id()?;
        self.append(space, &Event::put(&id, Vec::new(), at, body)?)?;
        self.current(space, &id)
    }

    pub(crate) fn revise(&self, fact: &Fact, body: &Body, at: Timestamp) -> Result<Fact> {
        let space = fact.filing.space;
        self.append(space, &Event::put(&fact.id, self.heads(fact)?, at, body)?)?;
        self.current(space, &fact.id)
    }

    pub(crate) fn confirm(&self, fact: &Fact, at: Timestamp) -> Result<()> {
        let is_confirmed =
            log::entries_of(&self.memory, fact.filing.space, &fact.id)?.iter().any(|entry| {
                entry.header.action == Action::Confirm
                    && entry.author == log::ME
                    && log::week(entry.header.at) == log::week(at)
            });
        if is_confirmed {
            return Ok(());
        }
        self.append(
            fact.filing.space,
            &Event::without_body(Action::Confirm, &fact.id, Vec::new(), at)?,
        )
    }

    /// When `fact` was last edited or retired.
    pub(crate) fn changed_at(&self, fact: &Fact) -> Result<Timestamp> {
        let entries = log::entries_of(&self.memory, fact.filing.space, &fact.id)?;
        let changes = entries.iter().filter(|entry| entry.header.action != Action::Confirm);
        Ok(changes.map(|entry| entry.header.at).fold(fact.updated_at, Ord::max))
    }

    fn retract(&self, fact: &Fact) -> Result<()> {
        if fact.status == Status::Retired {
            return Ok(());
        }
        self.append(
            fact.filing.space,
            &Event::without_body(Action::Retract, &fact.id, self.heads(fact)?, self.now())?,
        )
    }

    /// The events that the next change to `fact` replaces.
    fn heads(&self, fact: &Fact) -> Result<Vec<String>> {
        let heads = self
            .versions_of(fact)?
            .into_iter()
            .filter(|version| version.filing.standing != Standing::Past);
        Ok(heads.map(|version| version.filing.event).collect())
    }

    /// Call it inside [`Self::write`].
    pub(crate) fn append(&self, space: i64, event: &Event) -> Result<()> {
        log::append(&self.memory, space, event, log::ME, self.now())?;
        self.index.follow_events(&self.memory)
    }
}
