//! Imports a seeded ChatGPT export of 50 MB and one of ten times that: `cargo bench --bench import`.
//!
//! `IMPORT_MB` sets the smaller size. Peak memory is read from `/proc`, so it needs Linux.

#[path = "../tests/support/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod support;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::Value;
use support::{Sandbox, export, files_under, start, succeed};

const SEED: u64 = 6;
const MAX_PEAK_MB: f64 = 200.0;

struct Run {
    seconds: f64,
    peak_mb: f64,
    new: Value,
}

fn main() {
    let small: usize = env::var("IMPORT_MB").map_or(50, |size| size.parse().unwrap());
    println!("| Export | Chats | Turns | Candidates | Time | MB/s | Peak memory | Store | Again |");
    println!("|---|---|---|---|---|---|---|---|---|");
    let [once, tenfold] = [small, 10 * small].map(|size| {
        let sandbox = Sandbox::new();
        let file = sandbox.home().join("conversations.json");
        let chats = write(&file, SEED, size * 1_000_000);
        let (first, again) = (import(&sandbox, &file), import(&sandbox, &file));
        assert!(first.new["sessions"] == chats && first.new["skipped"] == 0, "{}", first.new);
        assert_eq!(again.new["turns"], 0);
        let files = files_under(&sandbox.data());
        let store: u64 = files.iter().map(|file| file.metadata().unwrap().len()).sum();
        println!(
            "| {size} MB | {chats} | {} | {} | {:.1} s | {:.1} | {:.0} MB | {} MB | {:.1} s |",
            first.new["turns"],
            first.new["facts"],
            first.seconds,
            size as f64 / first.seconds,
            first.peak_mb,
            store / 1_000_000,
            again.seconds,
        );
        first
    });
    println!(
        "\nTen times the size takes {:.1} times as long, and {:.1} times the memory.",
        tenfold.seconds / once.seconds,
        tenfold.peak_mb / once.peak_mb
    );
    assert!(tenfold.peak_mb < MAX_PEAK_MB);
}

/// Writes conversations until there are `bytes`, and returns their number.
fn write(file: &Path, seed: u64, bytes: usize) -> usize {
    let (mut file, mut written) = (BufWriter::new(File::create(file).unwrap()), 0);
    for (count, conversation) in export::conversations(seed).enumerate() {
        if written >= bytes {
            file.write_all(b"]").and_then(|()| file.flush()).unwrap();
            return count;
        }
        let item = format!("{}{conversation}", if count == 0 { '[' } else { ',' });
        file.write_all(item.as_bytes()).unwrap();
        written += item.len();
    }
    unreachable!()
}

fn import(sandbox: &Sandbox, file: &Path) -> Run {
    let mut command = sandbox.command(sandbox.binary(), &sandbox.home());
    let started = Instant::now();
    let mut child = start(command.args(["import", "--json"]).arg(file), "");
    let mut peak_kib = None;
    while child.try_wait().unwrap().is_none() {
        peak_kib = peak_kib.max(high_water_mark(child.id()));
        thread::sleep(Duration::from_millis(5));
    }
    Run {
        seconds: started.elapsed().as_secs_f64(),
        peak_mb: peak_kib.expect("/proc gave no figure") as f64 * 1024.0 / 1e6,
        new: serde_json::from_str(&succeed(child.wait_with_output().unwrap())).unwrap(),
    }
}

fn high_water_mark(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
