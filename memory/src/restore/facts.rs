//! Takes in facts, and applications' files.

use anyhow::{Result, ensure};

use super::{Outcome, Refused, Restore};
use crate::export::line::{FactLine, FileLine, Uses};
use crate::files::FileCopy;
use crate::id::is_id;
use crate::log::{Action, Event, Standing};
use crate::{Fact, Project, Status};

impl Restore<'_> {
    pub(super) fn take_fact(&self, line: &FactLine, outcome: &mut Outcome) -> Result<()> {
        let (store, id) = (self.store, &line.id);
        let Some(project) = self.project(line.project)? else { return Ok(()) };
        ensure!(is_id(id), Refused::new("a fact has no proper id"));
        self.memo.borrow_mut().facts.insert(id.clone());
        if project.is_paused() && line.events.iter().any(|event| event.body.is_some()) {
            return Ok(());
        }
        // A fact has one place, wherever an earlier restore put it.
        let known = store.memory.value("SELECT space FROM events WHERE fact = ?", [id])?;
        let space = known.unwrap_or(project.space(line.scope));
        if let Some(holder) =
            store.project_name(space)?.filter(|_| !project.spaces().any(|it| it == space))
        {
            outcome.notes.push(format!(
                "Facts that {holder} has already stay there. To use them from another folder, run \
                 `crosslore link` in it with that name."
            ));
        }
        let received = store.receive(space, id, &line.events)?;
        let versions = store.select("fact = ? AND +space = ?", (id, space))?;
        let current = versions.iter().find(|it| it.filing.standing == Standing::Current);
        let mut new = 0;
        let erased = usize::from(received.lost.iter().any(|it| it.status != Status::Filed));
        match current {
            None if received.is_erased => self.take_erased(project, line, received.lost)?,
            None => {}
            Some(fact) if known.is_none() && self.is_forgotten_here(project, fact)? => {
                self.erase(fact)?;
                self.take_erased(project, line, Vec::new())?;
            }
            Some(fact) => {
                self.take_upkeep(line, fact)?;
                if received.new > 0 {
                    self.heed_if_said_again(project, fact)?;
                    self.retire_twins(project, fact, &versions)?;
                    new = usize::from(fact.status != Status::Filed);
                }
            }
        }
        let counts = outcome.of(line.project);
        (counts.facts, counts.erased) = (counts.facts + new, counts.erased + erased);
        let refused = received.refused.join("; ");
        ensure!(refused.is_empty(), Refused(format!("fact {id}: {refused}")));
        Ok(())
    }

    /// What a store knows of a fact beside its events.
    fn take_upkeep(&self, line: &FactLine, fact: &Fact) -> Result<()> {
        let (store, space) = (self.store, fact.filing.space);
        for event in line.replaced.iter().filter(|event| is_id(event)) {
            if !store.is_replaced(space, event)? {
                self.memo.borrow_mut().unreplaced.insert(event.clone(), (space, fact.id.clone()));
            }
        }
        if let Some(Uses { count, at }) = line.uses {
            let had = (fact.filing.upkeep.uses, fact.filing.upkeep.used_at);
            let has = (had.0.max(count.into()), had.1.max(at.min(store.now())));
            if has != had {
                let sql =
                    "INSERT OR REPLACE INTO uses (fact, space, count, at) VALUES (?, ?, ?, ?)";
                store.memory.run(sql, (&fact.id, space, has.0, has.1.as_millisecond()))?;
                store.index.follow_events(&store.memory)?;
            }
        }
        // An id must never lead back to itself.
        for merged in line.merged.iter().filter(|id| is_id(id) && id.len() == fact.id.len()) {
            let sql = "INSERT OR IGNORE INTO merges (fact, survivor) SELECT ?1, ?2
                       WHERE ?1 != ?2 AND ?2 NOT IN (SELECT fact FROM merges)";
            store.memory.run(sql, [merged, &fact.id])?;
        }
        Ok(())
    }

    /// Two stores that read one transcript each make a fact of the same sentence. Where one has
    /// since been changed or retired, the other must not go on saying the old words.
    fn retire_twins(&self, project: &Project, fact: &Fact, versions: &[Fact]) -> Result<()> {
        let store = self.store;
        let is_current = |version: &Fact| version.filing.standing == Standing::Current;
        let is_outdated = |version: &Fact, now: &Fact| {
            now.status == Status::Retired && !now.is_expired()
                || now.filing.gist != version.filing.gist
        };
        for version in versions.iter().filter(|version| version.session.is_some()) {
            for twin in store.with_gist(project, version.filing.gist)? {
                let is_twin = twin.id != fact.id
                    && twin.filing.seq <= self.last_event
                    && (twin.updated_at, &twin.session) == (version.updated_at, &version.session)
                    && !self.memo.borrow().facts.contains(&twin.id);
                if !is_twin {
                    continue;
                }
                if is_current(&twin) && is_outdated(version, fact) {
                    store.retract(&twin)?;
                } else if is_current(version)
                    && version.filing.seq > self.last_event
                    && is_outdated(&twin, &store.current(twin.filing.space, &twin.id)?)
                {
                    store.retract(version)?;
                }
            }
        }
        Ok(())
    }

    /// The event that replaced a version was lost or refused, and that version is no less untrue.
    pub(super) fn retire_unreplaced(&self) -> Result<()> {
        for (event, (space, fact)) in &self.memo.borrow().unreplaced {
            if !self.store.is_replaced(*space, event)? {
                let (replaces, now) = (vec![event.clone()], self.store.now());
                self.store
                    .append(*space, &Event::without_body(Action::Retract, fact, replaces, now)?)?;
            }
        }
        Ok(())
    }

    pub(super) fn take_file(&self, line: &FileLine, outcome: &mut Outcome) -> Result<()> {
        let Some(project) = self.open_project(line.project)? else { return Ok(()) };
        let memo = self.memo.borrow();
        let lines = line.text.split_inclusive('\n');
        let text: String = lines.map(|line| memo.erasures.without_ghosts(project, line)).collect();
        let copy =
            FileCopy { path: &line.path, agent: &line.agent, text: &text, facts: &line.facts };
        let path = &line.path;
        copy.check().map_err(|error| Refused(format!("file {path:.80}: {error}")))?;
        let is_news = self.store.merge_file(project, &copy, &memo.facts)?;
        outcome.of(line.project).files += usize::from(is_news);
        Ok(())
    }
}
