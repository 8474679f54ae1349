use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::time::Duration;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::assert_holds;
use crate::support::{Chat, in_repository, succeed};

const EVENTS: [&str; 6] =
    ["SessionStart", "UserPromptSubmit", "PreToolUse", "SubagentStart", "Stop", "SessionEnd"];

#[test]
fn nonsense_on_stdin_or_in_the_arguments_is_harmless() {
    let (sandbox, app) = in_repository();
    let deep = format!(r#"{{"hook_event_name":"Stop","x":{}}}"#, "[".repeat(100_000));
    let inputs: [&[u8]; 8] = [
        b"",
        b"\xff\xfe\0junk",
        b"[1]",
        b"null",
        br#"{"hook_event_name":7}"#,
        br#"{"hook_event_name":"Stop","session_id":{},"cwd":[],"transcript_path":3}"#,
        br#"{"hook_event_name":"Stop","session_id":"../x","cwd":"/no\u0000where","transcript_path":"/no/such/file"}"#,
        deep.as_bytes(),
    ];
    for input in inputs {
        for agent in ["claude", "codex", "opencode"] {
            assert_eq!(succeed(sandbox.feed(&app, &["hook", agent], input)), "");
        }
    }
    for args in [
        &["hook"][..],
        &["hook", "nobody"],
        &["--home", "x", "hook", "claude", "--from-a-later-release"],
    ] {
        assert_eq!(succeed(sandbox.feed(&app, args, "{}")), "");
    }
}

#[test]
fn a_hook_whose_input_never_ends_leaves_by_itself() {
    let (sandbox, app) = in_repository();
    let mut hook = sandbox
        .command(sandbox.binary(), &app)
        .args(["hook", "claude"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let _held_open = hook.stdin.take();
    assert!(hook.wait().unwrap().success());
    assert_holds!(sandbox.run(&app, &["status"]), "ran out of time");
}

#[test]
fn a_line_that_is_being_printed_at_the_deadline_arrives_whole() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "We use pnpm."]);
    let payload = Chat::new(&sandbox, &app).payload("SessionStart", json!({}));
    let input = File::open(sandbox.write("input.json", payload.to_string())).unwrap();
    // A full socket holds the hook in its printing, as a busy machine may.
    let (agent, mut output) = UnixStream::pair().unwrap();
    output.set_nonblocking(true).unwrap();
    while output.write(&[b' '; 4096]).is_ok() {}
    output.set_nonblocking(false).unwrap();

    let mut command = sandbox.command(sandbox.binary(), &app);
    command.args(["hook", "claude"]).stdin(input).stdout(OwnedFd::from(output));
    let mut hook = command.spawn().unwrap();
    drop(command);
    std::thread::sleep(Duration::from_secs(2));
    let printed: Value = serde_json::from_str(&io::read_to_string(agent).unwrap()).unwrap();
    assert_holds!(printed["hookSpecificOutput"]["additionalContext"], "We use pnpm.");
    assert!(hook.wait().unwrap().success());
}

#[test]
fn turns_that_meet_a_locked_store_arrive_later_once() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "We use pnpm."]);
    let lock = Connection::open(sandbox.data().join("memory.db")).unwrap();
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();

    let chat = Chat::new(&sandbox, &app);
    assert_holds!(chat.start("startup"), "We use pnpm.");
    assert_eq!(chat.tell("Never push straight to main."), json!(null));
    chat.hook("SessionEnd", json!({}));
    assert_holds!(chat.stop()["systemMessage"], "capture has failed 3 times in a row");
    assert_holds!(sandbox.run(&app, &["status"]), "is locked", "3 captures in a row");
    drop(lock);

    let next = Chat::new(&sandbox, &app).hook("SessionStart", json!({}));
    assert_holds!(next["hookSpecificOutput"], "Never push straight to main");
    chat.stop();
    let status = sandbox.json(&app, &["status"]);
    assert_eq!(
        json!([status["project"]["facts"], status["project"]["turns"], status["failed_captures"]]),
        json!([2, 2, 0])
    );
}

#[test]
fn a_read_only_store_still_briefs_and_catches_up_afterwards() {
    let (mut sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "We use pnpm."]);
    sandbox.obey_file_modes();
    let chmod = |mode| {
        succeed(
            sandbox.command("chmod", &app).args(["-R", mode]).arg(sandbox.data()).output().unwrap(),
        )
    };
    chmod("u-w");
    let chat = Chat::new(&sandbox, &app);
    assert_holds!(chat.start("startup"), "We use pnpm.");
    chat.prompt("Never push straight to main.").reply("OK.");
    EVENTS.iter().for_each(|event| drop(chat.hook(event, json!({}))));
    assert_holds!(sandbox.refuse(&app, &["add", "We use bun."]), "permissions");
    assert_holds!(sandbox.refuse(&app, &["doctor"]), "cannot be written");

    chmod("u+w");
    assert_holds!(Chat::new(&sandbox, &app).start("startup"), "Never push straight to main");
    assert_eq!(sandbox.facts(&app).len(), 2);
}

#[test]
fn a_damaged_store_is_kept_and_named_and_hooks_stay_harmless() {
    for damage in [0..100, 4096..40960] {
        let (sandbox, app) = in_repository();
        sandbox.run(&app, &["add", "We use pnpm."]);
        let file = sandbox.data().join("memory.db");
        let whole = fs::read(&file).unwrap();
        let mut damaged = whole.clone();
        damaged[damage].fill(0xab);
        fs::write(&file, &damaged).unwrap();

        let chat = Chat::new(&sandbox, &app);
        chat.prompt("Never push straight to main.").reply("OK.");
        EVENTS.iter().for_each(|event| drop(chat.hook(event, json!({}))));
        assert_holds!(sandbox.refuse(&app, &["doctor"]), "damaged", "backup --restore");
        assert_holds!(sandbox.refuse(&app, &["verify"]), "damaged");
        assert_eq!(fs::read(&file).unwrap(), damaged);

        fs::write(&file, whole).unwrap();
        assert_holds!(
            Chat::new(&sandbox, &app).start("startup"),
            "We use pnpm.",
            "Never push straight to main"
        );
    }
}

#[test]
fn a_damaged_or_missing_index_is_rebuilt_unasked() {
    let (sandbox, app) = in_repository();
    Chat::new(&sandbox, &app).tell("Never push straight to main.");
    let state =
        || (Chat::new(&sandbox, &app).start("startup"), sandbox.json(&app, &["search", "push"]));
    sandbox.run(&app, &["import"]);
    let before = state();
    let index = sandbox.data().join("index-v3.db");
    for from in [0, 4096, 12288] {
        let mut bytes = fs::read(&index).unwrap();
        bytes[from..].fill(0xab);
        fs::write(&index, bytes).unwrap();
        assert_eq!(state(), before, "damaged from {from}");
    }
    fs::remove_file(index).unwrap();
    assert_eq!(state(), before);
}
