//! Agents that share one piece of work: a handoff, compaction, subagents and the same file.

use std::path::Path;
use std::thread;

use serde_json::json;

use super::rig::Agent::{self, Claude, Codex, OpenCode};
use super::rig::{Requests, Session, Step};
use crate::support::{Sandbox, files_holding, wait_until};
use crate::{assert_holds, assert_lacks};

const GOAL: &str = "Add a coupon field to the checkout form.";
const CONSTRAINT: &str = "For this task, leave the files under legacy/ alone.";

fn write(agent: Agent, file: &Path) -> Step {
    match agent {
        Claude => Step::Call("Write", json!({"file_path": file, "content": "hello"})),
        Codex => {
            let file = file.display();
            Step::Call(
                "apply_patch",
                json!(format!("*** Begin Patch\n*** Add File: {file}\n+hi\n*** End Patch")),
            )
        }
        _ => Step::Call("write", json!({"filePath": file, "content": "hello"})),
    }
}

fn shell(agent: Agent, line: &str) -> Step {
    match agent {
        Claude => Step::Call("Bash", json!({"command": line})),
        Codex => Step::Call("exec_command", json!({"cmd": line})),
        _ => Step::Call("bash", json!({"command": line, "description": "Run it"})),
    }
}

fn args(agent: Agent) -> &'static [&'static str] {
    if agent == Claude { &["--allowedTools", "Bash,Write"] } else { &[] }
}

fn last(requests: &Requests) -> String {
    requests.text(requests.0.len() - 1)
}

#[test]
fn claude_is_killed_mid_task_and_codex_and_then_opencode_continue() {
    let mut sandbox = Sandbox::with(&[Claude, Codex, OpenCode]);
    sandbox.variables.push(("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1".into()));
    let app = sandbox.repository("app");
    let script = [
        Step::Call("TaskCreate", json!({"subject": "Validate the code", "description": "Soon"})),
        write(Claude, &app.join("checkout.ts")),
        shell(Claude, "sh ./check-coupons.sh"),
    ];
    let is_written =
        || !files_holding(&sandbox.home().join(".claude/projects"), "exit code").is_empty();
    sandbox.turn(Claude, &app, GOAL).args(args(Claude)).script(&script).kill_when(is_written);

    let script = [write(Codex, &app.join("coupon.ts")), Step::Say("The parser for codes is next.")];
    let told = sandbox.turn(Codex, &app, "continue").script(&script).finish().text(0);
    assert_holds!(told, "by claude", GOAL, "checkout.ts", "check-coupons.sh", "Validate the code");
    let told = sandbox.tell(OpenCode, &app, "continue").text(0);
    assert_holds!(told, "What codex last said", GOAL, "coupon.ts", "The parser for codes is next.");
}

#[test]
fn an_agent_is_warned_of_anothers_edit_while_that_turn_goes_on() {
    for (first, second) in [(Claude, Codex), (OpenCode, Claude), (Claude, OpenCode)] {
        let sandbox = Sandbox::with(&[first, second]);
        let app = sandbox.repository("app");
        sandbox.git(&app, &["worktree", "add", "../hotfix"]);
        let hotfix = app.with_file_name("hotfix");
        let waiting = "for _ in $(seq 600); do test -e done && break; sleep 0.1; done";
        let script = [write(first, &app.join("cart.ts")), shell(first, waiting)];
        let requests = thread::scope(|scope| {
            scope.spawn(|| {
                sandbox.turn(first, &app, GOAL).args(args(first)).script(&script).finish()
            });
            wait_until(|| app.join("cart.ts").exists());
            let script =
                [write(second, &hotfix.join("cart.ts")), write(second, &hotfix.join("cart.ts"))];
            let turn = sandbox.turn(second, &hotfix, "Round the total.").args(args(second));
            let requests = turn.script(&script).finish();
            sandbox.write(app.join("done"), "");
            requests
        });
        assert_lacks!(requests.text(0), GOAL);
        let told = last(&requests);
        assert_holds!(told, &format!("of {}, changed cart.ts in the worktree", first.name()), GOAL);
        assert_eq!(told.matches("Another session").count(), 1, "{second:?}");
        assert!(hotfix.join("cart.ts").exists(), "{second:?} was blocked");
    }
}

#[test]
fn compaction_keeps_what_the_person_said() {
    let prompt = format!("{GOAL} {CONSTRAINT}");
    let sandbox = Sandbox::with(&[Claude, OpenCode]);
    let app = sandbox.repository("app");
    let script = [write(OpenCode, &app.join("form.ts")), Step::Overflow];
    let told = last(&sandbox.turn(OpenCode, &app, &prompt).script(&script).finish());
    assert_holds!(told, &format!("- {prompt}"), "Files changed: form.ts");

    let script = [write(Claude, &app.join("field.ts"))];
    sandbox.turn(Claude, &app, &prompt).args(args(Claude)).script(&script).finish();
    let id = sandbox.json(&app, &["handoff"])["session"].as_str().unwrap().to_owned();
    sandbox.turn(Claude, &app, "/compact").session(Session::Resume(&id)).finish();
    let told = sandbox.turn(Claude, &app, "Go on.").session(Session::Resume(&id)).finish().text(0);
    assert_holds!(told, &format!("- {prompt}"), "Files changed: field.ts");
}

#[test]
fn a_subagent_is_told_the_facts() {
    let sandbox = Sandbox::with(&[Claude]);
    let app = sandbox.repository("app");
    sandbox.run(&app, &["add", "Releases are cut on Tuesdays"]);
    let task = json!({"description": "Look", "prompt": "Look around.", "run_in_background": false});
    let told =
        sandbox.turn(Claude, &app, GOAL).script(&[Step::Call("Agent", task)]).finish().text(1);
    assert_holds!(told, "Look around.", "Releases are cut on Tuesdays");
    assert_lacks!(told, GOAL);
}
