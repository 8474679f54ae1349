//! Keeps forgotten what either store has forgotten.
//!
//! A tombstone names one fact. A mark is the hash of a wording, and so also reaches a twin: the same
//! words under another id. It erases one only where the two meet for the first time, since a store
//! that held both has kept the fact on purpose.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use jiff::Timestamp;

use super::{Outcome, Restore};
use crate::export::line::{FactLine, Mark, Number};
use crate::facts::hashes;
use crate::history::{Trace, blank, mark_blanks};
use crate::log::{Action, Event, Standing};
use crate::{Fact, Project, Scope, Status, Trust};

#[derive(Default)]
pub(super) struct Erasures {
    /// The export's marks, by gist and space. They are stored last, along with all that they erase.
    marks: BTreeMap<(i64, i64), (Timestamp, Number)>,
    /// Versions that only this store had of what the export has forgotten, with the time of that.
    unmarked: Vec<(Fact, Timestamp)>,
    /// Erased versions that history has yet to be scrubbed of.
    lost: Vec<(Project, Vec<Fact>)>,
    /// By their facts' ids.
    ghosts: HashMap<String, Ghost>,
    /// For each session, the ghosts that its last prompt said, and what is left of that prompt.
    pub prompts: HashMap<i64, (Vec<String>, String)>,
    /// Free pages and logs may hold erased words.
    pub is_any: bool,
}

/// A fact that is forgotten here, and that the export still has the words of.
struct Ghost {
    project: Project,
    texts: Vec<String>,
    traces: Vec<Trace>,
}

impl Erasures {
    /// When the export's store forgot `text`.
    fn forgotten_at(&self, project: &Project, text: &str) -> Option<Timestamp> {
        let marks = hashes(text).map(|gist| self.marks.range((gist, 0)..=(gist, i64::MAX)));
        let is_heeded = |space| project.is_everywhere() || project.spaces().any(|it| it == space);
        marks.into_iter().flatten().filter(|(key, _)| is_heeded(key.1)).map(|it| it.1.0).max()
    }

    pub fn is_ghost(&self, fact: &str) -> bool {
        self.ghosts.contains_key(fact)
    }

    /// Blanks the ghosts in a text of `project`.
    pub fn scrub(&self, project: &Project, text: &mut String) {
        let is_near = |ghost: &&Ghost| {
            ghost.project.is_same_as(project)
                || ghost.project.is_everywhere()
                || project.is_everywhere()
        };
        let lower_case = Trace::lower_case(if self.ghosts.is_empty() { "" } else { text });
        for ghost in self.ghosts.values().filter(is_near) {
            let traces = ghost.traces.iter().filter(|trace| trace.may_be_in(&lower_case));
            traces.for_each(|trace| trace.scrub_repeats(text));
            // A trace goes by single sentences, and a fact may have several.
            for words in ghost.texts.iter().filter(|words| words.contains(' ')) {
                while let Some(start) = text.find(words) {
                    blank(text, start..start + words.len());
                }
            }
        }
    }

    /// Blanks what the agent says back to a prompt that stated a ghost.
    pub fn scrub_echoes(&self, session: i64, text: &mut String) {
        let Some((facts, prompt)) = self.prompts.get(&session) else { return };
        let traces = facts.iter().flat_map(|fact| &self.ghosts[fact].traces);
        traces.for_each(|trace| trace.scrub_echoes(text, prompt));
    }

    /// For a text that has no ranges to keep.
    pub fn without_ghosts(&self, project: &Project, text: &str) -> String {
        let (words, ending) = text.split_at(text.trim_end().len());
        let mut left = words.to_owned();
        self.scrub(project, &mut left);
        if left == words { text.into() } else { mark_blanks(&left) + ending }
    }
}

impl Restore<'_> {
    pub(super) fn take_mark(&self, mark: &Mark) -> Result<()> {
        let Some(project) = self.project(mark.project)? else { return Ok(()) };
        let erasures = &mut self.memo.borrow_mut().erasures;
        let (key, at) = ((mark.gist.0, project.space(mark.scope)), mark.at.min(self.store.now()));
        erasures.marks.insert(key, (at, mark.project));
        erasures.is_any = true;
        Ok(())
    }

    /// Of a fact that is erased here by now. `lost` are the versions that it had until then. Only
    /// words that were forgotten are scrubbed: a deleted line of a file is erased too.
    pub(super) fn take_erased(
        &self,
        project: &Project,
        line: &FactLine,
        lost: Vec<Fact>,
    ) -> Result<()> {
        let erasures = &mut self.memo.borrow_mut().erasures;
        erasures.is_any |= !lost.is_empty();
        if let Some(at) =
            lost.iter().filter_map(|it| erasures.forgotten_at(project, &it.text)).max()
        {
            erasures.unmarked.extend(lost.iter().map(|version| (version.clone(), at)));
            erasures.lose(project, lost);
        } else if !lost.is_empty() {
            self.store.drop_sightings(&line.id)?;
        }
        let bodies: Vec<_> = line.events.iter().filter_map(|it| it.event().parse_body()).collect();
        for body in &bodies {
            if self.store.forgotten_at(project, &body.text)?.is_some() {
                let traces =
                    bodies.iter().map(|it| Trace::new(&it.text, it.why.as_deref())).collect();
                let texts = bodies.iter().map(|it| it.text.clone()).collect();
                let ghost = Ghost { project: project.clone(), texts, traces };
                erasures.ghosts.insert(line.id.clone(), ghost);
                erasures.is_any = true;
                break;
            }
        }
        Ok(())
    }

    /// Of a fact that is new here.
    pub(super) fn is_forgotten_here(&self, project: &Project, fact: &Fact) -> Result<bool> {
        let Some(at) = self.store.forgotten_at(project, &fact.text)? else { return Ok(false) };
        let is_kept = self.memo.borrow().erasures.forgotten_at(project, &fact.text) >= Some(at);
        Ok(!is_kept && !is_said_after(fact, at))
    }

    pub(super) fn heed_if_said_again(&self, project: &Project, fact: &Fact) -> Result<()> {
        match self.store.forgotten_at(project, &fact.text)? {
            Some(at) if is_said_after(fact, at) => self.store.unmark_forgotten(project, &fact.text),
            _ => Ok(()),
        }
    }

    pub(super) fn erase(&self, fact: &Fact) -> Result<()> {
        let erasure = Event::without_body(Action::Erase, &fact.id, Vec::new(), self.store.now())?;
        self.store.append(fact.filing.space, &erasure)
    }

    /// It must share a transaction with the erasure, after which the words are not known.
    pub(super) fn scrub_lost(&self) -> Result<()> {
        let lost = std::mem::take(&mut self.memo.borrow_mut().erasures.lost);
        for (project, versions) in &lost {
            // A file that is scrubbed files its lines anew, and must not revive one.
            self.store.drop_erased_lines()?;
            let remains = self.store.remains_of(versions)?;
            self.store.scrub_remains(project, versions, &remains)?;
        }
        Ok(())
    }

    /// Stores the marks that are new here, and erases the twins that they reach.
    pub(super) fn settle_marks(&self, outcome: &mut Outcome) -> Result<()> {
        let store = self.store;
        let mut marks = self.memo.borrow().erasures.marks.clone();
        for (key, (at, _)) in marks.clone() {
            let sql = "SELECT 1 FROM forgotten WHERE gist = ? AND space = ? AND at >= ?";
            if store.memory.count(sql, (key.0, key.1, at.as_millisecond()))? > 0 {
                marks.remove(&key);
            }
        }
        for (&(gist, _), &(at, number)) in &marks {
            let Some(project) = self.project(number)? else { continue };
            let own = if project.is_everywhere() { "" } else { "AND scope != 'global'" };
            let condition = format!("gist = ? AND +{} {own}", project.holds());
            let twins = store.select(&condition, [gist])?;
            let is_said_again = twins.iter().any(|twin| is_said_after(twin, at));
            for twin in twins.into_iter().filter(|twin| twin.filing.standing == Standing::Current) {
                if !is_said_again && !self.memo.borrow().facts.contains(&twin.id) {
                    let versions = store.versions_of(&twin)?;
                    self.erase(&twin)?;
                    let erasures = &mut self.memo.borrow_mut().erasures;
                    erasures.unmarked.extend(versions.iter().map(|it| (it.clone(), at)));
                    erasures.lose(project, versions);
                    outcome.of(number).erased += usize::from(twin.status != Status::Filed);
                }
            }
        }
        self.scrub_lost()?;
        let erasures = &self.memo.borrow().erasures;
        for (&(gist, space), (at, _)) in &marks {
            store.mark(gist, space, *at)?;
        }
        for (version, at) in &erasures.unmarked {
            store.mark_forgotten(version, *at)?;
        }
        for Ghost { project, traces, .. } in erasures.ghosts.values() {
            store.erase_handoffs_with(traces, &project.heeds())?;
        }
        let times =
            marks.values().map(|mark| mark.0).chain(erasures.unmarked.iter().map(|it| it.1));
        times.min().map_or(Ok(()), |since| self.heed_what_was_said_since(since))
    }

    /// An old export does not undo the person's saying it again.
    fn heed_what_was_said_since(&self, since: Timestamp) -> Result<()> {
        let places = self.projects.values().filter_map(|project| project.1.as_ref());
        for project in places.chain([&self.global]) {
            let own = if project.is_everywhere() { "" } else { "AND scope != 'global'" };
            let condition =
                format!("{} {own} AND standing = 'current' AND affirmed_at > ?", project.holds());
            for fact in self.store.select(&condition, [since.as_millisecond()])? {
                self.heed_if_said_again(project, &fact)?;
            }
        }
        Ok(())
    }
}

impl Erasures {
    /// Together, since each scrub reads all of a project's history.
    fn lose(&mut self, project: &Project, versions: Vec<Fact>) {
        let is_global = |versions: &[Fact]| versions.iter().any(|it| it.scope == Scope::Global);
        match self.lost.last_mut() {
            Some((last, lost))
                if last.is_same_as(project) && is_global(lost) == is_global(&versions) =>
            {
                lost.extend(versions)
            }
            _ => self.lost.push((project.clone(), versions)),
        }
    }
}

fn is_said_after(fact: &Fact, at: Timestamp) -> bool {
    let is_current = fact.filing.standing == Standing::Current;
    let said_at = if is_current { fact.filing.upkeep.affirmed_at } else { fact.updated_at };
    fact.trust == Trust::Stated && said_at > at
}
