//! The rules reach the model once, beside the user's own instructions.

use super::rig::{Agent, in_each_agent};
use crate::support::Sandbox;

const RULE: &str = "Sign every changelog entry with a heron.";
const PERSONAL: &str = "Address me as captain.";

fn global_file(agent: Agent) -> &'static str {
    match agent.name() {
        "claude" => ".claude/CLAUDE.md",
        "codex" => ".codex/AGENTS.md",
        "opencode" => ".config/opencode/AGENTS.md",
        "gemini" => ".gemini/GEMINI.md",
        "copilot" => ".copilot/copilot-instructions.md",
        "kimi" => ".kimi-code/AGENTS.md",
        _ => ".grok/rules/mine.md",
    }
}

fn set_rules(sandbox: &Sandbox, text: &str) {
    sandbox.write("rules.md", text);
    sandbox.run(&sandbox.home(), &["rules", "set", "rules.md"]);
}

/// Returns the request.
#[track_caller]
fn assert_told_once(sandbox: &Sandbox, agent: Agent) -> String {
    let request = sandbox.tell(agent, &sandbox.repository("app"), "Hello.").text(0);
    assert_eq!([RULE, PERSONAL].map(|text| request.matches(text).count()), [1, 1], "{request}");
    request
}

fn the_rules_are_read_from_the_global_file(agent: Agent) {
    let sandbox = Sandbox::with(&[agent]);
    sandbox.write(global_file(agent), PERSONAL);
    set_rules(&sandbox, RULE);
    assert!(!assert_told_once(&sandbox, agent).contains("crosslore-rules"));
}
in_each_agent!(the_rules_are_read_from_the_global_file, and those without hooks);

fn the_rules_are_briefed_if_git_tracks_that_file(agent: Agent) {
    let sandbox = Sandbox::with(&[agent]);
    let file = sandbox.write(global_file(agent), PERSONAL);
    sandbox.git(file.parent().unwrap(), &["init"]);
    sandbox.git(file.parent().unwrap(), &["add", file.to_str().unwrap()]);
    set_rules(&sandbox, RULE);
    assert!(assert_told_once(&sandbox, agent).contains("crosslore-rules"));
}
in_each_agent!(the_rules_are_briefed_if_git_tracks_that_file);

#[test]
fn opencode_still_reads_claude_codes_file_as_it_is_today() {
    let sandbox = Sandbox::with(&[Agent::Claude, Agent::OpenCode]);
    let file = sandbox.write(global_file(Agent::Claude), "Address me as admiral.");
    set_rules(&sandbox, RULE);
    sandbox.write(&file, std::fs::read_to_string(&file).unwrap().replace("admiral", "captain"));
    assert_told_once(&sandbox, Agent::OpenCode);
}

#[test]
fn claude_code_imports_from_a_store_with_a_space_in_its_path() {
    let mut sandbox = Sandbox::new();
    sandbox.variables.push(("CROSSLORE_HOME", sandbox.folder("Application Support/my_löre")));
    let file = sandbox.write(global_file(Agent::Claude), PERSONAL);
    set_rules(&sandbox, RULE);
    sandbox.install(Agent::Claude);
    assert!(!std::fs::read_to_string(file).unwrap().contains(RULE));
    assert!(!assert_told_once(&sandbox, Agent::Claude).contains("crosslore-rules"));
}
