//! Agents that run Claude Code's hooks, and a Claude Code that runs inside one of them.

use std::fs;

use serde_json::json;

use super::rig::{Agent, Step};
use crate::assert_lacks;
use crate::support::{Sandbox, files_holding};

const TOLD: &str = "We always use pnpm here, never npm.";
const KNOWN: &str = "Releases are cut on Tuesdays";

#[test]
fn grok_runs_claudes_hooks_and_is_not_taken_for_claude() {
    let sandbox = Sandbox::with(&[Agent::Claude, Agent::Grok]);
    let app = sandbox.repository("app");
    sandbox.run(&app, &["add", KNOWN]);
    // A hook beside ours shows that Grok ran them, and with which session.
    let settings = sandbox.home().join(".claude/settings.json");
    let mut json: serde_json::Value =
        serde_json::from_slice(&fs::read(&settings).unwrap()).unwrap();
    let witness = json!({ "hooks": [{ "type": "command", "command": "cat >witness.json" }] });
    json["hooks"]["PreToolUse"].as_array_mut().unwrap().push(witness);
    fs::write(settings, json.to_string()).unwrap();

    let edit = [Step::Call("write", json!({ "file_path": "notes.txt", "content": "hello" }))];
    sandbox.turn(Agent::Grok, &app, TOLD).script(&edit).args(&["--always-approve"]).finish();
    let payload: serde_json::Value =
        serde_json::from_slice(&fs::read(app.join("witness.json")).unwrap()).unwrap();
    let traces = files_holding(&sandbox.data(), payload["session_id"].as_str().unwrap());
    assert!(traces.is_empty(), "{traces:?}");
    assert_lacks!(sandbox.run(&app, &["status"]), "fail");
}

#[test]
fn copilot_with_claudes_hooks_in_the_repository_is_briefed_and_captured_once() {
    let mut sandbox = Sandbox::with(&[Agent::Claude, Agent::Copilot]);
    let app = sandbox.repository("app");
    sandbox.run(&app, &["add", KNOWN]);
    let settings = fs::read(sandbox.home().join(".claude/settings.json")).unwrap();
    sandbox.write(app.join(".claude/settings.json"), settings);
    // Which also trusts the repository's hooks.
    sandbox.variables.push(("COPILOT_ALLOW_ALL", "true".into()));
    sandbox.tell(Agent::Copilot, &app, TOLD).assert_briefed(&[KNOWN]);

    let hits = sandbox.json(&app, &["search", "pnpm", "--in", "history"]);
    assert_eq!((&hits[0]["agent"], hits.get(1)), (&json!("copilot"), None));
    let log =
        format!(".copilot/session-state/{}/events.jsonl", hits[0]["session"].as_str().unwrap());
    let log = fs::read_to_string(sandbox.home().join(log)).unwrap();
    assert!(log.contains(r#""hookType":"sessionStart""#), "Claude Code's hooks did not run");
}

#[test]
fn claude_started_by_another_agent_is_still_claude() {
    let mut sandbox = Sandbox::with(&[Agent::Claude]);
    let inherited = [
        ("GROK_HOOK_EVENT", "stop"),
        ("GROK_SESSION_ID", "outer"),
        ("COPILOT_CLI", "1"),
        ("CURSOR_TRACE_ID", "outer"),
        ("TERM_PROGRAM", "vscode"),
    ];
    sandbox.variables.extend(inherited.map(|(name, value)| (name, value.into())));
    let app = sandbox.repository("app");
    sandbox.run(&app, &["add", KNOWN]);
    sandbox.tell(Agent::Claude, &app, TOLD).assert_briefed(&[KNOWN]);
    assert_eq!(sandbox.facts(&app).len(), 2);
}
