use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use crosslore_memory::{Chapter, Extent, Fact, Scope, Store};
use crosslore_sources::is_own_export;
use tempfile::NamedTempFile;

use crate::exporting::{markdown, pam};
use crate::home::Home;
use crate::terminal::{hint, plural};

/// So much of a file tells whether it is an earlier export.
const MAX_CHECKED_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
#[command(after_help = "`crosslore import FILE` restores the default format, on any machine.")]
pub struct Arguments {
    /// Write to this file, which only you can read [default: standard output]
    #[arg(conflicts_with = "output")]
    file: Option<PathBuf>,
    /// The same as FILE
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: jsonl]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Replace FILE even if it is no earlier export
    #[arg(long)]
    force: bool,
    /// Every project, and not only this one
    #[arg(long)]
    everywhere: bool,
    /// Add sessions and their turns
    #[arg(long)]
    history: bool,
    /// Put your personal and global facts in Markdown too; the other formats always have them
    #[arg(long)]
    personal: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Everything, with versions and tombstones
    Jsonl,
    /// The project's true facts, to paste into AGENTS.md
    #[value(alias = "md")]
    Markdown,
    /// Portable Agent Memory, for other tools
    Pam,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let Arguments { everywhere, history, personal, force, .. } = arguments;
    let format = arguments.format.unwrap_or(Format::Jsonl);
    ensure!(
        !history || format != Format::Markdown,
        "Markdown holds only facts; leave out --history, or --format"
    );
    let (store, project) = super::caught_up(home)?;
    let extent = Extent { project: &project, is_everywhere: everywhere, has_history: history };
    let write = |out: &mut dyn Write| -> Result<_> {
        let mut out = BufWriter::with_capacity(64 << 10, out);
        let counts = match format {
            Format::Jsonl => {
                let exported = store.export(extent, dirs::home_dir().as_deref(), &mut out)?;
                [exported.facts, exported.turns, exported.files]
            }
            Format::Markdown => {
                let chapters = true_facts(&store, extent, personal)?;
                markdown::write(&chapters, everywhere, &mut out)?;
                [count(&chapters), 0, 0]
            }
            Format::Pam => {
                let chapters = true_facts(&store, extent, true)?;
                [count(&chapters), pam::write(&store, extent, &chapters, &mut out)?, 0]
            }
        };
        Ok(out.flush().map(|()| counts)?)
    };
    let file = arguments.file.or(arguments.output).filter(|file| file != Path::new("-"));
    let Some(file) = file else { return write(&mut io::stdout().lock()).map(drop) };
    let counts = replace(home, &file, force, write)
        .with_context(|| format!("could not write {}", file.display()))?;
    let counts =
        counts.into_iter().zip(["fact", "turn", "file"]).filter(|it| it.0 > 0 || it.1 == "fact");
    let counts: Vec<_> = counts.map(|(count, noun)| plural(count, noun)).collect();
    hint!("Exported {} to {}.", counts.join(", "), file.display());
    if let Some(name) = format_suggested_by(&file).filter(|_| arguments.format.is_none()) {
        hint!("That is JSON Lines, whatever the file is called; you may want --format {name}.");
    }
    Ok(())
}

fn format_suggested_by(file: &Path) -> Option<&'static str> {
    match &*file.extension()?.to_str()?.to_lowercase() {
        "md" | "markdown" => Some("markdown"),
        "pam" => Some("pam"),
        _ => None,
    }
}

/// It is empty, or an earlier export in any format.
fn is_replaceable(file: &Path) -> Result<bool> {
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_CHECKED_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let is_pam = text.starts_with("{\"pam_version\"")
        && text.lines().nth(1).is_some_and(|agent| agent.contains("\"crosslore\""));
    Ok(text.trim().is_empty() || is_pam || markdown::is_export(&text) || is_own_export(file))
}

/// Says what it leaves out.
fn true_facts(store: &Store, extent: Extent, has_personal: bool) -> Result<Vec<Chapter>> {
    let mut chapters = store.chapters(extent)?;
    let mut leave_out = |is_unwanted: &dyn Fn(&Fact) -> bool| {
        let before = count(&chapters);
        chapters.iter_mut().for_each(|chapter| chapter.facts.retain(|fact| !is_unwanted(fact)));
        before - count(&chapters)
    };
    if let personal @ 1.. = leave_out(&|fact| !has_personal && fact.scope != Scope::Project) {
        let facts = plural(personal, "personal or global fact");
        hint!("Left out {facts}, since such a file is often committed; see --personal.");
    }
    if let stale @ 1.. = leave_out(&|fact| fact.stale) {
        hint!("Left out {}; see `crosslore review`.", plural(stale, "stale fact"));
    }
    Ok(chapters)
}

fn count(chapters: &[Chapter]) -> usize {
    chapters.iter().map(|chapter| chapter.facts.len()).sum()
}

/// The file is whole, or as it was. A link is followed, and a pipe or a device is only written to.
fn replace<T>(
    home: &Home,
    file: &Path,
    force: bool,
    write: impl Fn(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    ensure!(!file.is_dir(), "it is a folder; name a file in it");
    if file.exists() && !file.is_file() {
        return write(&mut File::options().write(true).open(file)?);
    }
    let file = file.canonicalize().or_else(|_| std::path::absolute(file))?;
    let folder = file.parent().context("it is in no folder")?;
    ensure!(folder.is_dir(), "its folder does not exist");
    ensure!(
        !file.exists() || home.folder().canonicalize()? != folder,
        "it is one of crosslore's own files; name another"
    );
    ensure!(
        force || !file.exists() || is_replaceable(&file)?,
        "it holds something other than an earlier export, and is left as it is; name a new file, \
         add to it with `crosslore export --format markdown >> FILE`, or replace it with --force"
    );
    let mut temporary = NamedTempFile::with_prefix_in(".crosslore-", folder)?;
    let outcome = write(&mut temporary)?;
    temporary.as_file().sync_all()?;
    temporary.persist(&file)?;
    Ok(outcome)
}
