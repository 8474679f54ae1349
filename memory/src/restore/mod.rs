//! Merges an export into the store, a batch of lines at a time. It only ever adds or erases, so it
//! can be cut short and run again, and two stores that restore each other's exports agree.

mod erasures;
mod facts;
mod history;
mod lines;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::BufRead;

use anyhow::{Context, Result, bail};

use erasures::Erasures;
use lines::Lines;

use crate::export::line::{ExportedProject, Heading, Line, Number};
use crate::{Fault, Project, Store};

/// A batch is one transaction, which hooks wait behind.
const BATCH_BYTES: usize = 512 << 10;

/// What a restore needs from its caller.
pub trait Restorer {
    /// Where `project` goes, unless it is to be left out.
    fn place(&mut self, project: &ExportedProject, heading: &Heading) -> Result<Option<Project>>;

    /// Counts a line that is damaged. `what` names it, and says why.
    fn skip(&mut self, what: &str);

    /// Tells the person something that is no fault.
    fn note(&mut self, what: &str);

    /// Counts what a batch brought to `project`.
    fn add(&mut self, project: &Project, new: &Restored);
}

/// What was new.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Restored {
    /// That gained an event.
    pub facts: usize,
    /// That gained their first turn of this restore.
    pub sessions: usize,
    pub turns: usize,
    pub files: usize,
    /// Facts of this store that the export had forgotten.
    pub erased: usize,
}

/// What one batch came to.
#[derive(Default)]
struct Outcome {
    new: BTreeMap<Number, Restored>,
    /// Sessions that gained a turn, by their rows.
    sessions: BTreeMap<i64, Number>,
    skipped: Vec<String>,
    notes: Vec<String>,
}

/// A line that is left out, with the reason. Any other error ends the restore.
#[derive(Debug)]
struct Refused(String);

struct Restore<'a> {
    store: &'a Store,
    heading: Heading,
    /// By their numbers in the file, with where they go.
    projects: HashMap<u32, (ExportedProject, Option<Project>)>,
    global: Project,
    /// The last event that was here before.
    last_event: i64,
    /// A batch may run twice, so this only gains what does no harm when it is added again.
    memo: RefCell<Memo>,
}

#[derive(Default)]
struct Memo {
    /// The ids of the export's facts.
    facts: HashSet<String>,
    /// Versions that the export says are replaced, by an event that has yet to arrive. Each with
    /// its space and its fact.
    unreplaced: BTreeMap<String, (i64, String)>,
    erasures: Erasures,
}

impl Store {
    /// What has been stored stays, whatever the error.
    pub fn restore(&self, text: &mut dyn BufRead, restorer: &mut dyn Restorer) -> Result<()> {
        let mut restore = Restore {
            store: self,
            heading: Heading::default(),
            projects: HashMap::new(),
            global: Project::everywhere(),
            last_event: self.memory.value("SELECT max(seq) FROM events", ())?.unwrap_or(0),
            memo: RefCell::default(),
        };
        match restore.read(Lines::new(text), restorer) {
            Err(error) if Fault::of(&error).is_some() => Err(error),
            outcome => restore.finish(restorer).and(outcome),
        }
    }
}

impl Restore<'_> {
    fn read(&mut self, mut lines: Lines, restorer: &mut dyn Restorer) -> Result<()> {
        let (mut batch, mut stored_bytes, mut sessions) = (Vec::new(), 0, HashSet::new());
        let mut is_whole = false;
        let outcome = loop {
            let line = match lines.next() {
                Ok(Some(line)) => line,
                Ok(None) => break Ok(()),
                Err(error) => break Err(error),
            };
            match line {
                Err(error) => restorer.skip(&format!("line {}: {error}", lines.number)),
                Ok(Line::Heading(heading)) if lines.count == 1 => self.heading = heading,
                Ok(Line::Heading(_)) => break Err(lines.second_export()),
                Ok(Line::Project(project)) => {
                    let place = restorer.place(&project, &self.heading)?;
                    if let Some(paused) = place.as_ref().filter(|place| place.is_paused()) {
                        restorer.skip(&format!(
                            "{} is paused, so it only takes what was forgotten; run `crosslore resume` \
                             there, and import again",
                            paused.name
                        ));
                    }
                    self.projects.insert(project.project, (project, place));
                }
                Ok(Line::End { lines: written }) => {
                    is_whole = true;
                    if let lost @ 1.. = written.saturating_sub(lines.count - 1) {
                        restorer.skip(&format!("{lost} of its {written} lines went missing"));
                    }
                }
                Ok(Line::Unknown) => restorer.note(
                    "The export has lines of a kind that this release does not know. Import it \
                     again after an upgrade.",
                ),
                Ok(line) => batch.push((lines.number, line)),
            }
            if lines.bytes - stored_bytes >= BATCH_BYTES {
                self.store_batch(&std::mem::take(&mut batch), &mut sessions, restorer)?;
                stored_bytes = lines.bytes;
            }
        };
        self.store_batch(&batch, &mut sessions, restorer)?;
        if outcome.is_ok() && !is_whole {
            bail!(
                "it is cut off after line {}, and only what came before was read; copy it again, \
                 and import it again",
                lines.number
            );
        }
        outcome
    }

    /// `sessions` are those that have been counted.
    fn store_batch(
        &self,
        batch: &[(usize, Line)],
        sessions: &mut HashSet<i64>,
        restorer: &mut dyn Restorer,
    ) -> Result<()> {
        let mut outcome = self.store.write(|| {
            let mut outcome = Outcome::default();
            for (number, line) in batch {
                let named = |reason| format!("line {number}: {reason}");
                if !matches!(line, Line::Fact(_)) {
                    self.scrub_lost()?;
                }
                if let Err(error) = self.take(line, &mut outcome) {
                    outcome.skipped.push(named(error.downcast::<Refused>()?.0));
                }
            }
            self.scrub_lost().map(|()| outcome)
        })?;
        for (row, project) in std::mem::take(&mut outcome.sessions) {
            outcome.of(project).sessions += usize::from(sessions.insert(row));
        }
        self.tell(outcome, restorer)
    }

    fn take(&self, line: &Line, outcome: &mut Outcome) -> Result<()> {
        match line {
            Line::Forgotten(mark) => self.take_mark(mark),
            Line::Fact(fact) => self.take_fact(fact, outcome),
            Line::File(file) => self.take_file(file, outcome),
            Line::Session(session) => self.take_session(session, outcome),
            Line::Memory(memory) => self.take_memory(memory),
            Line::Turn(turn) => self.take_turn(turn, outcome),
            Line::Touch(touch) => self.take_touch(touch),
            Line::Heading(_) | Line::Project(_) | Line::End { .. } | Line::Unknown => Ok(()),
        }
    }

    /// Does what has to wait until all of the export is known.
    fn finish(&self, restorer: &mut dyn Restorer) -> Result<()> {
        let outcome = self.store.write(|| {
            let mut outcome = Outcome::default();
            self.retire_unreplaced()?;
            self.settle_marks(&mut outcome)?;
            self.store.drop_erased_lines()?;
            for (exported, place) in self.projects.values() {
                let Some(project) = place else { continue };
                if self.store.add_pauses(project, &exported.pauses)? {
                    let name = &project.name;
                    outcome
                        .notes
                        .push(format!("{name} is paused, as it was; see `crosslore resume`."));
                }
            }
            Ok(outcome)
        })?;
        self.tell(outcome, restorer)?;
        if self.memo.borrow().erasures.is_any && !self.store.memory.is_scratch() {
            self.store.purge().context("the files may still hold a copy of what is forgotten")?;
        }
        Ok(())
    }

    fn tell(&self, outcome: Outcome, restorer: &mut dyn Restorer) -> Result<()> {
        outcome.skipped.iter().for_each(|what| restorer.skip(what));
        outcome.notes.iter().for_each(|what| restorer.note(what));
        for (&number, new) in &outcome.new {
            self.project(number)?.into_iter().for_each(|project| restorer.add(project, new));
        }
        Ok(())
    }

    /// Where the lines of a project go, unless the person has left it out.
    fn project(&self, number: Number) -> Result<Option<&Project>> {
        let Some(number) = number else { return Ok(Some(&self.global)) };
        let known = self.projects.get(&number);
        Ok(known.ok_or_else(|| Refused::new("the line of its project is lost"))?.1.as_ref())
    }

    /// A paused project only hears of what is forgotten.
    fn open_project(&self, number: Number) -> Result<Option<&Project>> {
        Ok(self.project(number)?.filter(|project| !project.is_paused()))
    }
}

impl Outcome {
    fn of(&mut self, project: Number) -> &mut Restored {
        self.new.entry(project).or_default()
    }
}

impl Refused {
    fn new(reason: impl std::fmt::Display) -> Self {
        Self(reason.to_string())
    }
}

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}
