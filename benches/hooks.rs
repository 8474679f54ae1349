//! Times each hook as a new process, beside `git rev-parse HEAD`: `cargo bench --bench hooks`.
//!
//! The store holds 1,000 facts and a 50 MB transcript that has been read.

#[path = "../tests/support/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod support;
#[expect(unused, reason = "the search benchmark uses the rest")]
mod timing;

use serde_json::json;
use support::{Chat, in_repository, succeed};
use timing::Timings;

const FACTS: usize = 1000;
const TRANSCRIPT_BYTES: u64 = 50_000_000;
const TASK: &str = "Please fix the failing test in the orders module.";
const ROUNDS: usize = 300;

fn main() {
    let (sandbox, app) = in_repository();
    sandbox.git(&app, &["remote", "add", "origin", "git@example.test:team/app.git"]);
    sandbox.write(
        app.join("CLAUDE.md"),
        "- Keep functions short, and name each for what it returns.\n".repeat(80),
    );
    let facts = (0..FACTS).map(|number| {
        format!("Service {number} keeps its queue in its own schema, next to its tables.\n")
    });
    succeed(sandbox.feed(&app, &["add", "-"], facts.collect::<String>()));
    let chat = Chat::new(&sandbox, &app);
    let work = |prompt: &str| {
        chat.prompt(prompt).tool(
            "Bash",
            json!({"command": "cargo test"}),
            &"test passed\n".repeat(1500),
            false,
        );
        chat.reply(&"I changed the handler, and the tests pass now. ".repeat(8));
    };
    while chat.transcript.metadata().map_or(0, |file| file.len()) < TRANSCRIPT_BYTES {
        work(TASK);
    }
    sandbox.run(&app, &["import"]);

    let hook = |event: &str, session: &str| {
        let transcript = if session == chat.id {
            chat.transcript.clone()
        } else {
            chat.transcript.with_file_name(session)
        };
        json!({
            "hook_event_name": event, "session_id": session, "transcript_path": transcript, "cwd": app,
            "prompt": TASK,
        })
    };
    let mut timings = Timings::new(&sandbox, &app);
    for round in 0..ROUNDS {
        timings.floor();
        let briefing =
            timings.hook("session start", &hook("SessionStart", &format!("new-{round}")));
        assert!(briefing.contains("more facts"));
        timings.hook("prompt, with no encoder", &hook("UserPromptSubmit", &chat.id));
        timings.hook("before an edit", &hook("PreToolUse", &chat.id));
        work(TASK);
        timings.hook("stop, one new turn", &hook("Stop", &chat.id));
        chat.prompt(&format!("Never deploy worker{round} on a Friday.")).reply("OK.");
        assert!(timings.hook("stop, and a new fact", &hook("Stop", &chat.id)).contains("saved"));
    }
    timings.print();
}
