//! Builds the symbol graph of real code bases, and measures its cost and how often it floods.
//!
//! `cargo bench -p crosslore-parser -- [PROMPTS.jsonl] FOLDER...`, with whole paths. Each line of
//! the prompts is `{"text"}`, and has nothing to do with the code.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use crosslore_memory::{BriefingRequest, Note, Pace, Place, Project, Store};
use crosslore_parser::outline;
use jiff::Timestamp;

const FACTS: usize = 300;
const QUESTIONS: usize = 2000;

fn main() -> Result<()> {
    let paths = env::args().skip(1).filter(|it| !it.starts_with("--")).map(PathBuf::from);
    let (folders, files): (Vec<_>, Vec<_>) = paths.partition(|path| path.is_dir());
    let mut prompts = Vec::new();
    for file in files {
        let lines = fs::read_to_string(&file).with_context(|| format!("no {}", file.display()))?;
        for line in lines.lines() {
            let line: serde_json::Value = serde_json::from_str(line)?;
            prompts.extend(line["text"].as_str().map(String::from));
        }
    }
    ensure!(!folders.is_empty(), "usage: cargo bench -p crosslore-parser -- [PROMPTS] FOLDER...");
    folders.iter().try_for_each(|folder| measure(folder, &prompts))
}

fn measure(folder: &Path, prompts: &[String]) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (top, data) = (scratch.path().join("code"), scratch.path().join("data"));
    ensure!(Command::new("cp").arg("-R").args([folder, &top]).status()?.success(), "cp failed");
    println!("\n{}", folder.display());
    let open = || -> Result<_> {
        let store = Store::open(&data, Pace::Command, Timestamp::now)?;
        let project = store.project(&Place::plain(&top))?;
        Ok((store, project))
    };
    let functions = build(open()?)?;
    let bytes =
        fs::read_dir(&data)?.map(|file| Ok(file?.metadata()?.len())).sum::<Result<u64>>()?;
    println!("  store {:.1} MB", bytes as f64 / 1e6);

    let (store, project) = open()?;
    let sample = |count: usize| functions.iter().step_by(functions.len().div_ceil(count).max(1));
    let note = |(n, name)| Note { text: format!("{name}() has pitfall {n}"), ..Note::default() };
    store.load(&project, &sample(FACTS).enumerate().map(note).collect::<Vec<_>>())?;
    let questions: Vec<_> =
        sample(QUESTIONS).map(|name| format!("Why is {name}() slow?")).collect();
    ask(&store, &project, "questions on a function", &questions)?;
    ask(&store, &project, "unrelated prompts", prompts)?;

    let update = || store.update_symbols(&project, outline, |_, _| true);
    let unchanged = fastest(|| update().map(drop))?;
    let code = (0..100).map(|n| format!("def added_{n}(a):\n    return a.call_{n}()\n"));
    let code: String = code.collect();
    let one_file =
        fastest(|| fs::write(top.join("added.py"), &code).map(|()| update())?.map(drop))?;
    println!("  update: nothing changed {unchanged:.1?}, one file of 100 functions {one_file:.1?}");

    let request = BriefingRequest { tokens: 800, ..Default::default() };
    let brief = |project: &Project| fastest(|| store.briefing(project, &request).map(drop));
    let mut bare = project.clone();
    bare.place = Place::plain(scratch.path());
    println!("  briefing: {:.2?}, or with no graph {:.2?}", brief(&project)?, brief(&bare)?);
    Ok(())
}

/// Returns the name of each function that is no test.
fn build((store, project): (Store, Project)) -> Result<Vec<String>> {
    let (functions, parsing, lines) =
        (RefCell::new(Vec::new()), Cell::new(Duration::ZERO), Cell::new(0));
    let parse = |language, text: &str| {
        let start = Instant::now();
        let outline = outline(language, text);
        parsing.set(parsing.get() + start.elapsed());
        lines.set(lines.get() + text.lines().count());
        let found = outline.definitions.iter().filter(|it| it.kind.is_callable() && !it.is_test);
        functions.borrow_mut().extend(found.map(|it| it.name.clone()));
        outline
    };
    let start = Instant::now();
    let counts = store.update_symbols(&project, parse, |_, _| true)?;
    println!("  {} lines, {counts:?}", lines.get());
    println!("  build {:.1?}, of which parsing {:.1?}", start.elapsed(), parsing.get());
    Ok(functions.take())
}

fn ask(store: &Store, project: &Project, label: &str, texts: &[String]) -> Result<()> {
    let (mut times, mut told) = (Vec::new(), Vec::new());
    for text in texts {
        let links = store.links(project, text)?;
        told.push(links.iter().filter(|(_, link)| link.strength >= 0.5).count());
        times.push(fastest(|| store.links(project, text).map(drop))?);
    }
    times.sort();
    let Some(most) = told.iter().max() else { return Ok(()) };
    let over = |facts| told.iter().filter(|&&told| told > facts).count();
    println!(
        "  {} {label}: {} are told a fact, {} over three, at most {most}; median {:.2?}, p99 {:.2?}",
        texts.len(),
        over(0),
        over(3),
        times[times.len() / 2],
        times[times.len() * 99 / 100],
    );
    Ok(())
}

fn fastest(work: impl Fn() -> Result<()>) -> Result<Duration> {
    (0..5).try_fold(Duration::MAX, |best, _| {
        let start = Instant::now();
        work().map(|()| best.min(start.elapsed()))
    })
}
