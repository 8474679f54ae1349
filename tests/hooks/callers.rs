//! Hooks that are run by another agent than the one that they were installed for.

use serde_json::{Value, json};

use crate::support::{Chat, in_repository};
use crate::{assert_holds, assert_lacks};

const KNOWN: &str = "Releases are cut on Tuesdays";

/// Whose hook is run, and what each guest adds to a payload.
fn guests() -> [(&'static str, Value); 6] {
    let log = r"C:\Code\User\workspaceStorage\1f\GitHub.copilot-chat\transcripts\1.jsonl";
    [
        ("claude", json!({"hookEventName": "stop", "workspaceRoot": "/shop/"})),
        ("claude", json!({"cursor_version": "3.20.1", "conversation_id": "1"})),
        ("claude", json!({"timestamp": "2026-12-25T17:43:32.348Z"})),
        ("claude", json!({"hookEventName": "Stop", "hook_event_name": null})),
        ("copilot", json!({"hookEventName": "Stop", "hook_event_name": null})),
        ("copilot", json!({"transcript_path": log})),
    ]
}

#[test]
fn a_guest_is_told_nothing_and_leaves_nothing() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", KNOWN]);
    for (host, fields) in guests() {
        let mut chat = Chat::new(&sandbox, &app);
        chat.agent = host;
        chat.prompt("We always use pnpm here, never npm.").reply("OK.");
        for event in ["SessionStart", "UserPromptSubmit", "SubagentStart", "Stop", "SessionEnd"] {
            assert_eq!(chat.hook(event, fields.clone()), Value::Null, "{event} with {fields}");
        }
    }
    assert_eq!(sandbox.facts(&app).len(), 1);
    assert!(!sandbox.data().join("state").exists(), "a session or a failure was noted");
}

#[test]
fn a_variable_that_guests_give_their_shells_too_silences_nobody() {
    let (mut sandbox, app) = in_repository();
    sandbox.run(&app, &["add", KNOWN]);
    let inherited = ["GROK_SESSION_ID", "COPILOT_CLI", "CURSOR_TRACE_ID", "VSCODE_PID"];
    sandbox.variables.extend(inherited.map(|name| (name, "1".into())));
    assert_holds!(Chat::new(&sandbox, &app).start("startup"), KNOWN);
}

#[test]
fn the_hosts_own_session_id_outweighs_a_guests_marks() {
    let (mut sandbox, app) = in_repository();
    sandbox.run(&app, &["add", KNOWN]);
    sandbox.variables.push(("GROK_HOOK_EVENT", "stop".into()));
    sandbox.variables.push(("CLAUDE_CODE_SESSION_ID", "claudes".into()));
    let start = |id| Chat::new(&sandbox, &app).hook("SessionStart", json!({"session_id": id}));
    assert_holds!(start("claudes"), KNOWN);
    // Grok, started from Claude Code's shell.
    assert_lacks!(start("groks"), KNOWN);
}
