//! Every reader of a transcript in a text file.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use crosslore_sources::{Transcript, discover};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FOLDER.path().join("session.jsonl");
    fs::write(&path, bytes).unwrap();
    let _ = discover(&path);
    for agent in ["claude", "codex", "copilot", "cursor", "gemini"] {
        let transcript =
            Transcript { agent: agent.into(), session: "session".into(), path: path.clone() };
        let _ = transcript.compactions("");
        // In small steps, each of which must get further.
        let read = |from: &str| transcript.read(from, 600).map(|it| (it.cursor, it.finished));
        let hear = |from: &str| transcript.exhibits(from, 600).map(|it| (it.cursor, it.finished));
        for step in [&read as &dyn Fn(&str) -> _, &hear] {
            let mut cursor = String::new();
            while let Ok((next, false)) = step(&cursor) {
                assert_ne!(next, cursor, "{agent}");
                cursor = next;
            }
        }
    }
});
