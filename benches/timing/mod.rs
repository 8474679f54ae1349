//! Times new processes beside `git rev-parse HEAD`. They take turns, so that a busy machine slows
//! them alike.

use std::fs::{self, File};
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
    table: Table,
}

/// Milliseconds, by the name of what took them. The floor comes first.
pub struct Table(Vec<(&'static str, Vec<f64>)>);

impl<'a> Timings<'a> {
    pub fn new(sandbox: &'a Sandbox, folder: &'a Path) -> Self {
        Self { sandbox, folder, git: which::which("git").unwrap(), table: Table(Vec::new()) }
    }

    /// Call it first in each round.
    pub fn floor(&mut self) {
        let mut git = self.sandbox.command(&self.git, self.folder);
        self.spawn("git rev-parse HEAD", git.args(["rev-parse", "HEAD"]));
    }

    /// Returns what it printed.
    pub fn run(&mut self, name: &'static str, args: &[&str]) -> String {
        self.spawn(name, self.sandbox.command(self.sandbox.binary(), self.folder).args(args))
    }

    pub fn hook(&mut self, name: &'static str, payload: &Value) -> String {
        let mut command = self.sandbox.command(self.sandbox.binary(), self.folder);
        self.feed(name, command.args(["hook", "claude"]), payload)
    }

    pub fn feed(&mut self, name: &'static str, command: &mut Command, payload: &Value) -> String {
        let payload = File::open(self.sandbox.write("payload", payload.to_string())).unwrap();
        self.spawn(name, command.stdin(payload))
    }

    fn spawn(&mut self, name: &'static str, command: &mut Command) -> String {
        succeed(self.time(name, || command.output().unwrap()))
    }

    pub fn time<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let outcome = work();
        let milliseconds = started.elapsed().as_secs_f64() * 1e3;
        match self.table.0.iter_mut().find(|row| row.0 == name) {
            Some(row) => row.1.push(milliseconds),
            None => self.table.0.push((name, vec![milliseconds])),
        }
        outcome
    }

    /// Prints the table too.
    pub fn finish(mut self) -> Table {
        assert_eq!(self.sandbox.json(self.folder, &["status"])["last_error"], Value::Null);
        self.table.0.iter_mut().for_each(|row| row.1.sort_by(f64::total_cmp));
        println!("| {:<34} | median ms | p95 ms | x floor |\n|---|---|---|---|", "Command");
        (0..self.table.0.len()).for_each(|row| println!("{}", self.table.line(row)));
        self.table
    }
}

impl Table {
    pub fn print_beside(&self, smaller: &Self) {
        println!(
            "| {:<34} | median ms | p95 ms | x floor | growth |\n|---|---|---|---|---|",
            "Command"
        );
        for row in 0..self.0.len() {
            println!("{} {:>6.2} |", self.line(row), self.ratio(row) / smaller.ratio(row));
        }
    }

    fn line(&self, row: usize) -> String {
        let (name, median, p95) =
            (self.0[row].0, self.percentile(row, 50), self.percentile(row, 95));
        format!("| {name:<34} | {median:>9.2} | {p95:>6.2} | {:>7.1} |", self.ratio(row))
    }

    fn ratio(&self, row: usize) -> f64 {
        self.percentile(row, 50) / self.percentile(0, 50)
    }

    fn percentile(&self, row: usize, percent: usize) -> f64 {
        let times = &self.0[row].1;
        times[times.len() * percent / 100]
    }
}

/// Also gives the most memory, in MB, that the last crosslore process of `work` had resident.
pub fn with_peak_memory<T>(sandbox: &Sandbox, work: impl FnOnce() -> T) -> (T, f64) {
    let report = sandbox.home().join("peak");
    let outcome = sandbox.under(&["time", "-f", "%M", "-o", report.to_str().unwrap()], work);
    let kibibytes: f64 = fs::read_to_string(report).unwrap().trim().parse().unwrap();
    (outcome, kibibytes * 1024.0 / 1e6)
}
