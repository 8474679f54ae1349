//! Scores extraction and corrections through the real executable: `scripts/accuracy [DATA]`.
//!
//! It prints the table in `docs/facts/accuracy.md`. The rows for real prompts need
//! `DATA/prompts/dev.jsonl`.

mod pairs;
mod prompts;
mod setup;
mod stated;
#[path = "../../tests/support/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod support;

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use setup::Setup;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/memory/tests/cases");

fn main() -> Result<()> {
    let data = env::args().skip(1).find(|argument| argument != "--bench").map(PathBuf::from);
    let real = data.map(|data| read(&data.join("prompts/dev.jsonl"))).transpose()?;
    let cases = Path::new(CASES);
    let (stated, fresh) =
        (read(&cases.join("stated.jsonl"))?, read(&cases.join("stated_fresh.jsonl"))?);
    let pairs = read(&cases.join("pairs.jsonl"))?;
    println!("| Set | Measure | Target | No encoder | With the judge |\n|---|---|---|---|---|");
    match real {
        Some(real) => print("Real prompts", true, |setup| prompts::rows(&real, setup)),
        None => eprintln!("Real prompts are left out: name a folder that holds prompts/dev.jsonl."),
    }
    print("`stated.jsonl`", false, |setup| stated::rows(&stated, setup));
    print("`stated_fresh.jsonl`", false, |setup| stated::rows(&fresh, setup));
    print("The same, worked on", true, |setup| stated::rows(&fresh, setup));
    print("`pairs.jsonl`", false, |setup| pairs::rows(&pairs, setup));
    print("The same, worked on", true, |setup| pairs::rows(&pairs, setup));
    Ok(())
}

/// A measure, its target, and what was measured.
type Row = (&'static str, &'static str, String);

fn print(mut set: &str, is_worked_on: bool, rows: impl Fn(Setup) -> Vec<Row>) {
    let [alone, judged] =
        [false, true].map(|has_encoder| rows(Setup { has_encoder, is_worked_on }));
    for ((measure, target, alone), (.., judged)) in alone.into_iter().zip(judged) {
        println!("| {} | {measure} | {target} | {alone} | {judged} |", std::mem::take(&mut set));
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let failed = || format!("could not read {}", path.display());
    let text = fs::read_to_string(path).with_context(failed)?;
    let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
    lines.map(|line| serde_json::from_str(line).with_context(failed)).collect()
}

/// Whether `text` has every key, whatever the letter case and apostrophes.
fn holds(text: &str, keys: &[String]) -> bool {
    let plain = |text: &str| text.to_lowercase().replace(['\'', '’'], "");
    keys.iter().all(|key| plain(text).contains(&plain(key)))
}

/// How many of some cases passed.
#[derive(Default)]
struct Share {
    passed: u32,
    all: u32,
}

impl Share {
    fn count(&mut self, passed: bool) {
        self.passed += u32::from(passed);
        self.all += 1;
    }

    fn ratio(&self) -> f64 {
        f64::from(self.passed) / f64::from(self.all.max(1))
    }

    fn percent(&self) -> String {
        format!("{:.1}% ({}/{})", 100.0 * self.ratio(), self.passed, self.all)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ratio = format!("{:.2}", self.ratio());
        write!(f, "{} ({}/{})", ratio.trim_start_matches('0'), self.passed, self.all)
    }
}
