//! Takes in what agents have written to their own memories since the last look.

use std::io::BufRead;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use crosslore_installer::{Machine, agents};
use crosslore_memory::{Delivery, Fault, Parcel, Place, Project, Store, slug};
use crosslore_sources::{Export, Notebook, Sink};

use super::Owners;
use crate::config::{self, Config};
use crate::place;
use crate::state::{Stamp, Stamps, State};

/// A glance covers the folder, which shows a new or deleted file, and its latest files.
const GLANCED_FILES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Glance,
    Full,
}

pub struct Arrivals<'a> {
    pub state: &'a State,
    pub store: &'a Store,
    pub project: &'a Project,
    pub look: Look,
    /// What is left by then waits for the next look.
    pub deadline: Option<Instant>,
}

/// The files of every agent's memory on this machine.
pub fn all_memories() -> Result<Vec<Export>> {
    let machine = Machine::current()?;
    let mut notebooks = in_use(&machine, &place::current().unwrap_or_default());
    for agent in agents() {
        for folder in agent.memories_of(&machine, "") {
            if notebooks.iter().all(|known| known.folder != folder) {
                notebooks.push(Notebook { agent: agent.name, folder, is_shared: false });
            }
        }
    }
    let files = |notebook: &Notebook| -> Vec<_> {
        notebook.pages().iter().filter_map(|page| notebook.export(page).ok()).collect()
    };
    Ok(notebooks.iter().flat_map(files).collect())
}

fn in_use(machine: &Machine, place: &Place) -> Vec<Notebook> {
    let slug = slug(&place.root);
    let notebooks = agents().iter().filter_map(|agent| {
        let folder = agent.memory(machine, &place.checkout, &slug)?;
        Some(Notebook { agent: agent.name, folder: folder.path, is_shared: folder.is_shared })
    });
    notebooks.collect()
}

impl Arrivals<'_> {
    /// Says whether a briefing may have changed. Failures are logged.
    pub fn take(&self, config: &Config) -> bool {
        if self.project.is_paused() || !config.is_on(&config::AGENT_MEMORIES) {
            return false;
        }
        let Ok(machine) = Machine::current() else { return false };
        let mut has_changes = false;
        for notebook in in_use(&machine, &self.project.place) {
            let mut stamps = self.state.stamps(&notebook.folder);
            if self.is_unchanged(&notebook, &stamps) {
                continue;
            }
            has_changes = true;
            if let Err(error) = self.read(&notebook, &mut stamps)
                && self.has_time()
            {
                self.state.note_failure(notebook.agent, false, &error);
            }
            self.state.set_stamps(&notebook.folder, &stamps);
        }
        has_changes
    }

    fn is_unchanged(&self, notebook: &Notebook, stamps: &Stamps) -> bool {
        if stamps.is_empty() {
            return !notebook.folder.is_dir();
        }
        let mut files: Vec<_> = stamps.iter().collect();
        files.sort_by_key(|&(name, stamp)| std::cmp::Reverse((name.is_empty(), stamp)));
        files.truncate(if self.look == Look::Glance { 1 + GLANCED_FILES } else { usize::MAX });
        stamps.contains_key("")
            && files.iter().all(|&(name, &old)| Stamp::of(&notebook.folder.join(name)) == Some(old))
    }

    /// The folder gets its stamp last, so a reading that stops early is taken up again.
    fn read(&self, notebook: &Notebook, stamps: &mut Stamps) -> Result<()> {
        let (folder, pages) = (Stamp::of(&notebook.folder), notebook.pages());
        stamps.retain(|name, _| pages.contains(name));
        let owners = Owners::new(self.store, None, &[])?;
        let sink = &mut Intake { arrivals: self, owners, is_shared: notebook.is_shared };
        let stamped =
            pages.into_iter().filter_map(|it| Some((Stamp::of(&notebook.folder.join(&it))?, it)));
        let mut changed: Vec<_> = stamped.filter(|(new, it)| stamps.get(it) != Some(new)).collect();
        // The latest first, so that no backlog holds it up.
        changed.sort_by(|a, b| b.cmp(a));
        for (stamp, page) in changed {
            match notebook.export(&page)?.read(sink) {
                Err(error) if Fault::of(&error).is_some() || !self.has_time() => return Err(error),
                Err(error) => self.state.note_failure(notebook.agent, false, &error),
                Ok(()) => {}
            }
            stamps.insert(page, stamp);
        }
        notebook.prune(sink)?;
        stamps.extend(folder.map(|stamp| (String::new(), stamp)));
        Ok(())
    }

    fn has_time(&self) -> bool {
        self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }
}

struct Intake<'a> {
    arrivals: &'a Arrivals<'a>,
    owners: Owners<'a>,
    /// Otherwise all of it is this project's.
    is_shared: bool,
}

impl Sink for Intake<'_> {
    fn take(&mut self, parcel: Parcel) -> Result<()> {
        let Arrivals { store, project, .. } = *self.arrivals;
        ensure!(self.arrivals.has_time(), "there is no time left");
        let project = match self.is_shared {
            true => self.owners.project_of(&parcel.owner)?,
            false => Some(project.clone()),
        };
        let delivery = project.map(|project| Delivery { parcel, project });
        store.import(delivery.as_slice(), None).map(drop)
    }

    fn keep_only(&mut self, source: &str, prefix: &str, has: &dyn Fn(&str) -> bool) -> Result<()> {
        self.arrivals.store.keep_only(source, prefix, has)
    }

    fn skip(&mut self, _: &str) {}

    fn note(&mut self, _: &str) {}

    fn restore(&mut self, _: &mut dyn BufRead) -> Result<()> {
        bail!("an agent's memory is no export of crosslore's")
    }
}
