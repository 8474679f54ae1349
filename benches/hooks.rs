//! Times each hook as a new process, beside `git rev-parse HEAD`: `cargo bench --bench hooks`.
//!
//! The store holds 1,000 facts and a 50 MB transcript that has been read. The commands take turns,
//! so that a busy machine slows them alike.

#[path = "../tests/support/mod.rs"]
#[expect(unused, reason = "the tests use the rest")]
mod support;

use std::fs::File;
use std::process::Command;
use std::time::Instant;

use serde_json::{Value, json};
use support::{Chat, in_repository, succeed};

const FACTS: usize = 1000;
const TRANSCRIPT_BYTES: u64 = 50_000_000;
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
        work("Please fix the failing test in the orders module.");
    }
    sandbox.run(&app, &["import"]);

    let hook = |event: &str, session: &str| {
        let transcript = if session == chat.id {
            chat.transcript.clone()
        } else {
            chat.transcript.with_file_name(session)
        };
        let payload = json!({"hook_event_name": event, "session_id": session, "transcript_path": transcript, "cwd": app});
        let mut command = sandbox.command(sandbox.binary(), &app);
        command
            .args(["hook", "claude"])
            .stdin(File::open(sandbox.write("payload", payload.to_string())).unwrap());
        command
    };
    // By its full path like the hook, so that no search of PATH flatters the ratios.
    let git = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .map(|folder| folder.join("git"))
        .find(|git| git.is_file());
    let mut rows = [
        "git rev-parse HEAD",
        "session start",
        "prompt",
        "before an edit",
        "stop, one new turn",
        "stop, and a new fact",
    ]
    .map(|name| (name, Vec::new()));
    for round in 0..ROUNDS {
        let mut row = rows.iter_mut();
        let mut time = |mut command: Command| {
            let started = Instant::now();
            let output = command.output().unwrap();
            row.next().unwrap().1.push(started.elapsed().as_secs_f64() * 1e3);
            succeed(output)
        };
        let mut floor = sandbox.command(git.as_ref().unwrap(), &app);
        floor.args(["rev-parse", "HEAD"]);
        time(floor);
        assert!(time(hook("SessionStart", &format!("new-{round}"))).contains("more facts"));
        time(hook("UserPromptSubmit", &chat.id));
        time(hook("PreToolUse", &chat.id));
        work("Please fix the failing test in the orders module.");
        time(hook("Stop", &chat.id));
        chat.prompt(&format!("Never deploy worker{round} on a Friday.")).reply("OK.");
        let notice = time(hook("Stop", &chat.id));
        assert!(notice.contains("saved"));
    }
    assert_eq!(sandbox.json(&app, &["status"])["last_error"], Value::Null);

    rows.iter_mut().for_each(|row| row.1.sort_by(f64::total_cmp));
    let floor = rows[0].1[ROUNDS / 2];
    println!("| {:<20} | median ms | p95 ms | x floor |\n|---|---|---|---|", "Command");
    for (name, times) in &rows {
        let (median, p95) = (times[ROUNDS / 2], times[ROUNDS * 95 / 100]);
        println!("| {name:<20} | {median:>9.2} | {p95:>6.2} | {:>7.1} |", median / floor);
    }
}
