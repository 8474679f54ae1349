use anyhow::{Context, Result};
use indicatif::DecimalBytes;
use jiff::Timestamp;
use serde::Serialize;

use crate::config::{self, Config};
use crate::home::Home;
use crate::terminal::{hint, local_day, plural, say, say_json};
use crate::worker::prune::cutoff;

#[derive(clap::Args)]
#[command(after_help = "It acts on every project. Facts and imported documents are never removed.")]
pub struct Arguments {
    /// Keep this many days of history [default: the setting history_days]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=config::MAX_HISTORY_DAYS))]
    days: Option<u16>,
    /// Count what would go, and remove nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Outcome {
    /// Null if history is kept for ever.
    before: Option<Timestamp>,
    turns: usize,
    freed_bytes: u64,
    bytes: u64,
}

pub fn run(home: &Home, Arguments { days, dry_run, json }: Arguments) -> Result<()> {
    let config = Config::load(home);
    config.faults.iter().for_each(|fault| hint!("{fault}"));
    let days = days.map_or(config.number(&config::HISTORY_DAYS), usize::from);
    let (store, before, at_first) = (home.store()?, cutoff(Timestamp::now(), days), size(home));
    let turns = match before {
        Some(before) if dry_run => store.turns_before(before)?,
        Some(before) => store.prune_history(before)?,
        None => 0,
    };
    if !dry_run {
        store.prune_symbols()?;
        store.compact().context("the room was not given back")?;
    }
    drop(store);
    let bytes = size(home);
    let outcome = Outcome { before, turns, freed_bytes: at_first.saturating_sub(bytes), bytes };
    if json { say_json(&outcome) } else { print(&outcome, dry_run) }
}

fn print(Outcome { before, turns, freed_bytes, bytes }: &Outcome, dry_run: bool) -> Result<()> {
    if let Some(before) = before {
        let verb = if dry_run { "Would remove" } else { "Removed" };
        say!("{verb} {} from before {}.", plural(*turns, "turn"), local_day(*before));
    }
    if dry_run {
        say!("The store takes {}.", DecimalBytes(*bytes));
    } else {
        say!("Freed {}; the store takes {}.", DecimalBytes(*freed_bytes), DecimalBytes(*bytes));
    }
    if before.is_none() {
        hint!("History is kept for ever. `crosslore config set history_days 180` sets a limit.");
    }
    Ok(())
}

/// Of `memory.db` and the indexes, with their logs.
fn size(home: &Home) -> u64 {
    let files = home.folder().read_dir().into_iter().flatten().flatten();
    let databases = files.filter(|file| file.file_name().to_string_lossy().contains(".db"));
    databases.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
}
