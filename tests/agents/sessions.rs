//! Sessions that are resumed, forked or killed, and prompts that nobody typed.

use std::fs;
use std::path::Path;

use super::rig::{Agent, Session, Step, in_each_agent};
use crate::support::Sandbox;

const TOLD: &str = "We always use pnpm here, never npm.";
const KNOWN: &str = "Releases are cut on Tuesdays";

fn a_resume_repeats_no_briefing_and_a_fork_no_fact(agent: Agent) {
    let sandbox = Sandbox::with(&[agent]);
    let app = sandbox.repository("app");
    sandbox.run(&app, &["add", KNOWN]);
    let echo = [Step::Say("Noted: we always use pnpm here. Releases are cut on Tuesdays.")];
    sandbox.turn(agent, &app, TOLD).script(&echo).finish().assert_briefed(&[KNOWN]);
    let facts = sandbox.facts(&app);
    assert_eq!(facts.len(), 2, "{facts:#?}");
    let id = facts.iter().find_map(|fact| fact["session"].as_str()).unwrap();

    for session in [Session::Resume(id), Session::Fork(id)] {
        let requests = sandbox.turn(agent, &app, "Carry on.").session(session).finish();
        assert!(
            requests.text(0).contains("Noted: we always use pnpm"),
            "the earlier turn is missing"
        );
        // Claude Code does not tell a fork's hook which session it continues, so there a briefing
        // that has changed is sent whole.
        if !matches!((agent, session), (Agent::Claude, Session::Fork(_))) {
            requests.assert_briefed(&[KNOWN]);
        }
        assert_eq!(sandbox.facts(&app), facts);
    }
}
in_each_agent!(a_resume_repeats_no_briefing_and_a_fork_no_fact);

fn a_killed_session_is_caught_up_at_the_next_start(agent: Agent) {
    let next = if agent == Agent::Claude { Agent::Codex } else { Agent::Claude };
    let sandbox = Sandbox::with(&[agent, next]);
    let app = sandbox.repository("app");
    sandbox.turn(agent, &app, TOLD).kill_when(|| match agent {
        Agent::Claude => holds(&sandbox.home().join(".claude/projects"), TOLD),
        Agent::Codex => holds(&sandbox.home().join(".codex/sessions"), "UserMessage"),
        // OpenCode builds its request from the database.
        Agent::OpenCode => true,
    });
    sandbox.tell(next, &app, "What is in this folder?").assert_briefed(&["pnpm here, never npm"]);
}
in_each_agent!(a_killed_session_is_caught_up_at_the_next_start);

fn holds(path: &Path, text: &str) -> bool {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), text)),
        Err(_) => fs::read_to_string(path).is_ok_and(|content| content.contains(text)),
    }
}

#[test]
fn an_opencode_command_template_yields_no_fact() {
    let sandbox = Sandbox::with(&[Agent::OpenCode]);
    let app = sandbox.repository("app");
    sandbox.write(
        ".config/opencode/commands/ship.md",
        format!("---\ndescription: Ship it\n---\n{TOLD}\n"),
    );
    let requests = sandbox.turn(Agent::OpenCode, &app, "").args(&["--command", "ship"]).finish();
    assert!(requests.text(0).contains(TOLD));
    sandbox.run(&app, &["import"]);
    assert_eq!(sandbox.facts(&app), [] as [serde_json::Value; 0]);
}
