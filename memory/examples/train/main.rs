//! Trains the extractor's scorer: `scripts/train --data DATA`. `docs/accuracy.md` has the method.

mod corpus;
mod regression;
mod validation;

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use corpus::{Origin, Turn};
use crosslore_memory::scorer::{Bars, Model};
use regression::{Example, fit};
use validation::Scored;

const WEIGHTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/extract/scorer/weights.bin");

/// The false alarms that the bars allow in cross-validation, for active facts and with candidates:
/// among real turns that were drawn at random, and among invented look-alikes.
const WORKED_ON_ALARMS: [f64; 2] = [0.005, 0.08];
const TOLD_ALARMS: [f64; 2] = [0.08, 0.18];

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let (data, only_checks) = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--data", data] => (data, false),
        ["--data", data, "--check"] => (data, true),
        _ => bail!("usage: train --data DATA [--check], where DATA holds prompts/train.jsonl"),
    };
    let turns = corpus::load(Path::new(data))?;
    let scored = Scored::cross_validate(&turns, |turns| fit(&examples(turns)));
    let real = scored.among(|turn| turn.origin != Origin::Invented);
    let told = scored.among(|turn| turn.told);
    let beside_task = scored.among(|turn| turn.origin == Origin::Invented && !turn.told);
    let (worked_on_bars, told_bars) = (real.bars(WORKED_ON_ALARMS)?, told.bars(TOLD_ALARMS)?);
    println!("Cross-validated precision / recall / false alarms: active, then with candidates");
    println!("real, worked on      {}", real.summary(worked_on_bars));
    println!("invented, worked on  {}", beside_task.summary(worked_on_bars));
    println!("invented, told       {}", told.summary(told_bars));

    let weights = fit(&examples(&turns.iter().collect::<Vec<_>>()));
    let scale =
        f64::from(i8::MAX) / weights.iter().fold(0.0, |most, weight| weight.abs().max(most));
    let bytes: Vec<_> = weights.iter().map(|weight| (weight * scale).round() as i8).collect();
    let scaled = |bars: [f64; 2]| {
        let [active, candidate] = bars.map(|bar| (bar * scale).round() as f32);
        Bars { active, candidate }
    };
    let model = Model::encode(scaled(worked_on_bars), scaled(told_bars), &bytes);
    if !only_checks {
        fs::write(WEIGHTS, model).with_context(|| format!("could not write {WEIGHTS}"))?;
    } else if model != Model::SHIPPED.0 {
        bail!("the shipped weights are out of date; run scripts/train --data {data}");
    }
    Ok(())
}

/// Halving or doubling any of the costs moves the cross-validated figures by about .01.
fn examples<'a>(turns: &[&'a Turn]) -> Vec<Example<'a>> {
    let claims = turns.iter().flat_map(|turn| turn.claims.iter().map(move |claim| (turn, claim)));
    let examples = claims.filter_map(|(turn, claim)| {
        let is_fact = claim.is_fact?;
        let cost = match turn.origin {
            Origin::Real { .. } if is_fact => 1.6,
            Origin::Invented if turn.told => 0.6,
            _ => 0.4,
        };
        Some(Example { features: &claim.sample.features, is_fact, cost })
    });
    examples.collect()
}
