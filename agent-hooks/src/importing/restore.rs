//! Restores one of crosslore's own exports, and decides where each of its projects goes.

use std::io::BufRead;
use std::path::PathBuf;

use anyhow::Result;
use crosslore_memory::{ExportedProject, Heading, Place, Project, Restored, Restorer, Store};
use crosslore_sources::Sink;

use super::{File, Tally};
use crate::place;
use crate::terminal::plural;

struct Restoring<'a, 'b, 'c> {
    file: &'a mut File<'b, 'c>,
    erased: usize,
    files: usize,
}

pub(super) fn restore(file: &mut File, lines: &mut dyn BufRead) -> Result<()> {
    let store = file.importer.store;
    let mut restoring = Restoring { file, erased: 0, files: 0 };
    let outcome = store.restore(lines, &mut restoring);
    let Restoring { file, erased, files } = restoring;
    file.importer.report.has_restored = true;
    if erased > 0 {
        file.note(&format!(
            "The export erases {} that its store has forgotten.",
            plural(erased, "fact")
        ));
    }
    if files > 0 {
        file.note(&format!("The export brings {} of the memory tool.", plural(files, "file")));
    }
    outcome
}

impl Restorer for Restoring<'_, '_, '_> {
    fn place(&mut self, project: &ExportedProject, heading: &Heading) -> Result<Option<Project>> {
        let store = self.file.importer.store;
        let owners = &mut self.file.importer.owners;
        let place = owners.project_or(&project.name, || usual(store, project, heading))?;
        let Some(place) = place else { return Ok(None) };
        if store.has_no_folder(&place)? {
            self.note(&format!("{} has no checkout here yet.", place.name));
        }
        store.gather(project, &place).map(Some)
    }

    fn skip(&mut self, what: &str) {
        self.file.skip(what);
    }

    fn note(&mut self, what: &str) {
        self.file.note(what);
    }

    fn add(&mut self, project: &Project, new: &Restored) {
        let Restored { sessions, turns, facts, .. } = *new;
        (self.erased, self.files) = (self.erased + new.erased, self.files + new.files);
        let File { importer, start, export, .. } = self.file;
        if !project.is_paused() {
            importer.report.add(project, Tally { sessions, turns, facts, ..Tally::default() });
        }
        importer.report.bar.set_position(*start + export.entry.consumed());
    }
}

fn usual(store: &Store, exported: &ExportedProject, heading: &Heading) -> Result<Project> {
    // The store may not have seen this checkout yet.
    let has_its_remote = |here: &Place| here.origin.iter().any(|it| exported.origins.contains(it));
    if let Some(here) = place::current().ok().filter(has_its_remote) {
        return store.project(&here);
    }
    if let Some(project) = store.recognise(exported)? {
        return Ok(project);
    }
    if !exported.origins.is_empty() {
        return store.project_awaiting(exported);
    }
    let (here, is_alone) = (place::current()?, heading.projects == 1);
    let is_at_hand =
        is_alone && (!heading.everywhere || here.is_repository && here.origin.is_none());
    match (same_folder(exported, heading).filter(|_| !is_at_hand), store.keeper_of(&exported.name)?)
    {
        (Some(place), _) => store.project(&place),
        _ if is_alone => store.project(&here),
        (None, Some(keeper)) => Ok(keeper),
        (None, None) => store.project_for(&exported.name),
    }
}

/// The folder at the project's path, with this home folder for that one. A folder that is only a
/// part of some other project does not count.
fn same_folder(exported: &ExportedProject, heading: &Heading) -> Option<Place> {
    let moved = |folder: &PathBuf| {
        let below = heading.home.as_ref().and_then(|home| folder.strip_prefix(home).ok());
        dirs::home_dir().zip(below).map_or(folder.clone(), |(home, below)| home.join(below))
    };
    let folders = exported.folders.iter().map(moved).filter(|it| it.is_absolute() && it.is_dir());
    folders.map(|folder| place::of(&folder)).find(|place| place.subfolder.as_os_str().is_empty())
}
