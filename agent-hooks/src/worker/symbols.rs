//! The job that keeps each checkout's symbol graph up to date.
//!
//! Only a walk can tell whether files have changed, and a hook has no time for one. So a hook leaves
//! a request, which is a small file, and the job is due while there is one.

use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use crosslore_memory::{Language, Outline, Place, Project, Store, SymbolCounts};

use super::errands::Errands;
use super::{Glance, Job, Shift};
use crate::home::Home;
use crate::place;
use crate::terminal::{hint, plural, say};

pub(super) const JOB: Job = Job { is_due, run };

const ERRANDS: Errands = Errands("symbols");

type Parser = fn(Language, &str) -> Outline;
#[cfg(feature = "symbols")]
const PARSER: Option<Parser> = Some(crosslore_parser::outline);
#[cfg(not(feature = "symbols"))]
const PARSER: Option<Parser> = None;

/// Outside a repository, one of these shows that a folder is a project and not, say, Downloads.
const MANIFESTS: &[&str] =
    &["Cargo.toml", "go.mod", "package.json", "pyproject.toml", "requirements.txt", "setup.py"];

/// Asks for the graph of the checkout at `place`, unless a glance shows that it holds no code.
pub fn request(home: &Home, place: &Place) {
    let may_be_code = |entry: fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        !name.starts_with('.') && (is_folder || Language::of(&name).is_some())
    };
    if !ERRANDS.has(home, place)
        && place.checkout.read_dir().is_ok_and(|entries| entries.flatten().any(may_be_code))
    {
        leave_request(home, place);
    }
}

fn leave_request(home: &Home, place: &Place) {
    if PARSER.is_some() && is_a_project(place) {
        ERRANDS.add(home, place);
    }
}

/// Updates the graph in the foreground, and tells `progress` how many files are done, of how many.
/// A build without the feature `symbols` says so, and gives nothing.
pub fn reindex(
    home: &Home,
    project: &Project,
    mut progress: impl FnMut(usize, usize),
) -> Result<Option<SymbolCounts>> {
    let Some(parser) = PARSER else {
        hint!("This build has no symbol graph; install crosslore with the feature `symbols`.");
        return Ok(None);
    };
    if is_too_wide(&project.place.checkout) {
        hint!("This folder gets no symbol graph; run `crosslore reindex` in a project's folder.");
        return Ok(None);
    }
    let proceed = |done, total| {
        progress(done, total);
        true
    };
    home.store()?.update_symbols(project, parser, proceed).map(Some)
}

/// A line for people.
pub fn describe(counts: &SymbolCounts) -> String {
    let mut line =
        format!("{} in {}", plural(counts.symbols, "symbol"), plural(counts.files, "file"));
    let notes = [
        (counts.changed, "changed"),
        (counts.unparsed, "too large or not fully parsed"),
        (counts.waiting, "left for the next run"),
    ];
    for (count, note) in notes.into_iter().filter(|&(count, _)| count > 0) {
        line += &format!(", {count} {note}");
    }
    if counts.is_partial {
        line += "; some were left out, as there are too many or a folder is unreadable \
                 (.gitignore can exclude them)";
    }
    line
}

fn is_due(glance: &Glance) -> Result<bool> {
    Ok(PARSER.is_some() && ERRANDS.has_any(glance.home))
}

fn run(home: &Home, shift: &Shift) -> Result<()> {
    let Some(parser) = PARSER else { return Ok(()) };
    // A hook's worker starts in the data folder, and a person's in the project that they mean.
    if env::current_dir().ok() != home.folder().canonicalize().ok() {
        place::current().iter().for_each(|place| leave_request(home, place));
    }
    if !ERRANDS.has_any(home) {
        return Ok(());
    }
    let store = home.store()?;
    ERRANDS.run_each(home, shift, |place| update(home, &store, place, parser, shift))?;
    store.prune_symbols()
}

fn update(home: &Home, store: &Store, place: &Place, parser: Parser, shift: &Shift) -> Result<()> {
    let project = store.project(place)?;
    if project.is_paused() {
        return Ok(());
    }
    let counts = store.update_symbols(&project, parser, |_, _| shift.has_time())?;
    if counts.waiting > 0 {
        leave_request(home, place);
    }
    if counts.changed > 0 {
        say!("{}: {}.", project.name, describe(&counts));
    }
    Ok(())
}

fn is_a_project(place: &Place) -> bool {
    let has_manifest = || MANIFESTS.iter().any(|name| place.checkout.join(name).exists());
    (place.is_repository || has_manifest()) && !is_too_wide(&place.checkout)
}

/// The home folder may be a repository of dotfiles.
fn is_too_wide(top: &Path) -> bool {
    dirs::home_dir().and_then(|home| home.canonicalize().ok()).is_some_and(|it| it.starts_with(top))
}
