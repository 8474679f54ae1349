//! Times both engines from the start of a process to its end, with one vector between:
//! `scripts/with-onnx cargo bench --bench encoder --features fastembed`.
//!
//! Both run all-MiniLM-L6-v2 on one thread. They take turns, so that a busy machine slows them alike.

#[path = "../tests/support/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod support;

use std::env;
use std::path::Path;
use std::time::Instant;

use crosslore_encoder::{Bert, Encoder, OnnxModel, OnnxRuntime, Side};
use support::encoder::{DEFAULT, fetched};
use support::{Sandbox, succeed};

const REFERENCE: &str = "Xenova/all-MiniLM-L6-v2";
/// Texts, the tokens of each, and rounds.
const CASES: [(usize, usize, usize); 4] = [(1, 16, 41), (1, 48, 41), (1, 256, 21), (500, 40, 3)];

fn main() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    if let [engine, folder, texts, tokens] = &arguments[..] {
        return encode(engine, Path::new(folder), texts.parse().unwrap(), tokens.parse().unwrap());
    }
    let mut sandbox = Sandbox::new();
    for name in ["ORT_DYLIB_PATH", OnnxRuntime::NO_TELEMETRY] {
        sandbox.variables.push((name, env::var_os(name).expect("use scripts/with-onnx").into()));
    }
    let engines =
        [("built-in", fetched(DEFAULT)), ("fastembed", fetched(&format!("fastembed:{REFERENCE}")))];
    println!(
        "| Texts | Tokens | Built-in, median ms | fastembed, median ms | Ratio |\n|---|---|---|---|---|"
    );
    for (texts, tokens, rounds) in CASES {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..rounds {
            for ((engine, folder), times) in engines.iter().zip(&mut times) {
                let mut command = sandbox.command(env::current_exe().unwrap(), &sandbox.home());
                command.arg(engine).arg(folder).args([texts, tokens].map(|it| it.to_string()));
                let started = Instant::now();
                succeed(command.output().unwrap());
                times.push(started.elapsed().as_secs_f64() * 1e3);
            }
        }
        times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
        let [ours, theirs] = times.map(|times| times[rounds / 2]);
        println!("| {texts} | {tokens} | {ours:.1} | {theirs:.1} | {:.2} |", ours / theirs);
    }
}

fn encode(engine: &str, folder: &Path, texts: usize, tokens: usize) {
    let encoder: Box<dyn Encoder> = match engine {
        "built-in" => Box::new(Bert::open(folder).unwrap()),
        _ => Box::new(
            OnnxModel::find(REFERENCE)
                .unwrap()
                .open(folder, OnnxRuntime::load(None).unwrap())
                .unwrap(),
        ),
    };
    let text = "Why does the nightly job fail after the schema change? ".repeat(tokens / 8);
    assert_eq!(encoder.encode(&vec![&*text; texts], Side::Query, tokens).unwrap().len(), texts);
}
