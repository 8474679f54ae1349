//! Changes facts by adding events to the log.

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;

use super::save::{checked_reason, checked_text};
use super::{Arrival, Fact, Source};
use crate::id::new_fact_id;
use crate::log::{self, Action, Body, Event, Standing};
use crate::store::{believable, timestamp};
use crate::text::gist;
use crate::{Kind, Project, Scope, Status, Store, Trust};

/// What to change about a fact. What is left out stays.
#[derive(Clone, Debug, Default)]
pub struct Change {
    pub text: Option<String>,
    /// An empty reason removes the old one.
    pub why: Option<String>,
    pub kind: Option<Kind>,
    pub pinned: Option<bool>,
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.text.is_none() && self.why.is_none() && self.kind.is_none() && self.pinned.is_none()
    }
}

/// Where a version goes.
#[derive(Clone, Copy)]
pub(crate) enum Destination<'a> {
    /// To a new fact in this space.
    New(i64),
    Known(&'a Fact),
}

impl Destination<'_> {
    pub fn space(self) -> i64 {
        match self {
            Self::New(space) => space,
            Self::Known(fact) => fact.filing.space,
        }
    }
}

impl Store {
    /// Writes a new, active version of `fact`, under the same id. It also undoes a retirement.
    ///
    /// An agent whose saves are checked gets back a new fact, which replaces `fact` once it is
    /// cleared. A more trusted fact is replaced only with the person's words behind it.
    pub fn update(
        &self,
        project: &Project,
        fact: &Fact,
        change: &Change,
        source: &Source,
    ) -> Result<Fact> {
        self.write(|| self.apply(project, fact, change, source))
    }

    pub(super) fn apply(
        &self,
        project: &Project,
        fact: &Fact,
        change: &Change,
        source: &Source,
    ) -> Result<Fact> {
        let group = self.group(project, fact)?;
        let (fact, old) = (&group[0], group[0].body());
        let mut body = match change.text.as_deref().map(checked_text).transpose()? {
            Some(text) if text != old.text => {
                self.refuse_if_a_teammates(project, fact, &text)?;
                Body { why: old.why.clone(), ..source.body(&text, old.kind, &project.place) }
            }
            _ => Body { status: Status::Active, trust: old.trust.max(source.trust), ..old.clone() },
        };
        if change.why.is_some() {
            body.why = checked_reason(change.why.as_deref())?;
            // It would go on saying the old reason.
            body.quote.take_if(|_| old.why.is_some() && body.why != old.why);
        }
        // An edit keeps a handoff's end, and to bring one back is to want it kept.
        body.expires = old.expires.filter(|_| !fact.is_expired());
        body.kind = change.kind.unwrap_or(old.kind);
        if source.trust < Trust::Stated {
            return self.propose(project, fact, body, source);
        }
        // To pin or relabel a quarantined fact is not to vouch for it.
        let is_relabelling = change.text.is_none()
            && (change.kind.is_some() || change.pinned.is_some() || change.why.is_some());
        if fact.status == Status::Quarantined && is_relabelling {
            (body.status, body.trust) = (old.status, old.trust);
        }
        body.pinned = change.pinned.unwrap_or(old.pinned);
        let arrival =
            Arrival { destination: Destination::Known(fact), body, at: self.now(), turn: None };
        // To pin or relabel a project's fact is not to take its words from all other projects.
        let is_spared = |duplicate: &Fact| {
            duplicate.scope == Scope::Global
                && fact.scope != Scope::Global
                && arrival.body.text == old.text
        };
        group[1..]
            .iter()
            .filter(|it| !is_spared(it))
            .try_for_each(|duplicate| self.retract(duplicate))?;
        if fact.status == arrival.body.status && arrival.body.text == old.text {
            return self.revise(fact, &arrival.body, arrival.at);
        }
        // To undo a retirement is to want both facts, not to retire the other.
        let bearing = if fact.status == Status::Retired {
            Default::default()
        } else {
            self.bearing(project, &arrival)?
        };
        self.admit(project, arrival, bearing)
    }

    /// The two would become a group, and the next edit of `fact` would retire the teammate's.
    fn refuse_if_a_teammates(&self, project: &Project, fact: &Fact, text: &str) -> Result<()> {
        let is_anothers = |twin: &Fact| {
            let is_current = twin.filing.standing == Standing::Current && twin.is_live();
            is_current && !twin.filing.is_mine && twin.filing.gist != fact.filing.gist
        };
        match self.with_gist(project, gist(text))?.into_iter().find(is_anothers) {
            Some(twin) => {
                bail!("a teammate's fact {} says this already; retire {} instead", twin.id, fact.id)
            }
            None => Ok(()),
        }
    }

    fn propose(&self, project: &Project, fact: &Fact, body: Body, source: &Source) -> Result<Fact> {
        self.refuse_if_forgotten(project, &body.text)?;
        ensure!(
            fact.status != Status::Filed,
            "{} is a line of an application's file; save what is true as a fact of its own",
            fact.id
        );
        ensure!(
            fact.is_live() || fact.is_expired(),
            "fact {} is {}; only the user can bring it back, with `crosslore retire --undo {0}`",
            fact.id,
            fact.status
        );
        // A held update is a fact of its own, so that a quarantine does not take the old text
        // along.
        if fact.trust <= source.trust && (!source.check.holds() || fact.status != Status::Active) {
            return self.hold(project, Destination::Known(fact), body, source, None);
        }
        if gist(&body.text) == fact.filing.gist && (body.why.is_none() || body.why == fact.why) {
            return Ok(fact.clone());
        }
        let body = Body { why: body.why, ..source.body(&body.text, body.kind, &project.place) };
        self.hold(project, Destination::New(fact.filing.space), body, source, Some(fact))
    }

    /// Takes `fact` out of the briefing and of search. [`Self::update`] brings it back.
    pub fn retire(&self, project: &Project, fact: &Fact) -> Result<()> {
        self.write(|| self.retract_group(project, fact))
    }

    pub(crate) fn retract_group(&self, project: &Project, fact: &Fact) -> Result<()> {
        self.group(project, fact)?.iter().try_for_each(|fact| self.retract(fact))
    }

    /// Writes a version that supersedes `losers`. `at` is when it was said, which for an import is
    /// long ago.
    pub(crate) fn put(
        &self,
        destination: Destination,
        body: &Body,
        at: Timestamp,
        losers: &[Fact],
    ) -> Result<Fact> {
        let (id, mut replaces) = match destination {
            Destination::New(_) => (new_fact_id()?, Vec::new()),
            Destination::Known(fact) => (fact.id.clone(), self.heads(fact)?),
        };
        for loser in losers.iter().filter(|loser| loser.id != id) {
            replaces.extend(self.heads(loser)?);
            // An event has no power outside its own space.
            if loser.filing.space != destination.space() {
                self.retract(loser)?;
            }
        }
        self.append(destination.space(), &Event::put(&id, replaces, at, body)?)?;
        self.current(destination.space(), &id)
    }

    pub(crate) fn revise(&self, fact: &Fact, body: &Body, at: Timestamp) -> Result<Fact> {
        self.put(Destination::Known(fact), body, at, &[])
    }

    pub(crate) fn confirm(&self, fact: &Fact, at: Timestamp) -> Result<()> {
        let is_confirmed =
            log::entries_of(&self.memory, fact.filing.space, &fact.id)?.iter().any(|entry| {
                entry.header.action == Action::Confirm
                    && entry.author == *self.me.borrow()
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

    /// When this version was written or, if later, retired or replaced.
    pub(crate) fn changed_at(&self, fact: &Fact) -> Result<Timestamp> {
        let replaced_at = self
            .index
            .value("SELECT max(at) FROM replaced WHERE event = ?", [&fact.filing.event])?;
        let at = replaced_at.map(timestamp).into_iter().fold(fact.updated_at, Ord::max);
        Ok(believable(at, self.now()))
    }

    /// Whether any event of `space` names this one.
    pub(crate) fn is_replaced(&self, space: i64, event: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM replaced WHERE event = ? AND space = ?";
        Ok(self.index.count(sql, (event, space))? > 0)
    }

    pub(crate) fn retract(&self, fact: &Fact) -> Result<()> {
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
        log::append(&self.memory, space, event, &self.me.borrow(), self.now())?;
        self.index.follow_events(&self.memory)
    }
}
