//! Imports agents' transcripts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use crosslore_memory::{Fault, Place, Project, Session, Store};
use crosslore_sources::{Discovery, Found};

use super::{Report, Tally};
use crate::place;
use crate::reading::{Phase, Reader};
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
    let mut projects = Projects::new();
    for found in &all.found {
        let (start, transcript) = (report.bar.position(), &found.transcript);
        let outcome = project_of(store, found, is_chosen, &mut projects).and_then(|project| {
            if is_chosen {
                store.admit_again(Session { agent: &transcript.agent, id: &transcript.session })?;
            }
            read(store, &project, found, report)
        });
        match outcome {
            Err(error) if Fault::of(&error).is_some() => return Err(error),
            Err(error) => {
                report.skip(1, &format!("{}: {}", transcript.path.display(), describe(&error)))
            }
            Ok(()) => {}
        }
        report.bar.set_position(start + transcript.size());
    }
    Ok(())
}

fn read(store: &Store, project: &Project, found: &Found, report: &mut Report) -> Result<()> {
    if project.is_paused() {
        report.add(project, Tally::default());
        return Ok(());
    }
    let (start, transcript) = (report.bar.position(), &found.transcript);
    let reader = Reader { store, project, transcript, final_reply: None, phase: Phase::MayGoOn };
    let reading = reader.read(|so_far| {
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
