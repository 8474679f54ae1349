//! Agents that have nothing but MCP.

use std::path::Path;

use serde_json::json;

use super::Client;
use crate::support::{Chat, in_repository, succeed, texts};
use crate::{assert_holds, assert_lacks};

#[test]
fn only_a_client_without_hooks_is_briefed_in_the_instructions() {
    let (sandbox, app) = in_repository();
    assert_holds!(Client::with_handshake(&sandbox, &app, "editor").instructions, "memory_briefing");
    // A session that was killed is caught up first.
    let chat = Chat::new(&sandbox, &app);
    chat.start("startup");
    chat.prompt("We always use pnpm here, never npm.").reply("OK.");
    let mut client = Client::with_handshake(&sandbox, &app, "editor");
    assert_holds!(client.instructions, "<crosslore-briefing>", "pnpm");
    assert_holds!(client.call("memory_briefing", json!({}))["briefing"], "pnpm");

    let other = sandbox.repository("other");
    sandbox.run(&other, &["add", "We use yarn"]);
    assert_holds!(Client::without_handshake(&sandbox, &other).instructions, "yarn");
    sandbox.run(&other, &["install", "claude"]);
    assert_lacks!(Client::without_handshake(&sandbox, &other).instructions, "yarn", "briefing");
    let borrower =
        Client::set_up_for(&sandbox, &other, "grok-shell-crosslore", &["--agent", "claude"]);
    assert_holds!(borrower.instructions, "yarn");
}

#[test]
fn the_instructions_hold_whole_facts_within_what_clients_keep() {
    let (sandbox, app) = in_repository();
    let facts: String =
        (0..200).map(|n| format!("Service number {n} is owned by team {n}\n")).collect();
    succeed(sandbox.feed(&app, &["add", "-"], facts));
    sandbox.run(&app, &["config", "set", "briefing_tokens", "2250"]);
    let mut client = Client::with_handshake(&sandbox, &app, "editor");
    assert!((3000..=4096).contains(&client.instructions.len()), "{}", client.instructions);
    assert_holds!(client.instructions, "</crosslore-briefing>");
    assert!(client.call("memory_briefing", json!({}))["briefing"].as_str().unwrap().len() > 8000);
}

#[test]
fn a_server_outside_any_project_has_each_call_name_one() {
    let (sandbox, app) = in_repository();
    sandbox.git(&app, &["remote", "add", "origin", "https://example.test/team/shop"]);
    let (first, second) = (sandbox.repository("a/site"), sandbox.repository("b/site"));
    for (folder, fact) in [(&app, "We use pnpm"), (&first, "We use yarn"), (&second, "We use bun")]
    {
        sandbox.run(folder, &["add", fact]);
    }
    let installation = sandbox.folder("Editor.app/Contents/MacOS");
    for folder in [Path::new("/"), &sandbox.home(), &installation] {
        let mut client = Client::with_handshake(&sandbox, folder, "claude-ai");
        assert_holds!(client.instructions, "`project`", "example.test/team/shop");
        assert_lacks!(client.instructions, "We use");
        for (project, cause) in [
            (json!(null), "outside any project"),
            (json!("."), "outside any project"),
            (json!("~"), "not a project"),
            (json!("nothing"), "No project is called"),
            (json!("site"), "Several projects"),
            (json!(app.join("missing")), "not a folder"),
        ] {
            let refusal =
                client.call("memory_save", json!({"content": "Lost", "project": project}));
            assert_holds!(refusal["error"], cause, "a/site");
        }
        for project in [json!("Shop"), json!("app"), json!("~/work/app"), json!(app)] {
            let briefing = client.call("memory_briefing", json!({"project": project}));
            assert_holds!(briefing, "pnpm");
            assert_lacks!(briefing, "yarn");
        }
        client.call("memory_save", json!({"content": "The port is 80", "project": "a/site"}));
        assert_eq!(client.call("memory_list", json!({}))["status"], "error");
        assert_eq!(sandbox.json(&app, &["search", "--everywhere", "lost"]), json!([]));
    }
    assert_eq!(texts(&sandbox.facts(&first)), ["The port is 80", "We use yarn"]);
    let memory = rusqlite::Connection::open(sandbox.data().join("memory.db")).unwrap();
    assert_eq!(memory.query_row("SELECT count(*) FROM projects", (), |row| row.get(0)), Ok(3));
}

#[test]
fn a_server_outside_any_project_has_the_rules_and_what_is_global() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "Short functions are best here"]);
    sandbox.run(&app, &["add", "--scope", "global", "I like short answers"]);
    succeed(sandbox.feed(&app, &["rules", "set", "-"], "Answer in Welsh.\n"));
    let mut client = Client::with_handshake(&sandbox, Path::new("/"), "claude-ai");
    assert_holds!(client.instructions, "Answer in Welsh.", "short answers", "`project`");
    let found = client.call("memory_search", json!({"query": "short"}));
    assert_holds!(found, "short answers", "global_only");
    assert_lacks!(found, "functions");
    client.call("memory_save", json!({"content": "The user lives in Cardiff", "scope": "global"}));
    assert_holds!(sandbox.run(&app, &["brief"]), "Cardiff");
}

#[test]
fn a_save_is_the_true_callers_and_is_briefed_as_an_agents() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["install", "claude"]);
    for (name, flags, agent, text) in [
        ("grok-shell-crosslore", &["--agent", "claude"][..], "grok", "The walrus is blue"),
        ("Visual Studio Code", &["--agent", "cursor"], "vscode", "Invoices go out monthly"),
        ("some-client", &["--agent", "kiro"], "kiro", "Logs rotate at midnight"),
        ("some-client", &[], "some-client", "Icons come from the design team"),
    ] {
        let saved = Client::set_up_for(&sandbox, &app, name, flags)
            .call("memory_save", json!({"content": text}));
        let fact = sandbox.json(&app, &["show", saved["memory_id"].as_str().unwrap()]);
        assert_eq!(
            json!([fact["agent"], fact["status"], fact["trust"]]),
            json!([agent, "active", "agent"])
        );
    }
    assert_holds!(Chat::new(&sandbox, &app).start("startup"), "blue (saved by an agent)");
}

#[test]
fn no_briefing_is_given_when_inject_is_off_or_the_project_is_paused() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "We use pnpm"]);
    sandbox.run(&app, &["config", "set", "inject", "false"]);
    let mut client = Client::with_handshake(&sandbox, &app, "editor");
    assert_lacks!(client.instructions, "pnpm", "briefing");
    assert_lacks!(client.call("memory_briefing", json!({})), "pnpm");
    assert_holds!(client.call("memory_search", json!({"query": "pnpm"})), "We use pnpm");

    sandbox.run(&app, &["config", "unset", "inject"]);
    sandbox.run(&app, &["pause"]);
    assert_lacks!(Client::with_handshake(&sandbox, &app, "editor").instructions, "pnpm");
    let mut outside = Client::with_handshake(&sandbox, &sandbox.home(), "editor");
    assert_lacks!(outside.instructions, "work/app");
    assert_holds!(outside.call("memory_timeline", json!({"project": app}))["error"], "paused");
    assert_eq!(outside.call("memory_briefing", json!({"project": "app"}))["status"], "error");
}

#[test]
fn the_briefing_has_the_work_in_hand_the_rules_and_what_only_instruction_files_would_say() {
    let (sandbox, app) = in_repository();
    sandbox.write("work/app/AGENTS.md", "We use pnpm\n");
    sandbox.run(&app, &["add", "We use pnpm"]);
    succeed(sandbox.feed(&app, &["rules", "set", "-"], "Answer in Welsh.\n"));
    let chat = Chat::new(&sandbox, &app);
    chat.prompt("Speed up the invoice query");
    chat.tool("Edit", json!({"file_path": app.join("src/db.rs")}), "ok", false).stop();
    let mut client = Client::with_handshake(&sandbox, &app, "claude-ai");
    for told in [client.call("memory_briefing", json!({})).to_string(), client.instructions.clone()]
    {
        assert_holds!(told, "We use pnpm", "Answer in Welsh.", "invoice query", "src/db.rs");
    }
}
