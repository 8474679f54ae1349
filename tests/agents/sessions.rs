//! Sessions that are resumed, forked or killed, and prompts that nobody typed.

use std::fs;
use std::path::Path;

use super::rig::{Agent, Session, Step, in_each_agent};
use super::sources::shell;
use crate::support::Sandbox;
use crate::{assert_holds, assert_lacks};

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

    let can_fork = !matches!(agent, Agent::Gemini | Agent::Copilot);
    for session in [Session::Resume(id)].into_iter().chain(can_fork.then_some(Session::Fork(id))) {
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
        Agent::Gemini => holds(&sandbox.home().join(".gemini/tmp"), TOLD),
        Agent::Copilot => holds(&sandbox.home().join(".copilot/session-state"), "user.message"),
        // OpenCode builds its request from the database.
        _ => true,
    });
    sandbox.tell(next, &app, "What is in this folder?").assert_briefed(&["pnpm here, never npm"]);
}
in_each_agent!(a_killed_session_is_caught_up_at_the_next_start);

fn a_resume_is_told_what_changed_meanwhile(agent: Agent) {
    let sandbox = Sandbox::with(&[agent]);
    let app = sandbox.repository("app");
    sandbox.run(&app, &["add", KNOWN]);
    sandbox.tell(agent, &app, "Look at the invoices.");
    sandbox.run(&app, &["add", "Staging is read-only"]);
    let id = session_that_said(&sandbox, &app, "invoices");
    let requests = sandbox.turn(agent, &app, "Carry on.").session(Session::Resume(&id)).finish();
    requests.assert_briefed(&[KNOWN]);
    assert_holds!(requests.text(0), "<crosslore-changes>", "Staging is read-only");
}
in_each_agent!(a_resume_is_told_what_changed_meanwhile: gemini Gemini, copilot Copilot);

/// Neither announces it.
fn the_prompt_after_a_compaction_is_briefed_again(agent: Agent) {
    let sandbox = Sandbox::with(&[agent]);
    let app = sandbox.repository("app");
    sandbox.run(&app, &["add", KNOWN]);
    // Gemini CLI keeps the last part of a history, by size.
    sandbox.write(app.join("long.txt"), "Line after line.\n".repeat(200));
    let work = [shell(agent, "cat long.txt")];
    sandbox.turn(agent, &app, "Look at the invoices.").script(&work).finish();
    let id = session_that_said(&sandbox, &app, "invoices");
    let resume = |prompt| sandbox.turn(agent, &app, prompt).session(Session::Resume(&id));
    match agent {
        Agent::Gemini => resume("Go on.").script(&[Step::Overflow]).finish(),
        _ => resume("").args(&["--prompt", "/compact"]).finish(),
    };
    for prompt in ["Carry on.", "And on."] {
        let requests = resume(prompt).finish();
        assert_lacks!(requests.text(0), "Line after line.");
        requests.assert_briefed(&[KNOWN]);
    }
}
in_each_agent!(the_prompt_after_a_compaction_is_briefed_again: gemini Gemini, copilot Copilot);

fn history_from_before_the_install_is_imported(agent: Agent) {
    let sandbox = Sandbox::new();
    let app = sandbox.repository("app");
    sandbox.set_up(agent);
    sandbox.tell(agent, &app, TOLD);
    sandbox.run(&app, &["import"]);
    let facts = sandbox.facts(&app);
    assert_eq!(facts.len(), 1, "{facts:#?}");
    assert_holds!(facts[0]["text"], "pnpm here, never npm");
    assert_eq!(facts[0]["agent"], agent.name());
}
in_each_agent!(history_from_before_the_install_is_imported: gemini Gemini, copilot Copilot);

fn session_that_said(sandbox: &Sandbox, app: &Path, word: &str) -> String {
    sandbox.json(app, &["search", word, "--in", "history"])[0]["session"].as_str().unwrap().into()
}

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
