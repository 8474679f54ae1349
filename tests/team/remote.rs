//! Agents that `install --remote` points at a server.

use std::fs;

use serde_json::{Value, json};

use super::rest::{add, each};
use super::rig::{Database, Team};
use crate::agents::rig::{Agent, Step};
use crate::support::{Sandbox, files_holding, in_repository, succeed};
use crate::{assert_holds, assert_lacks};

on_both!(a_real_agent_uses_the_teams_memory);

const KNOWN: &str = "Deploys happen on Tuesdays";
const SAVED: &str = "Invoices are rendered by the ledger service";

#[test]
fn install_remote_takes_a_membership_or_a_url_and_doctor_checks_the_key() {
    let team = Team::start(Database::Sqlite);
    let (key, url) = (team.key("app", "ana", "writer"), format!("{}/mcp", team.node.url));
    let (sandbox, app) = in_repository();
    let config = sandbox.home().join(".cursor/mcp.json");
    assert_holds!(sandbox.refuse(&app, &["install", "cursor", "--remote"]), "joined no team");
    let far = ["install", "cursor", "--remote", "http://memory.invalid"];
    assert_holds!(sandbox.refuse(&app, &far), "--allow-http");
    let wrong = sandbox.feed(&app, &["install", "cursor", "--remote", &url], format!("{key}x"));
    assert!(!wrong.status.success() && !config.exists());
    let plan = sandbox.feed(&app, &["install", "cursor", "--dry-run", "--remote", &url], &key);
    let plan = succeed(plan);
    assert_holds!(plan, &url, "project app as ana", "in every folder");
    assert!(!plan.contains(&key) && !config.exists() && !sandbox.data().exists());

    succeed(sandbox.feed(&app, &["join", &team.node.url], &key));
    assert_lacks!(sandbox.run(&app, &["install", "--remote", "cursor"]), &key);
    let entry: Value = serde_json::from_slice(&fs::read(&config).unwrap()).unwrap();
    let entry = &entry["mcpServers"]["crosslore"];
    assert_eq!(
        [&entry["url"], &entry["headers"]["Authorization"]],
        [&url, &format!("Bearer {key}")]
    );
    assert!(files_holding(&app, &key).is_empty());
    assert_holds!(sandbox.refuse(&app, &["install", "claude-desktop", "--remote"]), "by URL");
    assert_holds!(sandbox.run(&app, &["doctor"]), &format!("Cursor: its tools go to {url}, for"));

    team.run(&["key", "revoke", team.get(&key, "/v1/me").ok()["key"].as_str().unwrap()]);
    let report = sandbox.refuse(&app, &["doctor"]);
    assert_holds!(report, &format!("{url}, but"), "revoked");
    assert_lacks!(report, &key);
    sandbox.run(&app, &["uninstall"]);
    assert!(!config.exists());
}

fn uses_the_teams_memory(team: &Team, agent: Agent) {
    let key = team.key(agent.name(), "ana", "writer");
    add(team, &key, KNOWN);
    let sandbox = Sandbox::new();
    let app = sandbox.repository("app");
    sandbox.set_up(agent);
    succeed(sandbox.feed(&app, &["install", agent.name(), "--remote", &team.node.url], &key));
    let script = [
        Step::Memory("memory_search", json!({"query": "deploys"})),
        Step::Memory("memory_save", json!({"content": SAVED})),
    ];
    let requests = sandbox.turn(agent, &app, "Have a look around.").script(&script).finish();
    assert_holds!(requests.tool_results()[0], KNOWN);
    assert_lacks!(json!(requests.0), &key);
    if agent == Agent::Claude {
        assert_holds!(requests.text(0), KNOWN);
    }
    assert_eq!(each(team.get(&key, "/list"), "agent"), [json!(agent.name()), Value::Null]);
}

fn a_real_agent_uses_the_teams_memory(database: Database) {
    let agent = if database == Database::Sqlite { Agent::Claude } else { Agent::Codex };
    uses_the_teams_memory(&Team::start(database), agent);
}

#[test]
#[ignore = "slow, and Kimi Code needs Node.js 22.19; scripts/check-slow runs it"]
fn kimi_and_the_other_real_agents_use_the_teams_memory() {
    let team = Team::start(Database::Sqlite);
    for agent in [Agent::OpenCode, Agent::Gemini, Agent::Copilot, Agent::Grok, Agent::Kimi] {
        uses_the_teams_memory(&team, agent);
    }
}
