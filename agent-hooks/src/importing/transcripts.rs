//! Imports agents' transcripts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use crosslore_memory::{BREATHER, Fault, Place, Project, Store};
use crosslore_sources::{Discovery, Found};

use super::{Report, Tally, ahead};
use crate::place;
use crate::reading::{Opening, Phase, Reader};
use crate::terminal::{describe, plural};

/// Short sessions share a transaction for this long, which is less than any hook waits for a lock.
const BATCH_TIME: Duration = Duration::from_millis(35);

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
    store.index_facts()?;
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
    let new = all.found.iter().zip(&projects).map(|(found, project)| {
        let project = project.as_ref().ok().filter(|it| !it.is_paused() && is_new(store, found));
        project.map(|project| (&found.transcript, project.clone()))
    });
    let new = new.collect();
    thread::scope(|scope| {
        let sessions = all.found.iter().zip(projects).zip(ahead::openings(scope, new));
        let mut sessions = sessions
            .map(|((found, project), opening)| Session { found, project, opening })
            .peekable();
        let is_short = |session: &Session| session.opening.as_ref().is_some_and(Opening::is_all);
        while let Some(first) = sessions.next() {
            if !is_short(&first) {
                first.import(store, report)?;
                continue;
            }
            let end = Instant::now() + BATCH_TIME;
            store.write_once(|| {
                first.import(store, report)?;
                while let Some(session) =
                    sessions.next_if(|it| is_short(it) && Instant::now() < end)
                {
                    session.import(store, report)?;
                }
                Ok(())
            })?;
            thread::sleep(BREATHER);
        }
        Ok(())
    })
}

struct Session<'a> {
    found: &'a Found,
    project: Result<Project>,
    opening: Option<Opening>,
}

impl Session<'_> {
    /// Fails only if the store does.
    fn import(self, store: &Store, report: &mut Report) -> Result<()> {
        let Self { found, project, opening } = self;
        let (start, transcript) = (report.bar.position(), &found.transcript);
        // A hook, or another copy of it, may have made it known meanwhile.
        let opening = opening.filter(|_| is_new(store, found));
        match project.and_then(|project| read(store, &project, found, opening, report)) {
            Err(error) if Fault::of(&error).is_some() => return Err(error),
            Err(error) => {
                report.skip(1, &format!("{}: {}", transcript.path.display(), describe(&error)))
            }
            Ok(()) => {}
        }
        report.bar.set_position(start + transcript.size());
        Ok(())
    }
}

fn is_new(store: &Store, found: &Found) -> bool {
    matches!(store.whereabouts(found.transcript.session()), Ok(None))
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
