//! MCP over HTTP: by hand, and with the official SDK.

use serde_json::{Value, json};

use super::rest::{add, assert_unkept};
use super::rig::{Answer, Database, Team};
use crate::support::{made_up_token, succeed, with_packages};
use crate::{assert_holds, assert_lacks};

on_both!(the_official_sdk_works_in_both_generations, a_call_stays_within_its_keys_role_and_project,);

const MODERN: &str = "2026-07-28";
const KNOWN: &str = "Deploys happen on Tuesdays";
const SAVED: &str = "Invoices are rendered by the ledger service";

fn post(team: &Team, key: &str, headers: &[(&str, &str)], message: &Value) -> Answer {
    let bearer = format!("Bearer {key}");
    let headers = [&[("Authorization", &*bearer)], headers].concat();
    team.node.send("POST", "/mcp", &headers, message.to_string().as_bytes()).unwrap()
}

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

/// A tool's result, as a client of the older generation gets it.
#[track_caller]
pub fn call(team: &Team, key: &str, name: &str, arguments: Value) -> Value {
    let message = request("tools/call", json!({"name": name, "arguments": arguments}));
    let result = post(team, key, &[], &message).ok()["result"].take();
    let value: Value =
        serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(result["isError"], value["status"] == "error");
    value
}

fn the_official_sdk_works_in_both_generations(database: Database) {
    let team = Team::start(database);
    for (generation, version) in [("2025", "2025-11-25"), ("2026", MODERN)] {
        let key = team.key(generation, "ana", "writer");
        let id = add(&team, &key, KNOWN);
        let calls = json!([
            {"name": "memory_save", "arguments": {"content": SAVED}},
            {"name": "memory_search", "arguments": {"query": "deploys"}},
            {"name": "memory_list", "arguments": {}},
            {"name": "memory_briefing", "arguments": {}},
            {"name": "memory_timeline", "arguments": {"since": "1d"}},
            {"name": "memory_update", "arguments": {"id": id, "content": "Deploys happen on Fridays"}},
            {"name": "memory_delete", "arguments": {"memory_id": id}},
        ]);
        let mut node = team.host.command("node", &team.host.home());
        node.env("CROSSLORE_KEY", &key).arg(with_packages("tests/team/sdk").join("client.js"));
        node.args([generation, &format!("{}/mcp", team.node.url), &calls.to_string()]);
        let seen: Value = serde_json::from_str(&succeed(node.output().unwrap())).unwrap();

        assert_eq!((&seen["version"], &seen["session"]), (&json!(version), &Value::Null));
        assert_eq!(seen["tools"].as_array().unwrap().len(), 7);
        assert_holds!(seen["instructions"], "<crosslore-briefing>", KNOWN, generation);
        let results = seen["results"].as_array().unwrap();
        let statuses: Vec<_> = results.iter().map(|result| &result["status"]).collect();
        assert_eq!(statuses, ["saved", "found", "ok", "ok", "ok", "proposed", "deleted"]);
        assert_holds!(results[1], KNOWN);
        results[2..5].iter().for_each(|result| assert_holds!(result, KNOWN, SAVED));
        assert_holds!(results[4]["note"], "only facts");
        let facts = team.get(&key, "/list").ok()["results"].take();
        assert_holds!(facts, SAVED, r#""trust":"agent""#, r#""author":"ana""#);
        assert_lacks!(facts, KNOWN);
    }
}

fn a_call_stays_within_its_keys_role_and_project(database: Database) {
    let team = Team::start(database);
    let (ana, bob) = (team.key("app", "ana", "writer"), team.key("app", "bob", "reader"));
    let (id, stranger) = (add(&team, &ana, KNOWN), team.key("site", "cy", "admin"));
    for tool in ["memory_save", "memory_update", "memory_delete"] {
        let result = call(&team, &bob, tool, json!({"id": id, "content": SAVED}));
        assert_holds!(result["error"], "role writer");
    }
    let audit = team.run(&["audit", "--project", "app"]);
    assert_eq!(audit.matches("POST /mcp: forbidden").count(), 3, "{audit}");
    assert_holds!(call(&team, &bob, "memory_search", json!({"query": "deploys"})), KNOWN);

    let secret = format!("The token is {}", made_up_token());
    for (arguments, cause) in [
        (json!({"content": SAVED, "scope": "personal"}), "whole team"),
        (json!({"content": SAVED, "scope": "Global"}), "whole team"),
        (json!({"content": SAVED, "project": "site"}), "only the project app"),
        (json!({"facts": [SAVED, secret]}), "secrets are never stored"),
        (json!({}), "content is required"),
    ] {
        assert_holds!(call(&team, &ana, "memory_save", arguments)["error"], cause);
    }
    assert_eq!(call(&team, &stranger, "memory_list", json!({"project": "app"}))["status"], "error");
    assert_eq!(call(&team, &stranger, "memory_delete", json!({"id": id}))["status"], "not_found");
    assert_eq!(call(&team, &ana, "memory_list", json!({"project": "/work/App"}))["count"], 1);
    assert_eq!(team.get(&ana, "/v1/events").ok()["head"]["seq"], 1);
    assert_unkept(&team, &made_up_token());

    // An agent may correct an agent's save.
    let saved = call(&team, &ana, "memory_save", json!({"content": SAVED}))["memory_id"].take();
    let change = json!({"id": saved, "content": "Invoices are rendered by the billing service"});
    assert_eq!(call(&team, &ana, "memory_update", change)["status"], "updated");
    assert_holds!(team.get(&bob, "/briefing").text, "billing service");
}

#[test]
fn the_transport_answers_as_the_specification_says() {
    let team = Team::start(Database::Sqlite);
    let key = team.key("app", "ana", "reader");
    let hello = json!({"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    let hello = request("initialize", hello);
    let answer = post(&team, &key, &[], &hello);
    assert_eq!(answer.headers["content-type"], "application/json");
    assert!(!answer.headers.contains_key("mcp-session-id"));
    assert_eq!(answer.ok()["result"]["protocolVersion"], "2025-03-26");
    let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    assert_eq!(post(&team, &key, &[], &ready).status, 202);
    assert_eq!(post(&team, &key, &[], &request("ping", json!({}))).ok()["result"], json!({}));
    assert_eq!(post(&team, &key, &[("Origin", "https://example.com")], &hello).status, 403);
    assert_eq!(team.node.call("POST", "/mcp", None, Some(&hello)).status, 401);
    for method in ["GET", "DELETE"] {
        assert_eq!(team.node.call(method, "/mcp", Some(&key), None).status, 405);
    }
    let bearer = format!("Bearer {key}");
    let cut =
        team.node.send("POST", "/mcp", &[("Authorization", &bearer)], b"{\"jsonrpc\"").unwrap();
    assert_eq!((cut.status, &cut.json["error"]["code"]), (400, &json!(-32700)), "{}", cut.text);
    let list = request("tools/list", json!({}));
    let ancient = post(&team, &key, &[("MCP-Protocol-Version", "1999-01-01")], &list);
    assert_eq!(ancient.refusal(), (400, "protocol"));
    assert_eq!(team.run(&["audit"]).matches("POST /mcp: protocol").count(), 2);

    for (version, method, name, status, code) in [
        (MODERN, "tools/call", "memory_list", 200, Value::Null),
        (MODERN, "tools/call", "memory_search", 400, json!(-32020)),
        (MODERN, "tools/sing", "memory_list", 404, json!(-32601)),
        ("2099-01-01", "tools/call", "memory_list", 400, json!(-32022)),
    ] {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let message = request(method, json!({"name": "memory_list", "_meta": meta}));
        let headers =
            [("MCP-Protocol-Version", version), ("Mcp-Method", method), ("Mcp-Name", name)];
        let answer = post(&team, &key, &headers, &message);
        assert_eq!(
            (answer.status, &answer.json["error"]["code"]),
            (status, &code),
            "{}",
            answer.text
        );
    }
}
