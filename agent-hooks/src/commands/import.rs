use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use crosslore_installer::{Agent, Machine};
use crosslore_memory::{Fault, Place, Project, Store};
use crosslore_sources::{Discovery, Found, discover};
use indicatif::ProgressBar;
use jiff::Timestamp;
use serde::Serialize;

use crate::home::Home;
use crate::place;
use crate::reading::{Phase, Reader};
use crate::terminal::{Reported, describe, hint, plural, progress, say, say_json};

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Transcripts, or folders that hold some [default: every agent's history on this machine]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Count what would be new, and store nothing
    #[arg(long)]
    dry_run: bool,
    #[arg(long)]
    json: bool,
    /// The paths are agents' whole histories, and not the person's choice.
    #[arg(skip)]
    are_histories: bool,
}

/// What was new.
#[derive(Clone, Copy, Default, Serialize)]
struct Tally {
    sessions: usize,
    turns: usize,
    facts: usize,
    /// Damaged lines, unreadable files, and sessions of paused projects.
    skipped: usize,
}

impl Tally {
    fn describe(self) -> String {
        format!(
            "{}, {}, {}",
            plural(self.sessions, "session"),
            plural(self.turns, "turn"),
            plural(self.facts, "fact")
        )
    }
}

pub fn history_of(agents: &[&Agent], machine: &Machine) -> Vec<PathBuf> {
    agents.iter().flat_map(|agent| agent.history(machine)).collect()
}

pub fn import_paths(home: &Home, paths: Vec<PathBuf>) -> Result<()> {
    run(home, Arguments { paths, are_histories: true, ..Arguments::default() })
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let are_named = !arguments.paths.is_empty();
    let every_agent: Vec<_> = crosslore_installer::agents().iter().collect();
    let paths =
        if are_named { arguments.paths } else { history_of(&every_agent, &Machine::current()?) };
    let store = if arguments.dry_run {
        Store::rehearsal(home.folder(), Timestamp::now)?
    } else {
        home.store()?
    };
    let bar = progress::of_bytes("Looking")?;
    let mut import = Import {
        store,
        bar,
        is_chosen: are_named && !arguments.are_histories,
        projects: HashMap::new(),
        total: Tally::default(),
        by_project: BTreeMap::new(),
    };

    let (sessions, failed_paths) = import.find(&paths);
    import.bar.set_length(sessions.iter().map(|found| found.transcript.size()).sum());
    import.bar.set_message("Importing");
    for found in &sessions {
        match import.read(found) {
            Err(error) if Fault::of(&error).is_some() => {
                return Err(error.context("the import stopped; run it again to go on"));
            }
            Err(error) => import
                .skip(1, &format!("{}: {}", found.transcript.path.display(), describe(&error))),
            Ok(()) => {}
        }
    }
    if !arguments.dry_run {
        import.bar.set_message("Indexing");
        import.store.index_history()?;
        // It embeds the new turns. If it cannot be started, the next hook tries again.
        let _ = crate::worker::wake(home);
    }
    import.bar.finish_and_clear();

    if arguments.json {
        say_json(&import.total)?;
    } else if failed_paths < paths.len() || paths.is_empty() {
        import.report(sessions.len(), arguments.dry_run)?;
    }
    ensure!(failed_paths == 0 || !are_named, Reported);
    Ok(())
}

struct Import {
    store: Store,
    bar: ProgressBar,
    /// The person named what to import.
    is_chosen: bool,
    /// By the folder and the remote that a transcript recorded.
    projects: HashMap<(Option<PathBuf>, Option<String>), Project>,
    total: Tally,
    by_project: BTreeMap<String, Tally>,
}

impl Import {
    /// The sessions under `paths`, oldest first, and how many of the paths could not be read.
    fn find(&mut self, paths: &[PathBuf]) -> (Vec<Found>, usize) {
        let (mut all, mut failed_paths) = (Discovery::default(), 0);
        for path in paths {
            match discover(&std::path::absolute(path).unwrap_or(path.clone())) {
                Ok(discovery) => all.merge(discovery),
                Err(error) => {
                    self.skip(1, &describe(&error));
                    failed_paths += 1;
                }
            }
        }
        for (path, error) in &all.unreadable {
            self.skip(1, &format!("{}: {}", path.display(), describe(error)));
        }
        all.found.sort_by_key(|found| found.started_at);
        (all.found, failed_paths)
    }

    fn read(&mut self, found: &Found) -> Result<()> {
        let start = self.bar.position();
        let mut project = self.project_of(found)?;
        project.place.branch =
            found.branch.clone().filter(|branch| project.place.is_repository && branch != "HEAD");
        if project.is_paused() {
            self.total.skipped += 1;
            self.by_project.entry(project.name).or_default().skipped += 1;
            self.bar.inc(found.transcript.size());
            return Ok(());
        }
        let (store, transcript) = (&self.store, &found.transcript);
        let reader = Reader {
            store,
            project: &project,
            transcript,
            final_reply: None,
            phase: Phase::MayGoOn,
        };
        let reading = reader.read(|so_far| {
            self.bar.set_position(start + so_far.bytes);
            true
        })?;
        self.bar.set_position(start + found.transcript.size());
        if reading.turns > 0 {
            for tally in [&mut self.total, self.by_project.entry(project.name).or_default()] {
                tally.sessions += 1;
                tally.turns += reading.turns;
                tally.facts += reading.facts.len();
            }
        }
        if let lines @ 1.. = reading.damaged_lines as usize {
            self.skip(
                lines,
                &format!(
                    "{} of {}",
                    plural(lines, "damaged line"),
                    found.transcript.path.display()
                ),
            );
        }
        Ok(())
    }

    /// A transcript that names no folder goes to the current project if the person named it. Found
    /// among all histories, it could be of any project, so the folder that holds it stands in.
    fn project_of(&mut self, found: &Found) -> Result<Project> {
        let holder = found.transcript.path.parent().filter(|_| !self.is_chosen);
        let key = (found.folder.as_deref().or(holder).map(Path::to_owned), found.origin.clone());
        if let Some(project) = self.projects.get(&key) {
            return Ok(project.clone());
        }
        let place = match (&found.folder, holder) {
            (Some(folder), _) => {
                place::of_past_session(folder, found.origin.as_deref(), &self.store)?
            }
            (None, Some(holder)) => Place::plain(holder),
            (None, None) => place::current()?,
        };
        let project = self.store.project(&place)?;
        self.projects.insert(key, project.clone());
        Ok(project)
    }

    fn skip(&mut self, count: usize, what: &str) {
        self.total.skipped += count;
        self.bar.suspend(|| hint!("skipped: {what}"));
    }

    fn report(&self, sessions_found: usize, is_dry_run: bool) -> Result<()> {
        for (project, tally) in &self.by_project {
            match tally.skipped {
                0 => say!("{project}: {}", tally.describe()),
                paused => say!("{project}: paused, so {} skipped", plural(paused, "session")),
            }
        }
        match (sessions_found, self.total.sessions) {
            (0, _) => say!("No sessions were found."),
            (_, 0) => say!("Nothing new in {}.", plural(sessions_found, "session")),
            _ if is_dry_run => say!("Would import {}. Nothing was stored.", self.total.describe()),
            _ => say!(
                "Imported {}. `crosslore list` shows a project's facts.",
                self.total.describe()
            ),
        }
        Ok(())
    }
}
