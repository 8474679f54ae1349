//! Finding sessions among other files.

use std::fs;

use crosslore_sources::discover;
use serde_json::json;

use crate::support::*;

const FOREIGN: [(&str, &[u8]); 5] = [
    ("empty.jsonl", b""),
    ("history.jsonl", b"{\"session_id\":\"1\",\"ts\":1,\"text\":\"hi\"}\n"),
    ("log.jsonl", b"{\"id\":\"1\",\"timestamp\":\"2026-01-01T00:00:00Z\"}\n{\"type\":\"user\"}\n"),
    ("notes.md", b"# Notes\n"),
    ("photo.png", b"\x89PNG\0\0{"),
];

#[test]
fn a_foreign_file_that_is_named_says_what_is_accepted() {
    let scratch = Scratch::new();
    for (name, content) in FOREIGN {
        let error = discover(&scratch.write(name, content)).unwrap_err().to_string();
        for word in [name, "Claude Code", "Codex", "opencode.db"] {
            assert!(error.contains(word), "{error}");
        }
    }
}

#[test]
fn a_walk_passes_over_foreign_files_and_goes_on_after_unreadable_ones() {
    let scratch = Scratch::new();
    for (name, content) in FOREIGN {
        scratch.write(name, content);
    }
    let damaged = [
        scratch.write("a.db", b"SQLite format 3\0 and then nothing of the kind"),
        scratch.write("a.zst", b"\x28\xb5\x2f\xfd\xff"),
    ];
    let other = rusqlite::Connection::open(scratch.path().join("other.db")).unwrap();
    other.execute_batch("CREATE TABLE session (id)").unwrap();
    scratch.write("x/deep/one", claude_prompt("hi"));
    scratch.write("x/two", pack(&fs::read(fixture("codex/bare.jsonl")).unwrap()));
    #[cfg(unix)]
    std::os::unix::fs::symlink(scratch.path(), scratch.path().join("x/loop")).unwrap();

    let discovery = discover(scratch.path()).unwrap();
    let agents: Vec<_> = discovery.found.iter().map(|found| &found.transcript.agent).collect();
    let unreadable: Vec<_> = discovery.unreadable.into_iter().map(|(path, _)| path).collect();
    assert_eq!(agents, ["claude", "codex"]);
    assert_eq!(unreadable, damaged);
}

#[test]
fn the_agent_that_writes_codexs_memories_gives_nothing() {
    let scratch = Scratch::new();
    let typed = json!({"type": "event_msg", "payload": {"type": "user_message", "message": "hi"}});
    for header in [
        json!({"id": "1", "cwd": "/home/dev/.codex/memories"}),
        json!({"id": "1", "source": {"internal": "memory_consolidation"}}),
    ] {
        let header = json!({"type": "session_meta", "payload": header});
        let path = scratch.write("r.jsonl", format!("{header}\n{typed}\n"));
        assert_eq!(sessions(&path), []);
        assert_eq!(read_all(&transcript("codex", &path)), []);
    }
}

#[test]
fn a_claude_session_resumed_into_a_new_file_takes_the_files_id() {
    let id = "11111111-2222-4333-8444-555555555555";
    let scratch = Scratch::new();
    let old = fixture("claude/version-2.0.jsonl");
    let path = scratch.write(&format!("{id}.jsonl"), fs::read(&old).unwrap());
    let found = discover(&path).unwrap().found.remove(0);
    assert_eq!(found.transcript.session, id);
    assert_eq!(found.forked_from, Some(sessions(&old).remove(0).session));
}

#[test]
fn an_unknown_agent_is_an_error_that_lists_the_known_ones() {
    let error = transcript("eliza", &fixture("")).read("", 1).unwrap_err().to_string();
    assert!(error.contains("eliza") && error.contains("claude, codex, opencode"), "{error}");
}
