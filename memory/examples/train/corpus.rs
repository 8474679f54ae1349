//! The labelled turns that the scorer and the judge learn from.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use crosslore_memory::scorer::{Sample, samples};
use serde::Deserialize;

pub const FOLDS: usize = 5;

const FACTS: &str = include_str!("cases/facts.txt");
const LOOKALIKES: &str = include_str!("cases/lookalikes.txt");
const MIXED: &str = include_str!("cases/mixed.txt");
const PASSING: &str = include_str!("cases/passing.txt");

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Typed by someone; `random` if drawn with no regard to its wording.
    Real {
        random: bool,
    },
    /// Typed by someone, and picked out for being a fact.
    Mined,
    Invented,
}

pub struct Turn {
    pub text: String,
    /// Of its repository. Empty if it is invented.
    pub owner: String,
    pub origin: Origin,
    pub told: bool,
    /// `FOLDS` if the scorer does not learn from it.
    pub fold: usize,
    pub has_fact: bool,
    pub claims: Vec<Claim>,
}

pub struct Claim {
    pub sample: Sample,
    /// None for the lesser parts of a fact, which teach nothing.
    pub is_fact: Option<bool>,
}

#[derive(Deserialize)]
struct Row {
    text: String,
    label: String,
    #[serde(default)]
    repo: String,
    #[serde(default)]
    stratum: String,
    #[serde(default)]
    mined: bool,
    #[serde(default)]
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Span {
    text: String,
}

impl Row {
    fn owner(&self) -> String {
        self.repo.split('/').next().unwrap_or_default().to_lowercase()
    }

    fn turn(&self, fold: usize) -> Turn {
        let place = |span: &Span| self.text.find(&span.text).map(|at| at..at + span.text.len());
        let marked = (self.text.clone(), self.spans.iter().filter_map(place).collect());
        let origin = if self.mined {
            Origin::Mined
        } else {
            Origin::Real { random: self.stratum == "random" }
        };
        Turn {
            owner: self.owner(),
            has_fact: self.label == "fact",
            ..turn(marked, origin, false, fold)
        }
    }
}

/// A text, and where its facts are.
type Marked = (String, Vec<Range<usize>>);

/// The scorer learns from no owner in `dev.jsonl`, so that its shipped weights can be measured on it.
pub fn load(data: &Path) -> Result<Vec<Turn>> {
    let held_out: BTreeSet<_> = rows(data, "dev")?.iter().map(Row::owner).collect();
    let (others, real): (Vec<_>, Vec<_>) =
        rows(data, "train")?.into_iter().partition(|row| held_out.contains(&row.owner()));
    let folds = folds_by_owner(&real);
    let mut turns: Vec<_> = real.iter().map(|row| row.turn(folds[&row.owner()])).collect();
    turns.extend(others.iter().map(|row| row.turn(FOLDS)));
    turns.extend(lines(PASSING).map(|line| turn(unmark(line), Origin::Invented, false, FOLDS)));

    let synthetic = rows(data, "synthetic")?;
    let clauses = synthetic.iter().map(|row| (&*row.text, row.label == "fact"));
    let clauses = clauses.chain(lines(FACTS).map(|line| (line, true)));
    let clauses = clauses.chain(lines(LOOKALIKES).map(|line| (line, false)));
    let whole = |(text, is_fact): (&str, bool)| {
        (text.into(), Vec::from_iter(is_fact.then_some(0..text.len())))
    };
    for (index, marked) in clauses.map(whole).chain(lines(MIXED).map(unmark)).enumerate() {
        let fold = index % FOLDS;
        turns.push(turn(marked.clone(), Origin::Invented, true, fold));
        turns.push(turn(beside_task(marked, index), Origin::Invented, false, fold));
    }
    Ok(turns)
}

/// The turns that nothing learns from.
pub fn load_dev(data: &Path) -> Result<Vec<Turn>> {
    Ok(rows(data, "dev")?.iter().map(|row| row.turn(FOLDS)).collect())
}

/// Puts two in three invented turns before or after a task, lest a task alone speak against a fact.
fn beside_task((text, facts): Marked, index: usize) -> Marked {
    let tasks = LOOKALIKES.split("\n# ").find(|section| section.starts_with("Tasks"));
    let tasks: Vec<_> = lines(tasks.unwrap_or_default()).skip(1).collect();
    let task = tasks[index / 3 % tasks.len()];
    let shift = |fact: Range<usize>| fact.start + task.len() + 2..fact.end + task.len() + 2;
    match index % 3 {
        0 => (text, facts),
        1 if text.ends_with(['.', '?']) => (format!("{text} {task}"), facts),
        1 => (format!("{text}. {task}"), facts),
        _ => (format!("{task}. {text}"), facts.into_iter().map(shift).collect()),
    }
}

/// Of the claims that overlap a fact, the one that the rules weigh most stands for it.
fn turn((text, facts): Marked, origin: Origin, told: bool, fold: usize) -> Turn {
    let samples = samples(&text, told);
    let overlaps = |sample: &Sample, fact: &Range<usize>| {
        let shared =
            sample.span.end.min(fact.end).saturating_sub(sample.span.start.max(fact.start));
        2 * shared >= sample.span.len().min(fact.len())
    };
    let best = facts.iter().filter_map(|fact| {
        let parts = samples.iter().filter(|sample| overlaps(sample, fact));
        Some(parts.max_by_key(|sample| (sample.weight, sample.span.len()))?.span.clone())
    });
    let best: Vec<_> = best.collect();
    let claims = samples.into_iter().map(|sample| Claim {
        is_fact: match facts.iter().any(|fact| overlaps(&sample, fact)) {
            true => best.contains(&sample.span).then_some(true),
            false => Some(false),
        },
        sample,
    });
    let (claims, has_fact) = (claims.collect(), !facts.is_empty());
    Turn { text, owner: String::new(), origin, told, fold, has_fact, claims }
}

/// Deals the owners out, largest first, each to the fold that has the fewest turns.
fn folds_by_owner(rows: &[Row]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    rows.iter().for_each(|row| *counts.entry(row.owner()).or_insert(0) += 1);
    let mut owners: Vec<(String, usize)> = counts.into_iter().collect();
    owners.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let mut sizes = [0; FOLDS];
    let dealt = owners.into_iter().map(|(owner, count)| {
        let fold = (0..FOLDS).min_by_key(|&fold| sizes[fold]).unwrap_or_default();
        sizes[fold] += count;
        (owner, fold)
    });
    dealt.collect()
}

fn unmark(line: &str) -> Marked {
    let (mut text, mut facts) = (String::new(), Vec::new());
    for piece in line.replace("\\n", "\n").split("{{") {
        let (fact, rest) = piece.split_once("}}").unwrap_or(("", piece));
        facts.extend(Some(text.len()..text.len() + fact.len()).filter(|fact| !fact.is_empty()));
        text.extend([fact, rest]);
    }
    (text, facts)
}

fn lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Those with a sure label.
fn rows(data: &Path, name: &str) -> Result<Vec<Row>> {
    let path = data.join(format!("prompts/{name}.jsonl"));
    let failed = || format!("could not read {}", path.display());
    let text = fs::read_to_string(&path).with_context(failed)?;
    let rows = text.lines().map(|line| serde_json::from_str(line).with_context(failed));
    let mut rows: Vec<Row> = rows.collect::<Result<_>>()?;
    rows.retain(|row| row.label != "unsure");
    Ok(rows)
}
