//! A key is the same in every copy of a record, and differs everywhere else.

use std::collections::HashSet;
use std::fs;

use crosslore_memory::Act;
use crosslore_sources::Transcript;
use serde_json::{Value, json};

use crate::support::*;

/// The acts of `fork` that `original` does not have.
fn added(original: &Transcript, fork: &Transcript) -> Vec<Act> {
    let known: HashSet<_> = read_all(original).into_iter().map(|record| record.key).collect();
    let mut records = read_all(fork);
    let all = records.len();
    records.retain(|record| !known.contains(&record.key));
    assert!(records.len() < all, "nothing was copied");
    acts(records)
}

#[test]
fn a_fork_adds_only_its_own_turn() {
    let turn = [prompt("Try the other approach."), Act::Reply("Done.".into())];
    let codex = |name| transcript("codex", &fixture(name));
    assert_eq!(added(&codex("codex/legacy.jsonl"), &codex("codex/legacy-fork.jsonl")), turn);

    let scratch = Scratch::new();
    let (path, _writer) = scratch.opencode("opencode.db");
    let opencode = sessions(&path);
    assert_eq!(added(&opencode[0], &opencode[1]), turn);

    let claude = |name| transcript("claude", &fixture(name));
    let (original, fork) =
        (claude("claude/resumed.jsonl"), claude("claude/forked-compacted.jsonl"));
    assert_eq!(added(&original, &fork).len(), read_all(&fork).len() - read_all(&original).len());
}

#[test]
fn a_codex_fork_without_turn_ids_adds_only_its_own_turn() {
    let original = transcript("codex", &fixture("codex/early-events.jsonl"));
    let copy = fs::read_to_string(&original.path).unwrap().replace("2025-10-02", "2025-11-03");
    let header = json!({"type": "session_meta", "payload": {"id": "fork"}});
    let own = json!({"type": "event_msg", "payload": {"type": "user_message", "message": "yes"}});
    let scratch = Scratch::new();
    let fork = transcript("codex", &scratch.write("f.jsonl", format!("{header}\n{copy}{own}")));
    assert_eq!(added(&original, &fork), [prompt("yes")]);
}

#[test]
fn no_two_records_of_a_session_share_a_key() {
    for transcript in line_fixtures() {
        let records = read_all(&transcript);
        let keys: HashSet<_> = records.iter().map(|record| &record.key).collect();
        assert_eq!(keys.len(), records.len(), "{}", transcript.path.display());
    }
}

#[test]
fn the_same_words_in_minimal_transcripts_get_different_keys() {
    type Line = fn(&str, usize) -> Value;
    let shapes: [(&str, Line); 5] = [
        ("claude", |_, _| json!({"type": "user", "message": {"content": "yes"}})),
        ("claude", |_, _| json!({"type": "user", "message": {"content": "yes"}, "timestamp": 9})),
        (
            "claude",
            |_, n| json!({"type": "user", "message": {"content": "yes"}, "uuid": n.to_string()}),
        ),
        ("claude", |name, n| {
            let message = json!({"content": "yes"});
            json!({"type": "user", "message": message, "uuid": n.to_string(), "timestamp": 9, "cwd": name})
        }),
        (
            "codex",
            |_, _| json!({"type": "event_msg", "payload": {"type": "user_message", "message": "yes"}}),
        ),
    ];
    let scratch = Scratch::new();
    for (agent, line) in shapes {
        let read = |name| {
            let path = scratch.write(name, format!("{}\n{}\n", line(name, 1), line(name, 2)));
            drain(&transcript(agent, &path), &mut String::new(), 1)
        };
        let keys: HashSet<_> = ["a", "b"].into_iter().flat_map(read).map(|r| r.key).collect();
        assert_eq!(keys.len(), 4, "{}", line("a", 1));
    }
}
