//! Trains the extractor's scorer: `scripts/train --data DATA`. `docs/facts/accuracy.md` has the method.
//!
//! With `--export` it prints the turns for `judge.py` instead.

mod corpus;
mod export;
mod regression;
mod validation;

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use corpus::{FOLDS, Origin, Turn};
use crosslore_memory::Judge;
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
    let (data, option) = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--data", data] => (data, None),
        ["--data", data, option @ ("--check" | "--export")] => (data, Some(option)),
        _ => bail!(
            "usage: scripts/train --data DATA [--check | --judge], where DATA holds prompts/train.jsonl"
        ),
    };
    let corpus = corpus::load(Path::new(data))?;
    let turns: Vec<_> = corpus.iter().filter(|turn| turn.fold < FOLDS).collect();
    // The last of these leaves nothing out.
    let weights: Vec<_> = (0..=FOLDS).map(|fold| fit(&examples(&turns, fold))).collect();
    let scored = Scored::cross_validate(&turns, &weights);
    let real = scored.among(|turn| turn.origin != Origin::Invented);
    let told = scored.among(|turn| turn.told);
    let beside_task = scored.among(|turn| turn.origin == Origin::Invented && !turn.told);
    let (worked_on_bars, told_bars) = (real.bars(WORKED_ON_ALARMS)?, told.bars(TOLD_ALARMS)?);
    let export = |turns| export::lines(turns, &weights, worked_on_bars);
    if option == Some("--export") {
        let dev = corpus::load_dev(Path::new(data))?;
        print!("{}\n{}", export(&corpus), export(&dev));
        return Ok(());
    }
    println!("Cross-validated precision / recall / false alarms: active, then with candidates");
    println!("real, worked on      {}", real.summary(worked_on_bars));
    println!("invented, worked on  {}", beside_task.summary(worked_on_bars));
    println!("invented, told       {}", told.summary(told_bars));

    let weights = &weights[FOLDS];
    let scale =
        f64::from(i8::MAX) / weights.iter().fold(0.0, |most, weight| weight.abs().max(most));
    let bytes: Vec<_> = weights.iter().map(|weight| (weight * scale).round() as i8).collect();
    let scaled = |bars: [f64; 2]| {
        let [active, candidate] = bars.map(|bar| (bar * scale).round() as f32);
        Bars { active, candidate }
    };
    let model = Model::encode(scaled(worked_on_bars), scaled(told_bars), &bytes);
    if option.is_none() {
        fs::write(WEIGHTS, model).with_context(|| format!("could not write {WEIGHTS}"))?;
    } else if model != Model::SHIPPED.0 {
        bail!("the shipped weights are out of date; run scripts/train --data {data}");
    }
    if export::checksum(&export(&corpus)) != Judge::corpus_checksum()? {
        bail!("the judge learnt from other clauses; run scripts/train --data {data} --judge");
    }
    Ok(())
}

/// Halving or doubling any of the costs moves the cross-validated figures by about .01.
fn examples<'a>(turns: &[&'a Turn], left_out: usize) -> Vec<Example<'a>> {
    let turns = turns.iter().filter(|turn| turn.fold != left_out);
    let claims = turns.flat_map(|turn| turn.claims.iter().map(move |claim| (turn, claim)));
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
