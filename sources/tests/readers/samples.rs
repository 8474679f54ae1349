//! What is found in each fixture, and what is read from it. The snapshots also pin the keys.

use std::path::Path;

use crosslore_sources::{Found, discover};

use crate::support::{Scratch, fixture, line_fixtures, read_all, render, transcript};

fn report(path: &Path) -> String {
    let describe = |Found { transcript, folder, origin, started_at, forked_from, .. }| {
        let name = transcript.path.file_name().unwrap().display();
        format!(
            "# {name}: {}\nin {folder:?} of {origin:?} at {started_at:?} from {forked_from:?}\n{}\n",
            transcript.session,
            render(&read_all(&transcript))
        )
    };
    discover(path).unwrap().found.into_iter().map(describe).collect()
}

#[test]
fn claude_sessions_read_as_recorded() {
    insta::assert_snapshot!(report(&fixture("claude")));
}

#[test]
fn codex_sessions_read_as_recorded() {
    insta::assert_snapshot!(report(&fixture("codex")));
}

#[test]
fn gemini_sessions_read_as_recorded() {
    insta::assert_snapshot!(report(&fixture("gemini")));
}

#[test]
fn copilot_sessions_read_as_recorded() {
    insta::assert_snapshot!(report(&fixture("copilot")));
}

#[test]
fn opencode_sessions_read_as_recorded() {
    let scratch = Scratch::new();
    let (path, _writer) = scratch.opencode("opencode.db");
    insta::assert_snapshot!(report(&path));
}

#[test]
fn injected_text_is_never_read() {
    for transcript in line_fixtures() {
        let text = render(&read_all(&transcript));
        for mark in ["NOT_TYPED", "_MARK", "MARK_", "SKIP", "memory-briefing", "[removed]"] {
            assert!(!text.contains(mark), "{mark} in {}", transcript.path.display());
        }
    }
}

#[test]
fn subagents_give_nothing_even_when_a_hook_names_their_file() {
    for (agent, name) in [
        ("claude", "claude/subagent.jsonl"),
        ("codex", "codex/subagent-child.jsonl"),
        ("codex", "codex/subagent-child-v1.jsonl"),
        ("gemini", "gemini/subagent.jsonl"),
    ] {
        assert_eq!(discover(&fixture(name)).unwrap().found, []);
        assert_eq!(read_all(&transcript(agent, &fixture(name))), []);
    }
}
