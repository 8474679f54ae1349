//! Scores search and recall through the real executable: `scripts/recall [DATA]`.
//!
//! It prints the tables in `docs/facts/search.md`. The LoCoMo table needs `DATA/locomo/locomo10.json`.

mod cases;
mod locomo;
mod method;
#[path = "../../tests/support/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod support;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/memory/tests/cases");

fn main() -> Result<()> {
    let data = env::args().skip(1).find(|argument| argument != "--bench").map(PathBuf::from);
    let locomo: Option<Vec<_>> =
        data.as_ref().map(|data| read(&data.join("locomo/locomo10.json"))).transpose()?;
    let real = data.and_then(|data| fs::read_to_string(data.join("prompts/dev.jsonl")).ok());
    let real: Vec<String> = real
        .iter()
        .flat_map(|lines| lines.lines())
        .filter_map(|line| {
            Some(serde_json::from_str::<serde_json::Value>(line).ok()?["text"].as_str()?.into())
        })
        .collect();
    for name in ["recall.json", "recall-sensors.json"] {
        cases::print(name, &read(&Path::new(CASES).join(name))?, &real);
    }
    match locomo {
        Some(conversations) => locomo::print(&conversations)?,
        None => eprintln!("LoCoMo is left out: name a folder that holds locomo/locomo10.json."),
    }
    Ok(())
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let failed = || format!("could not read {}", path.display());
    let text = fs::read_to_string(path).with_context(failed)?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).with_context(failed)
}

/// The share of `outcomes` that are true.
fn share(outcomes: impl IntoIterator<Item = bool>) -> f64 {
    let (passed, all) =
        outcomes.into_iter().fold((0, 0), |(passed, all), it| (passed + u32::from(it), all + 1));
    f64::from(passed) / f64::from(all.max(1))
}
