//! The wiring itself, with a script standing where the binary was installed.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::rig::{Agent, Step, in_each_agent};
use crate::support::Sandbox;
use crate::{assert_holds, assert_lacks};

/// Logs each payload, and answers with a mark that names its event.
const RECORDER: &str = r#"
[ "$3" = hook ] || exit 0
payload=$(cat)
printf '%s\n' "$payload" >>"$HOME/payloads.jsonl"
event=$(printf %s "$payload" | sed 's/.*"hook_event_name":"\([A-Za-z]*\)".*/\1/')
case "$4 $event" in
  opencode*) printf '{"context":"mark of %s","notice":"a notice"}' "$event" ;;
  *Stop | *SessionEnd) ;;
  *) printf '{"hookSpecificOutput":{"hookEventName":"%s","additionalContext":"mark of %s"}}' "$event" "$event" ;;
esac
"#;

fn replace_binary(sandbox: &Sandbox, script: &str) {
    fs::remove_file(sandbox.binary()).unwrap();
    fs::write(sandbox.binary(), format!("#!/bin/sh\n{script}")).unwrap();
    fs::set_permissions(sandbox.binary(), PermissionsExt::from_mode(0o755)).unwrap();
}

fn payloads(sandbox: &Sandbox) -> Vec<Value> {
    let log = fs::read_to_string(sandbox.home().join("payloads.jsonl")).unwrap_or_default();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Runs a command, edits a file and starts a subagent.
fn work(agent: Agent, file: &str) -> Vec<Step> {
    match agent {
        Agent::Claude => vec![
            Step::Call("Bash", json!({ "command": "ls" })),
            Step::Call("Write", json!({ "file_path": file, "content": "hello" })),
            Step::Call(
                "Agent",
                json!({ "description": "Look", "prompt": "Look around.", "run_in_background": false }),
            ),
        ],
        Agent::Codex => vec![
            Step::Call("exec_command", json!({ "cmd": "ls" })),
            Step::Call(
                "apply_patch",
                json!(format!("*** Begin Patch\n*** Add File: {file}\n+hello\n*** End Patch")),
            ),
            Step::Collaborate(
                "spawn_agent",
                json!({ "task_name": "look", "message": "Look around." }),
            ),
            Step::Collaborate("wait_agent", json!({ "timeout_ms": 60_000 })),
        ],
        Agent::OpenCode => vec![
            Step::Call("bash", json!({ "command": "ls", "description": "List" })),
            Step::Call("write", json!({ "filePath": file, "content": "hello" })),
            Step::Call(
                "task",
                json!({ "description": "Look", "prompt": "Look around.", "subagent_type": "general" }),
            ),
        ],
        _ => unreachable!("its events differ, and are tested with the real binary"),
    }
}

fn each_moment_calls_the_binary_once_and_its_reply_reaches_the_model(agent: Agent) {
    let sandbox = Sandbox::with(&[agent]);
    let app = sandbox.repository("app");
    replace_binary(&sandbox, RECORDER);
    let script = work(agent, app.join("notes.txt").to_str().unwrap());
    let requests = sandbox.turn(agent, &app, "Write the notes.").script(&script).finish();

    let payloads = payloads(&sandbox);
    let events: Vec<_> =
        payloads.iter().map(|payload| payload["hook_event_name"].as_str().unwrap()).collect();
    let mut expected = vec![
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "SubagentStart",
        "Stop",
        "SessionEnd",
    ];
    expected.retain(|event| (agent, *event) != (Agent::OpenCode, "SessionEnd"));
    assert_eq!(events, expected);
    assert_eq!(payloads[1]["prompt"], "Write the notes.");
    assert!(payloads[2]["tool_input"].to_string().contains("notes.txt"));

    let received: String = (0..requests.0.len()).map(|index| requests.text(index)).collect();
    for event in expected.iter().take_while(|event| **event != "Stop") {
        assert!(received.contains(&format!("mark of {event}")), "the reply to {event} was lost");
    }
    assert!(!received.contains("a notice"));
}
in_each_agent!(each_moment_calls_the_binary_once_and_its_reply_reaches_the_model:
    claude Claude, codex Codex, opencode OpenCode
);

/// Exit code 2 would discard the prompt, or restart the model at the end of the turn.
fn a_broken_binary_does_not_disturb_the_turn(agent: Agent) {
    let sandbox = Sandbox::with(&[agent]);
    match agent {
        Agent::OpenCode => fs::remove_file(sandbox.binary()).unwrap(),
        _ => replace_binary(&sandbox, "echo 'unexpected argument' >&2; exit 2"),
    }
    let requests = sandbox.tell(agent, &sandbox.repository("app"), "Are you there?");
    assert_eq!(requests.0.len(), 1);
    assert!(
        requests.text(0).contains("Are you there?")
            && !requests.text(0).contains("unexpected argument")
    );
}
in_each_agent!(a_broken_binary_does_not_disturb_the_turn);

#[test]
fn gemini_and_copilot_warn_each_other_of_edits() {
    let sandbox = Sandbox::with(&[Agent::Gemini, Agent::Copilot]);
    let app = sandbox.repository("app");
    let write = [Step::Call("write_file", json!({ "file_path": "README.md", "content": "one" }))];
    let edit = json!({ "path": app.join("README.md"), "old_str": "one", "new_str": "two" });
    let edit = [Step::Call("edit", edit)];
    sandbox.turn(Agent::Gemini, &app, "Shorten the guide.").script(&write).finish();

    let told =
        sandbox.turn(Agent::Copilot, &app, "Renumber the guide.").script(&edit).finish().text(1);
    assert_holds!(told, "of gemini, changed README.md");
    assert_eq!(fs::read_to_string(app.join("README.md")).unwrap(), "two");
    let told = sandbox.turn(Agent::Gemini, &app, "Undo that.").script(&write).finish().text(1);
    assert_holds!(told, "of copilot, changed README.md");
}

#[test]
fn copilots_subagent_is_briefed_and_its_task_is_not_the_persons() {
    let sandbox = Sandbox::with(&[Agent::Copilot]);
    let app = sandbox.repository("app");
    sandbox.run(&app, &["add", "Releases are cut on Tuesdays"]);
    let task = "We always use pnpm here, never npm.";
    let input = json!({ "name": "look", "description": "Look", "prompt": task, "agent_type": "explore", "mode": "sync" });
    let script = [Step::Call("task", input)];
    let told =
        sandbox.turn(Agent::Copilot, &app, "Have a look around.").script(&script).finish().text(1);
    assert_holds!(told, task, "Releases are cut on Tuesdays");
    assert_lacks!(told, "Have a look around.");
    assert_eq!(sandbox.facts(&app).len(), 1);
}

/// Copilot CLI denies a tool whose hook fails.
#[test]
fn a_missing_binary_does_not_keep_copilot_from_editing() {
    let sandbox = Sandbox::with(&[Agent::Copilot]);
    let app = sandbox.repository("app");
    fs::remove_file(sandbox.binary()).unwrap();
    let notes = app.join("notes.txt");
    let script = [Step::Call("create", json!({ "path": notes, "file_text": "hello" }))];
    sandbox.turn(Agent::Copilot, &app, "Write the notes.").script(&script).finish();
    assert_eq!(fs::read_to_string(notes).unwrap(), "hello");
}

#[test]
fn opencode_is_briefed_afresh_after_compaction() {
    let sandbox = Sandbox::with(&[Agent::OpenCode]);
    replace_binary(&sandbox, RECORDER);
    let requests = sandbox
        .turn(Agent::OpenCode, &sandbox.repository("app"), "Hello.")
        .script(&[Step::Overflow])
        .finish();
    let payloads = payloads(&sandbox);
    let sources: Vec<_> =
        payloads.iter().filter_map(|payload| payload["source"].as_str()).collect();
    assert_eq!(sources, ["startup", "compact"]);
    assert_eq!(payloads.iter().filter(|payload| payload["prompt"].is_string()).count(), 1);
    let system: Vec<_> = requests.0[1]["messages"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|message| message["role"] == "system")
        .collect();
    assert_eq!(system.len(), 1);
    assert_eq!(system[0].to_string().matches("mark of SessionStart").count(), 1);
}

#[test]
fn the_opencode_plugin_runs_nothing_when_crosslore_is_off() {
    let mut sandbox = Sandbox::with(&[Agent::OpenCode]);
    replace_binary(&sandbox, RECORDER);
    sandbox.variables.push(("CROSSLORE", "off".into()));
    assert!(
        sandbox
            .tell(Agent::OpenCode, &sandbox.repository("app"), "Hello.")
            .text(0)
            .contains("Hello.")
    );
    assert!(payloads(&sandbox).is_empty());
}
