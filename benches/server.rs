//! Loads a real `crosslore serve` with 50 clients on one key: `cargo bench --bench server`.
//!
//! After `--`, `--postgres` uses a cluster of its own, `--model` installs the default encoder, and
//! numbers replace the sizes of the project. Each client sends its next request as soon as it has
//! an answer, and shares the machine with the server. It runs on Linux.

#[path = "../tests/team/rig/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod rig;
#[path = "../tests/support/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod support;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use rig::events::put;
use rig::{Database, Team};
use serde_json::{Value, json};
use support::{Sandbox, files_under};

const CLIENTS: usize = 50;
/// For each row. The writes make the project grow by as many.
const REQUESTS: usize = 2000;
const BATCH: usize = 500;

struct Bench {
    team: Team,
    key: String,
    /// Those of the manual, so that they are as common and as rare as in real text.
    words: Vec<String>,
    draws: AtomicUsize,
}

fn main() {
    let args: Vec<_> = std::env::args().collect();
    let has = |flag: &str| args.iter().any(|arg| arg == flag);
    let sizes: Vec<usize> = args.iter().filter_map(|arg| arg.parse().ok()).collect();
    let database = if has("--postgres") { Database::Postgres } else { Database::Sqlite };
    let host = if has("--model") { Sandbox::new().with_encoder() } else { Sandbox::new() };
    let team = Team::start_with(database, host, &[]);
    let key = team.key("app", "ana", "writer");
    let bench = Bench { team, key, words: words(), draws: 0.into() };

    println!("| Facts | Request | a second | median ms | p95 ms | node's CPU ms | events |");
    println!("|---|---|---|---|---|---|---|");
    for size in if sizes.is_empty() { vec![10_000, 100_000] } else { sizes } {
        while bench.head() < size {
            bench.push(BATCH.min(size - bench.head()));
        }
        let row = |name, request: &(dyn Fn() + Sync)| bench.time(size, name, request, &|| ());
        row("search", &|| bench.search());
        row("list", &|| drop(bench.team.get(&bench.key, "/list?limit=20").ok()));
        row("briefing", &|| drop(bench.team.get(&bench.key, "/briefing").ok()));
        row("push one event", &|| bench.push(1));
        row("add, as it is", &|| bench.add(false));
        row("add, extracted", &|| bench.add(true));
        bench.time(size, "search, each after an add", &|| bench.search(), &|| bench.add(false));
    }
}

impl Bench {
    /// CPU time and events count until the node is idle again, and include those of `before`.
    fn time(&self, size: usize, name: &str, timed: &(dyn Fn() + Sync), before: &(dyn Fn() + Sync)) {
        let (head, cpu, started) = (self.head(), self.cpu_once_idle(), Instant::now());
        let client = || {
            let once = |_| {
                before();
                let started = Instant::now();
                timed();
                started.elapsed().as_secs_f64() * 1e3
            };
            (0..REQUESTS / CLIENTS).map(once).collect::<Vec<_>>()
        };
        let mut times: Vec<_> = scope(|threads| {
            let clients: Vec<_> = (0..CLIENTS).map(|_| threads.spawn(client)).collect();
            clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
        });
        let rate = REQUESTS as f64 / started.elapsed().as_secs_f64();
        times.sort_by(f64::total_cmp);
        let [median, p95] = [50, 95].map(|percent| times[REQUESTS * percent / 100]);
        let (cpu, events) = ((self.cpu_once_idle() - cpu) / REQUESTS as f64, self.head() - head);
        println!("| {size} | {name} | {rate:.0} | {median:.1} | {p95:.1} | {cpu:.2} | {events} |");
    }

    /// In milliseconds. Upkeep begins within a second.
    fn cpu_once_idle(&self) -> f64 {
        let cpu = || {
            let stat = fs::read_to_string(format!("/proc/{}/stat", self.team.node.process.id()));
            let ticks = stat.as_ref().unwrap().split(' ').skip(13).take(2);
            ticks.map(|ticks| ticks.parse::<f64>().unwrap() * 10.0).sum::<f64>()
        };
        loop {
            let before = cpu();
            sleep(Duration::from_millis(1200));
            if cpu() - before <= 10.0 {
                return cpu();
            }
        }
    }

    fn head(&self) -> usize {
        self.team.get(&self.key, "/v1/events").ok()["head"]["seq"].as_u64().unwrap() as usize
    }

    fn push(&self, count: usize) {
        let event = |_| put(&format!("{:016x}", self.random())[..10], &(self.text(12) + "."));
        let events: Vec<_> = (0..count).map(event).collect();
        let receipts = self.post("/v1/events", json!({"events": events}));
        assert!(receipts["results"].as_array().unwrap().iter().all(|it| it["status"] == "stored"));
    }

    fn add(&self, infer: bool) {
        let text = format!("Always check the {} before the {}.", self.text(4), self.text(4));
        self.post("/add", json!({"messages": [{"role": "user", "content": text}], "infer": infer}));
    }

    fn search(&self) {
        self.post("/search", json!({"query": self.text(5)}));
    }

    fn post(&self, path: &str, body: Value) -> Value {
        self.team.post(&self.key, path, &body).ok()
    }

    fn text(&self, count: usize) -> String {
        let word = |_| self.words[self.random() as usize % self.words.len()].as_str();
        (0..count).map(word).collect::<Vec<_>>().join(" ")
    }

    fn random(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.draws.fetch_add(1, Ordering::Relaxed).hash(&mut hasher);
        hasher.finish()
    }
}

fn words() -> Vec<String> {
    let docs = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("docs"));
    let manual: String = docs.iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    // Beside random words, these would be taken for the labels of secrets.
    let labels = ["pass", "secret", "token", "key", "pw", "auth", "bearer", "cookie", "cred"];
    let words = manual.split(|c: char| !c.is_ascii_alphabetic()).map(str::to_lowercase);
    words.filter(|word| word.len() > 1 && !labels.iter().any(|it| word.contains(it))).collect()
}
