//! Tell an agent on one machine, and a teammate's agent knows on another.

use std::path::PathBuf;

use serde_json::Value;

use super::rig::{Database, Team};
use crate::agents::rig::Agent::{self, Claude, Codex, OpenCode};
use crate::agents::scene::{FACTS, RULE, TOLD};
use crate::support::{Sandbox, files_holding, wait_until};
use crate::{assert_holds, assert_lacks};

on_both!(what_my_agent_is_told_reaches_my_teammates_agents);

/// A home with its own clone of the shop, where the worker runs as it does for users.
fn member(team: &Team, user: &str, agents: &[Agent]) -> (Sandbox, PathBuf) {
    let mut sandbox = Sandbox::with(agents);
    let shop = sandbox.repository(&format!("{user}/shop"));
    sandbox.git(&shop, &["remote", "add", "origin", "git@example.com:team/shop.git"]);
    sandbox.variables.push(("CROSSLORE_KEY", team.key("shop", user, "writer").into()));
    sandbox.run(&shop, &["join", &team.node.url]);
    sandbox.variables = vec![("CROSSLORE_WORKER", "on".into())];
    (sandbox, shop)
}

fn what_my_agent_is_told_reaches_my_teammates_agents(database: Database) {
    const TASTE: &str = "I prefer short answers without emoji.";
    const TASK: &str = "Why does the marzipan page load so slowly?";
    let team = Team::start(database);
    let reader = team.key("shop", "watcher", "reader");
    let served = || -> Value { team.get(&reader, "/v1/events").ok() };
    let is_served = |text: &str| served().to_string().contains(text);

    let (ana, anas) = member(&team, "ana", &[Claude]);
    ana.tell(Claude, &anas, &format!("{TOLD} {TASTE} {TASK}"));
    wait_until(|| FACTS.into_iter().all(is_served));

    let (bo, bos) = member(&team, "bo", &[Codex, OpenCode]);
    let requests = bo.tell(Codex, &bos, RULE);
    requests.assert_briefed(&FACTS);
    assert_holds!(requests.text(0), "never npm (from ana)");
    assert_lacks!(requests.text(0), "without emoji");
    wait_until(|| is_served("must always start with the ticket number"));
    assert_lacks!(served(), "without emoji", "marzipan", "O'Neil");

    ana.run(&anas, &["sync"]);
    let requests = ana.tell(Claude, &anas, "What is in this folder?");
    requests.assert_briefed(&["start with the ticket number", "from bo", "without emoji"]);

    let facts = ana.facts(&anas);
    let doomed = facts.iter().find(|fact| fact["text"].as_str().unwrap().contains("Redis"));
    assert_holds!(ana.run(&anas, &["forget", doomed.unwrap()["id"].as_str().unwrap()]), "Forgot");
    wait_until(|| !is_served("instead of Redis"));
    bo.run(&bos, &["sync"]);
    let requests = bo.tell(OpenCode, &bos, "What is in this folder?");
    requests.assert_briefed(&["pnpm, never npm"]);
    assert_lacks!(requests.text(0), "instead of Redis");
    assert_eq!(files_holding(&bo.data(), "instead of Redis"), [] as [PathBuf; 0]);
}
