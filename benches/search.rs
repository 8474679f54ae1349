//! Times search, the timeline and the prompt hook with the default encoder: `cargo bench --bench search`.
//!
//! The store holds 10,000 facts and 200,000 turns, made of the words of this manual. Facts and
//! queries are embedded for real. The turns get random vectors, which cost the same to search and
//! not an hour to make.

#[path = "../tests/support/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod support;
mod timing;

use std::fs;
use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;
use crosslore_encoder::{Encoder, Side};
use crosslore_memory::{Corpus, Pace, Store};
use serde_json::json;
use support::{Chat, Sandbox, files_under, succeed};
use timing::Timings;

const FACTS: usize = 10_000;
const SESSIONS: usize = 2000;
/// Each is a prompt, two commands, an edit and a reply.
const EXCHANGES: usize = 25;
const FILES: u32 = 500;
const ROUNDS: usize = 100;
const DIMENSIONS: usize = 384;

fn main() -> Result<()> {
    let sandbox = Sandbox::new().with_encoder();
    let app = sandbox.repository("app");
    let docs = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("docs"));
    let manual: String = docs.iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    // Beside random words, these would be taken for the labels of secrets.
    let is_label = |word: &str| {
        ["pass", "secret", "token", "key", "pw", "auth", "bearer", "cookie", "cred"]
            .iter()
            .any(|label| word.to_lowercase().contains(label))
    };
    let words: Vec<_> = manual
        .split(|c: char| !c.is_ascii_alphabetic())
        .filter(|word| word.len() > 1 && !is_label(word))
        .collect();
    let random = Random(Mutex::new(1));
    let text = |count: usize| {
        (0..count)
            .map(|_| words[random.next() as usize % words.len()])
            .collect::<Vec<_>>()
            .join(" ")
    };

    succeed(sandbox.feed(
        &app,
        &["add", "-"],
        (0..FACTS).map(|_| text(12) + ".\n").collect::<String>(),
    ));
    let mut error = String::new();
    for _ in 0..SESSIONS {
        let chat = Chat::new(&sandbox, &app);
        for exchange in 0..EXCHANGES {
            error = format!("error: could not open {}", text(5));
            chat.prompt(&(text(20) + "?"));
            chat.tool(
                "Bash",
                json!({"command": format!("make {}", text(2))}),
                &format!("Exit code 1\n{error}"),
                exchange % 4 == 0,
            );
            chat.tool("Bash", json!({"command": format!("cargo test {}", text(2))}), "ok", false);
            let file = app.join(format!("src/{}.rs", random.next() % FILES));
            chat.tool("Edit", json!({"file_path": file}), "ok", false);
            chat.reply(&text(80));
        }
    }
    assert_eq!(sandbox.json(&app, &["import"])["turns"], SESSIONS * EXCHANGES * 4);
    sandbox.run(&app, &["reindex", "--in", "facts"]);
    embed_turns_at_random(&sandbox.data())?;
    assert!(sandbox.crosslore(&app, &["search", "hook"]).stderr.is_empty());

    let mut timings = Timings::new(&sandbox, &app);
    for round in 0..ROUNDS {
        timings.floor();
        let mut prompt = |name, prompt: String| {
            let session = format!("{name} {round}");
            timings.hook(name, &json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": app, "prompt": prompt}))
        };
        prompt("prompt, 12 words", text(12));
        prompt("prompt, 300 words", text(300));
        assert!(prompt("prompt with a known error", format!("Why?\n{error}")).contains("Run next"));
        for (name, count) in
            [("search, 2 words", 2), ("search, 10 words", 10), ("search, 1,000 words", 1000)]
        {
            timings.run(name, &["search", "--everywhere", &text(count)]);
        }
        timings.run("search, punctuation", &["search", "--everywhere", "=>"]);
        timings.run("timeline", &["timeline"]);
        timings.run("timeline of a file", &["timeline", "--file", "src/1.rs"]);
    }
    timings.print();
    Ok(())
}

fn embed_turns_at_random(data: &Path) -> Result<()> {
    let index = rusqlite::Connection::open(data.join("index-v2.db"))?;
    let id = index.query_row("SELECT name FROM encoders", (), |row| row.get(0))?;
    let mut store = Store::open(data, Pace::Command, jiff::Timestamp::now)?;
    store.set_encoder(Box::new(StandIn { id, random: Random(Mutex::new(2)) }));
    while store.embed(Corpus::Turns, 5000)? > 0 {}
    Ok(())
}

struct StandIn {
    id: String,
    random: Random,
}

impl Encoder for StandIn {
    fn id(&self) -> &str {
        &self.id
    }

    fn encode(&self, texts: &[&str], _: Side, _: usize) -> Result<Vec<Vec<f32>>> {
        let number = |_| (self.random.next() % 2001) as f32 / 1e4 - 0.1;
        Ok(texts.iter().map(|_| (0..DIMENSIONS).map(number).collect()).collect())
    }
}

/// A linear congruential generator, so that every run builds the same store.
struct Random(Mutex<u64>);

impl Random {
    fn next(&self) -> u32 {
        let mut state = self.0.lock().unwrap();
        *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (*state >> 32) as u32
    }
}
