use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use crosslore_installer::{Agent, Machine};
use crosslore_memory::{Pace, Store};
use crosslore_sources::{Discovery, Export, Survey, discover, parts_of, survey};
use jiff::Timestamp;
use serde::Serialize;

use crate::home::Home;
use crate::importing::{
    Importer, Mapping, Owners, Report, Tally, Target, all_memories, transcripts,
};
use crate::terminal::{Reported, describe, hint, plural, progress, say_json};

const STOPPED: &str = "the import stopped, and will go on when you run it again";

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Exports, memory stores, documents or transcripts: files, folders or zips [default: every
    /// agent's history and memories on this machine]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Put chats, documents and memories in this folder's project, or in the one named
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = ".")]
    project: Option<String>,
    /// Put them where every project finds them, as web chats are by default
    #[arg(long, conflicts_with = "project")]
    global: bool,
    /// Send what another tool calls NAME to a folder's project, a named one, `global` or `skip`
    #[arg(long, value_name = "NAME=PROJECT")]
    map: Vec<Mapping>,
    /// Show what would be new and where it would go, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The paths are agents' whole histories, and not the person's choice.
    #[arg(skip)]
    are_histories: bool,
}

#[derive(Serialize)]
struct Outcome<'a> {
    #[serde(flatten)]
    total: Tally,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    projects: &'a BTreeMap<String, Option<String>>,
}

/// What was found under the paths.
#[derive(Default)]
struct Finds {
    transcripts: Discovery,
    /// Each with the path that the person named, if they did.
    exports: Vec<(Export, Option<PathBuf>)>,
    failed_paths: usize,
}

pub fn history_of(agents: &[&Agent], machine: &Machine) -> Vec<PathBuf> {
    agents.iter().flat_map(|agent| agent.history(machine)).collect()
}

pub fn import_paths(home: &Home, paths: Vec<PathBuf>) -> Result<()> {
    run(home, Arguments { paths, are_histories: true, ..Arguments::default() })
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let are_named = !arguments.paths.is_empty();
    let is_chosen = are_named && !arguments.are_histories;
    let every_agent: Vec<_> = crosslore_installer::agents().iter().collect();
    let mut paths =
        if are_named { arguments.paths } else { history_of(&every_agent, &Machine::current()?) };
    let mut parts: Vec<_> = paths.iter().flat_map(|path| parts_of(path)).collect();
    parts.retain(|part| !paths.contains(part));
    paths.extend(parts);
    let store = if arguments.dry_run {
        Store::rehearsal(home.folder(), Timestamp::now)?
    } else {
        Store::open(home.folder(), Pace::Bulk, Timestamp::now)?
    };
    let chosen =
        arguments.project.map(Target::Project).or(arguments.global.then_some(Target::Global));
    let owners = Owners::new(&store, chosen.as_ref(), &arguments.map)?;
    let mut report = Report::new(progress::of_bytes("Looking")?);

    let Finds { transcripts, mut exports, mut failed_paths } = find(&paths, is_chosen, &mut report);
    if !is_chosen {
        exports.extend(all_memories()?.into_iter().map(|export| (export, None)));
    }
    let sizes = transcripts.found.iter().map(|found| found.transcript.size());
    report.bar.set_length(sizes.chain(exports.iter().map(|(export, _)| export.entry.size())).sum());
    report.bar.set_message("Importing");
    transcripts::read_all(&store, transcripts, is_chosen, &mut report).context(STOPPED)?;
    let mut importer = Importer { store: &store, owners, report };
    for (export, from) in &exports {
        let is_whole = importer.read(export, from.as_deref()).context(STOPPED)?;
        // One bad document among many is only skipped.
        let is_named = from.as_deref() == Some(export.entry.path()) || exports.len() == 1;
        failed_paths += usize::from(!is_whole && is_named);
    }
    let Importer { owners, report, .. } = importer;
    if !arguments.dry_run {
        report.bar.set_message("Indexing");
        store.index_history()?;
        // It embeds the new turns. If it cannot be started, the next hook tries again.
        let _ = crate::worker::wake(home);
    }
    report.bar.finish_and_clear();

    warn(&owners, &report);
    if arguments.json {
        say_json(&Outcome { total: report.total, projects: &owners.names })?;
    } else if failed_paths < paths.len() || paths.is_empty() || report.total.turns > 0 {
        owners.print(arguments.dry_run)?;
        report.print(arguments.dry_run)?;
    }
    ensure!(failed_paths == 0 || !are_named, Reported);
    Ok(())
}

fn find(paths: &[PathBuf], is_chosen: bool, report: &mut Report) -> Finds {
    let mut finds = Finds::default();
    for path in paths.iter().map(|path| std::path::absolute(path).unwrap_or(path.clone())) {
        let path = if is_chosen { path.canonicalize().unwrap_or(path) } else { path };
        let only_transcripts = || Ok(Survey { transcripts: discover(&path)?, ..Survey::default() });
        let found = if is_chosen { survey(&path) } else { only_transcripts() };
        let found =
            found.unwrap_or_else(|error| Survey { unreadable: vec![error], ..Survey::default() });
        let is_empty = found.exports.is_empty() && found.transcripts.found.is_empty();
        finds.failed_paths += usize::from(is_empty && !found.unreadable.is_empty());
        found.unreadable.iter().for_each(|error| report.skip(1, &describe(error)));
        found.notes.iter().for_each(|note| report.note(note));
        finds.transcripts.merge(found.transcripts);
        let from = is_chosen.then_some(&path);
        finds.exports.extend(found.exports.into_iter().map(|export| (export, from.cloned())));
    }
    finds
}

fn warn(owners: &Owners, report: &Report) {
    for name in owners.unused() {
        hint!("Nothing here is of a project called {name:?}; --dry-run shows the names.");
    }
    if report.elsewhere > 0 {
        hint!(
            "An earlier import put {} in another project. To move them, run `crosslore forget \
             --source PATH` and import again.",
            plural(report.elsewhere, "session")
        );
    }
}
