use anyhow::Result;
use crosslore_memory::{Corpus, Project, Store};
use indicatif::ProgressBar;

use super::search::Part;
use crate::config::Config;
use crate::encoder::{self, Absent};
use crate::home::Home;
use crate::terminal::{hint, plural, progress, say};
use crate::worker::embed::BATCH;
use crate::worker::{judge, symbols};

#[derive(clap::Args)]
pub struct Arguments {
    /// Only embed these [default: both, after reading this checkout's code and judging prompts]
    #[arg(long = "in", value_name = "WHERE", ignore_case = true)]
    only: Option<Part>,
}

pub fn run(home: &Home, Arguments { only }: Arguments) -> Result<()> {
    let (mut store, project) = super::caught_up(home)?;
    let encoder = encoder::equip(&mut store, home, &Config::load(home));
    if only.is_none() {
        read_code(home, &project)?;
        judge_prompts(home)?;
    }
    let corpora = [(Part::Facts, Corpus::Facts, "fact"), (Part::History, Corpus::Turns, "turn")];
    for (part, corpus, noun) in corpora {
        if only.is_some_and(|only| only != part) {
            continue;
        }
        if corpus == Corpus::Turns {
            store.index_history()?;
        }
        if let Ok(id) = &encoder {
            say!("Embedded {}.", plural(embed(&store, corpus, id)?, &format!("new {noun}")));
        }
    }
    if let Err(absent) = encoder {
        say!("The words are indexed.");
        hint!("Search is by words only: {absent}.");
    }
    Ok(())
}

fn read_code(home: &Home, project: &Project) -> Result<()> {
    let bar = progress::of_items("Reading code")?;
    let counts = symbols::reindex(home, project, |done, total| show(&bar, done, total))?;
    bar.finish_and_clear();
    if let Some(counts) = counts.filter(|counts| counts.files > 0) {
        say!("Found {}.", symbols::describe(&counts));
    }
    Ok(())
}

fn judge_prompts(home: &Home) -> Result<()> {
    let bar = progress::of_items("Judging prompts")?;
    let facts = judge::catch_up(home, |done, total| show(&bar, done, total));
    bar.finish_and_clear();
    match facts {
        Ok(Some(facts @ 1..)) => {
            say!("The judge added, changed or dropped {}.", plural(facts, "fact"))
        }
        // That the model is damaged is said at the end.
        Err(error) if !error.is::<Absent>() => return Err(error),
        _ => {}
    }
    Ok(())
}

/// Each batch is kept at once, so that an interrupted run has lost nothing.
fn embed(store: &Store, corpus: Corpus, encoder: &str) -> Result<usize> {
    let bar = progress::of_items(&format!("Embedding {corpus}"))?;
    let (mut done, total) = (0, store.unembedded(corpus, encoder, u32::MAX)?);
    while let count @ 1.. = store.embed(corpus, BATCH)? {
        done += count;
        show(&bar, done, total);
    }
    bar.finish_and_clear();
    Ok(done)
}

fn show(bar: &ProgressBar, done: usize, total: usize) {
    bar.set_length(total as u64);
    bar.set_position(done as u64);
}
