//! What an import has come to, and how that is told.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use crosslore_memory::{Project, redact};
use indicatif::ProgressBar;
use serde::Serialize;

use crate::terminal::{hint, plural, say};

/// More damaged things than this are only counted.
const MAX_NAMED: usize = 100;

/// What was new.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub sessions: usize,
    pub turns: usize,
    pub facts: usize,
    /// Damaged lines, chats and files, and sessions of paused projects.
    pub skipped: usize,
}

impl Tally {
    fn describe(self) -> String {
        let counts = [(self.sessions, "session"), (self.turns, "turn"), (self.facts, "fact")];
        counts.map(|(count, noun)| plural(count, noun)).join(", ")
    }

    fn is_news(self) -> bool {
        self.turns + self.facts > 0
    }
}

pub struct Report {
    pub bar: ProgressBar,
    pub total: Tally,
    /// Sessions that an earlier import put in another project.
    pub elsewhere: usize,
    /// One of crosslore's own exports was read, which is no list of sessions.
    pub has_restored: bool,
    found: usize,
    named: usize,
    notes: HashSet<String>,
    by_project: BTreeMap<String, Tally>,
}

impl Report {
    pub fn new(bar: ProgressBar) -> Self {
        let (total, notes, by_project) = Default::default();
        Self {
            bar,
            total,
            elsewhere: 0,
            has_restored: false,
            found: 0,
            named: 0,
            notes,
            by_project,
        }
    }

    /// Counts one session.
    pub fn add(&mut self, project: &Project, new: Tally) {
        self.found += 1;
        let skipped = usize::from(project.is_paused());
        if new.is_news() || skipped > 0 {
            for tally in [&mut self.total, self.by_project.entry(project.name.clone()).or_default()]
            {
                tally.sessions += new.sessions;
                tally.turns += new.turns;
                tally.facts += new.facts;
                tally.skipped += skipped;
            }
        }
    }

    pub fn skip(&mut self, count: usize, what: &str) {
        self.total.skipped += count;
        self.named += 1;
        match self.named {
            ..=MAX_NAMED => self.tell(&format!("skipped: {what}")),
            _ => self.note("More is damaged, and is only counted."),
        }
    }

    /// Each is told once.
    pub fn note(&mut self, what: &str) {
        if self.notes.insert(what.into()) {
            self.tell(what);
        }
    }

    fn tell(&self, what: &str) {
        let what = redact(what).replace(|c: char| c.is_control() && c != '\n', " ");
        self.bar.suspend(|| hint!("{what}"));
    }

    pub fn print(&self, is_dry_run: bool) -> Result<()> {
        for (project, tally) in &self.by_project {
            match tally.skipped {
                0 => say!("{project}: {}", tally.describe()),
                paused => say!("{project}: paused, so {} skipped", plural(paused, "session")),
            }
        }
        let total = self.total.describe();
        match (self.found, self.total.is_news()) {
            (_, false) if self.has_restored => say!("No new facts or turns."),
            (0, _) => say!("No sessions were found."),
            (_, false) => say!("Nothing new in {}.", plural(self.found, "session")),
            _ if is_dry_run => say!("Would import {total}. Nothing was stored."),
            _ => say!(
                "Imported {total}. `crosslore list` shows a project's facts, and `crosslore search` finds all."
            ),
        }
        Ok(())
    }
}
