//! Imports agents' transcripts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::Result;
use crosslore_memory::{Fault, Place, Project, Store};
use crosslore_sources::{Discovery, Found};

use super::{Report, Tally, ahead};
use crate::place;
use crate::reading::{Opening, Phase, Reader};
use crate::terminal::{describe, plural};

/// By the folder and the remote that a transcript recorded.
type Projects = HashMap<(Option<PathBuf>, Option<String>), Project>;

/// `is_chosen` says that the person named what to import.
pub fn read_all(
    store: &Store,
    mut all: Discovery,
    is_chosen: bool,
    report: &mut Report,
) -> Result<()> {
    for (path, error) in &all.unreadable {
        report.skip(1, &format!("{}: {}", path.display(), describe(error)));
    }
    all.found.sort_by_key(|found| found.started_at);
    let mut known = Projects::new();
    let admit = |found: &Found| {
        let project = project_of(store, found, is_chosen, &mut known)?;
        is_chosen.then(|| store.admit_again(found.transcript.session())).transpose()?;
        Ok(project)
    };
    let mut projects = Vec::new();
    for project in all.found.iter().map(admit) {
        match project {
            Err(error) if Fault::of(&error).is_some() => return Err(error),
            project => projects.push(project),
        }
    }
    let is_new = |found: &Found| matches!(store.whereabouts(found.transcript.session()), Ok(None));
    let new = all.found.iter().zip(&projects).map(|(found, project)| {
        let project = project.as_ref().ok().filter(|it| !it.is_paused() && is_new(found));
        project.map(|project| (&found.transcript, project.clone()))
    });
    let new = new.collect();
    thread::scope(|scope| {
        let mut openings = ahead::openings(scope, new);
        for (found, project) in all.found.iter().zip(projects) {
            let (start, transcript) = (report.bar.position(), &found.transcript);
            // A hook, or another copy of it, may have made it known meanwhile.
            let opening = openings.next().flatten().filter(|_| is_new(found));
            match project.and_then(|project| read(store, &project, found, opening, report)) {
                Err(error) if Fault::of(&error).is_some() => return Err(error),
                Err(error) => {
                    report.skip(1, &format!("{}: {}", transcript.path.display(), describe(&error)))
                }
                Ok(()) => {}
            }
            report.bar.set_position(start + transcript.size());
        }
        Ok(())
    })
}

fn read(
    store: &Store,
    project: &Project,
    found: &Found,
    opening: Option<Opening>,
    report: &mut Report,
) -> Result<()> {
    if project.is_paused() {
        report.add(project, Tally::default());
        return Ok(());
    }
    let (start, transcript) = (report.bar.position(), &found.transcript);
    let reader = Reader { store, project, transcript, final_reply: None, phase: Phase::MayGoOn };
    let reading = reader.read_on(opening, |so_far| {
        report.bar.set_position(start + so_far.bytes);
        true
    })?;
    let new = Tally { sessions: 1, turns: reading.turns, facts: reading.facts.len(), skipped: 0 };
    report.add(project, if new.turns > 0 { new } else { Tally::default() });
    if let lines @ 1.. = reading.damaged_lines as usize {
        report.skip(
            lines,
            &format!("{} of {}", plural(lines, "damaged line"), transcript.path.display()),
        );
    }
    Ok(())
}

/// A transcript that names no folder goes to the current project if the person named it. Found
/// among all histories, it could be of any project, so the folder that holds it stands in.
fn project_of(
    store: &Store,
    found: &Found,
    is_chosen: bool,
    known: &mut Projects,
) -> Result<Project> {
    let holder = found.transcript.path.parent().filter(|_| !is_chosen);
    let key = (found.folder.as_deref().or(holder).map(Path::to_owned), found.origin.clone());
    if !known.contains_key(&key) {
        let place = match (&found.folder, holder) {
            (Some(folder), _) => place::of_past_session(folder, found.origin.as_deref(), store)?,
            (None, Some(holder)) => Place::plain(holder),
            (None, None) => place::current()?,
        };
        known.insert(key.clone(), store.project(&place)?);
    }
    let mut project = known[&key].clone();
    project.place.branch =
        found.branch.clone().filter(|branch| project.place.is_repository && branch != "HEAD");
    Ok(project)
}
