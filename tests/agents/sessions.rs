//! Sessions that are resumed, forked or killed, and prompts that nobody typed.

use std::fs;
use std::path::Path;

use super::rig::{Agent, Desk, Session, Step, in_each_agent};

const TOLD: &str = "We always use pnpm here, never npm.";
const KNOWN: &str = "Releases are cut on Tuesdays";

fn a_resume_or_fork_repeats_neither_the_briefing_nor_a_fact(agent: Agent) {
    let desk = Desk::with(&[agent]);
    let app = desk.repository("app");
    assert!(desk.crosslore(&app, &["add", KNOWN]).status.success());
    let echo = [Step::Say("Noted: we always use pnpm here. Releases are cut on Tuesdays.")];
    desk.turn(agent, &app, TOLD).script(&echo).finish().assert_briefed(&[KNOWN]);
    let facts = desk.facts(&app);
    assert_eq!(facts.len(), 2, "{facts:#?}");
    let id = facts.iter().find_map(|fact| fact["session"].as_str()).unwrap();

    for session in [Session::Resume(id), Session::Fork(id)] {
        let requests = desk.turn(agent, &app, "Carry on.").session(session).finish();
        assert!(
            requests.text(0).contains("Noted: we always use pnpm"),
            "the earlier turn is missing"
        );
        requests.assert_briefed(&[KNOWN]);
        assert_eq!(desk.facts(&app), facts);
    }
}
in_each_agent!(a_resume_or_fork_repeats_neither_the_briefing_nor_a_fact);

fn a_killed_session_is_caught_up_at_the_next_start(agent: Agent) {
    let next = if agent == Agent::Claude { Agent::Codex } else { Agent::Claude };
    let desk = Desk::with(&[agent, next]);
    let app = desk.repository("app");
    desk.turn(agent, &app, TOLD).kill_when(|| match agent {
        Agent::Claude => holds(&desk.home().join(".claude/projects"), TOLD),
        Agent::Codex => holds(&desk.home().join(".codex/sessions"), "UserMessage"),
        // OpenCode builds its request from the database.
        Agent::OpenCode => true,
    });
    desk.tell(next, &app, "What is in this folder?").assert_briefed(&["pnpm here, never npm"]);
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
    let desk = Desk::with(&[Agent::OpenCode]);
    let app = desk.repository("app");
    desk.write(
        ".config/opencode/commands/ship.md",
        &format!("---\ndescription: Ship it\n---\n{TOLD}\n"),
    );
    let requests = desk.turn(Agent::OpenCode, &app, "").args(&["--command", "ship"]).finish();
    assert!(requests.text(0).contains(TOLD));
    assert!(desk.crosslore(&app, &["import"]).status.success());
    assert_eq!(desk.facts(&app), [] as [serde_json::Value; 0]);
}
