//! Times new processes beside `git rev-parse HEAD`. They take turns, so that a busy machine slows
//! them alike.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

use crate::support::{Sandbox, succeed};

pub struct Timings<'a> {
    sandbox: &'a Sandbox,
    folder: &'a Path,
    /// By its full path like the hook, so that no search of PATH flatters the ratios.
    git: PathBuf,
    rows: Vec<(&'static str, Vec<f64>)>,
}

impl<'a> Timings<'a> {
    pub fn new(sandbox: &'a Sandbox, folder: &'a Path) -> Self {
        Self { sandbox, folder, git: which::which("git").unwrap(), rows: Vec::new() }
    }

    /// Call it first in each round.
    pub fn floor(&mut self) {
        self.spawn(
            "git rev-parse HEAD",
            self.sandbox.command(&self.git, self.folder).args(["rev-parse", "HEAD"]),
        );
    }

    /// Returns what it printed.
    pub fn run(&mut self, name: &'static str, args: &[&str]) -> String {
        self.spawn(name, self.sandbox.command(self.sandbox.binary(), self.folder).args(args))
    }

    pub fn hook(&mut self, name: &'static str, payload: &Value) -> String {
        let payload = File::open(self.sandbox.write("payload", payload.to_string())).unwrap();
        self.spawn(
            name,
            self.sandbox
                .command(self.sandbox.binary(), self.folder)
                .args(["hook", "claude"])
                .stdin(payload),
        )
    }

    fn spawn(&mut self, name: &'static str, command: &mut Command) -> String {
        succeed(self.time(name, || command.output().unwrap()))
    }

    pub fn time<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let outcome = work();
        let milliseconds = started.elapsed().as_secs_f64() * 1e3;
        match self.rows.iter_mut().find(|row| row.0 == name) {
            Some(row) => row.1.push(milliseconds),
            None => self.rows.push((name, vec![milliseconds])),
        }
        outcome
    }

    pub fn print(mut self) {
        assert_eq!(self.sandbox.json(self.folder, &["status"])["last_error"], Value::Null);
        self.rows.iter_mut().for_each(|row| row.1.sort_by(f64::total_cmp));
        let percentile = |times: &[f64], percent: usize| times[times.len() * percent / 100];
        let floor = percentile(&self.rows[0].1, 50);
        println!("| {:<28} | median ms | p95 ms | x floor |\n|---|---|---|---|", "Command");
        for (name, times) in &self.rows {
            let (median, p95) = (percentile(times, 50), percentile(times, 95));
            println!("| {name:<28} | {median:>9.2} | {p95:>6.2} | {:>7.1} |", median / floor);
        }
    }
}
