//! Times each hook as a new process, beside `git rev-parse HEAD`: `cargo bench --bench hooks`.
//!
//! The store holds 1,000 facts and a 50 MB transcript that has been read. A second session, of
//! 2 MB, has work to hand off.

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
const HANDOFF_BYTES: u64 = 2_000_000;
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
    let work = |chat: &Chat| {
        chat.prompt(TASK).tool(
            "Bash",
            json!({"command": "cargo test"}),
            &"test passed\n".repeat(1500),
            false,
        );
        chat.reply(&"I changed the handler, and the tests pass now. ".repeat(8));
    };
    let unfinished = Chat::new(&sandbox, &app);
    for (chat, bytes) in [(&chat, TRANSCRIPT_BYTES), (&unfinished, HANDOFF_BYTES)] {
        while chat.transcript.metadata().map_or(0, |file| file.len()) < bytes {
            work(chat);
        }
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
        // A file for each round, since a session is warned once.
        let file = format!("src/orders{round}.rs");
        sandbox.run(&app, &["add", &format!("Amounts in {file} are in cents.")]);
        unfinished.ask(TASK).edit(&file).fail("cargo clippy", "error: 1 warning");
        unfinished
            .reply(&format!("The rounding is right in {round} cases. Refunds come next."))
            .stop();
        for name in ["start, checking a handoff", "session start"] {
            let briefing = timings.hook(name, &hook("SessionStart", &format!("{name} {round}")));
            assert!(briefing.contains("more facts") && briefing.contains("Refunds come next"));
        }
        let mut edit = hook("PreToolUse", &chat.id);
        edit["tool_input"] = json!({"file_path": app.join(&file)});
        assert!(timings.hook("before an edit, warning", &edit).contains("in cents"));
        assert_eq!(timings.hook("before an edit", &edit), "");
        timings.hook("prompt, with no encoder", &hook("UserPromptSubmit", &chat.id));
        work(&chat);
        timings.hook("stop, one new turn", &hook("Stop", &chat.id));
        chat.prompt(&format!("Never deploy worker{round} on a Friday.")).reply("OK.");
        assert!(timings.hook("stop, and a new fact", &hook("Stop", &chat.id)).contains("saved"));
    }
    timings.print();
}
