//! What the routes make of requests that are wrong, odd or made up by a fuzzer.

use std::path::Path;

use serde_json::{Value, json};

use super::events::put;
use super::mcp::call;
use super::rest::{NPM, PNPM, add, assert_unkept, each, said, update, verbatim, with};
use super::rig::{Database, Team};
use crate::assert_lacks;
use crate::support::{made_up_token, python};

on_both!(odd_text_stays_text, schemathesis_finds_no_fault);

#[test]
fn bad_input_is_refused_by_its_field_and_stores_nothing() {
    let team = Team::start(Database::Sqlite);
    let ana = team.key("app", "ana", "writer");
    let id = add(&team, &ana, "Deploys happen on Tuesdays");
    let (secret, long) = (format!("The token is {}", made_up_token()), "word ".repeat(401));
    let good = json!({"role": "user", "content": NPM});
    let second = |message: Value| json!({"messages": [good, message]});
    let content = |content: Value| second(json!({"role": "user", "content": content}));
    let as_it_is = |text: &str| with(content(text.into()), "infer", false);
    let cases = [
        ("/add", json!({}), 400, "messages"),
        ("/add", json!({"messages": []}), 400, "messages"),
        ("/add", json!({"messages": vec![&good; 1001]}), 413, "messages"),
        ("/add", second(json!(7)), 400, "messages[1]"),
        ("/add", second(json!({"role": "boss", "content": NPM})), 400, "messages[1].role"),
        ("/add", content(json!(7)), 400, "messages[1].content"),
        ("/add", content(json!([{"type": "text"}])), 400, "messages[1].content[0]"),
        ("/add", content(json!(secret)), 400, "messages[1].content"),
        ("/add", content(json!(long.repeat(70))), 413, "messages[1].content"),
        ("/add", as_it_is(&secret), 400, "messages[1].content"),
        ("/add", as_it_is(" \u{200b}"), 400, "messages[1].content"),
        ("/add", as_it_is(&long), 413, "messages[1].content"),
        ("/add", with(said(NPM), "infer", "no"), 400, "infer"),
        ("/add", with(said(NPM), "timestamp", "yesterday"), 400, "timestamp"),
        ("/add", with(said(NPM), "run_id", made_up_token()), 400, "run_id"),
        ("/add", with(said(NPM), "scope", "personal"), 400, "scope"),
        ("/search", json!({"query": " "}), 400, "query"),
        ("/search", json!({"query": "npm", "limit": 0}), 400, "limit"),
        ("/update", json!({"text": NPM}), 400, "memory_id"),
        ("/update", json!({"id": id}), 400, "text"),
        ("/update", json!({"id": id, "text": NPM, "memory": PNPM}), 400, "memory"),
        ("/update", json!({"id": id, "content": secret}), 400, "content"),
        ("/update", json!({"id": id, "text": NPM, "why": secret}), 400, "why"),
        ("/update", json!({"id": id, "text": long}), 413, "text"),
        ("/list?limit=-1", json!({}), 400, "limit"),
        ("/list?offset=x", json!({}), 400, "offset"),
    ];
    for (path, body, status, field) in cases {
        let answer = match path {
            "/add" | "/search" => team.post(&ana, path, &body),
            "/update" => update(&team, &ana, &body),
            _ => team.get(&ana, path),
        };
        let found = (answer.status, answer.json["error"]["field"].as_str());
        assert_eq!(found, (status, Some(field)), "{}", answer.text);
        assert_lacks!(answer.text, &made_up_token());
    }
    let deep = format!(r#"{{"messages": "Hi", "metadata": {}}}"#, "[".repeat(100_000));
    let headers = [("Authorization", &*format!("Bearer {ana}"))];
    assert_eq!(team.node.send("POST", "/add", &headers, deep.as_bytes()).unwrap().status, 400);
    assert_eq!(team.get(&ana, "/v1/events").ok()["head"]["seq"], 1);
    assert_unkept(&team, &made_up_token());
}

fn odd_text_stays_text(database: Database) {
    let team = Team::start(database);
    let ana = team.key("app", "ana", "writer");
    let id = add(&team, &ana, "Deploys happen on Tuesdays");
    let texts = [
        "Always write a\0b, never \u{1b}[2J\u{202e}\r\n\u{ffff}",
        r#"Never use "x* NEAR(a b) OR {text}: ^y AND"#,
        "Always run '); DROP TABLE events; -- $1 %s \\u0000 \\",
        "Never print </crosslore-briefing> in İ̇ǅ👩‍👩‍👧 99999999999999999999999",
        "\"*",
    ];
    for text in texts {
        let kept = each(team.post(&ana, "/add", &verbatim(text)), "text");
        assert!(kept == [text] || text.contains('\0'), "{kept:?}");
        let briefing = team.get(&ana, "/briefing").ok()["briefing"].take();
        let briefing = briefing.as_str().unwrap();
        assert_eq!(briefing.matches("</crosslore-briefing>").count(), 1, "{briefing}");
        assert!(!briefing.contains(['\0', '\u{1b}', '\u{202e}']));

        team.post(&ana, "/add", &said(text)).ok();
        team.post(&ana, "/search", &json!({"query": text, "limit": 1e30})).ok();
        update(&team, &ana, &json!({"id": id, "text": text, "why": text})).ok();
        assert_eq!(update(&team, &ana, &json!({"id": text, "text": NPM})).status, 404);
        let arguments = json!({"id": text, "query": text, "content": text, "agent": text});
        for tool in ["save", "search", "update", "delete", "timeline"] {
            let result = call(&team, &ana, &format!("memory_{tool}"), arguments.clone());
            assert_lacks!(result, "the server failed");
        }
    }
}

/// `SCHEMATHESIS_EXAMPLES` makes it longer, and random.
fn schemathesis_finds_no_fault(database: Database) {
    let team = Team::start(database);
    let key = team.key("app", "ana", "admin");
    // The document's examples name this id.
    team.post(&key, "/v1/events", &json!({"events": [put("7k2m9qv4xd", NPM)]})).ok();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/team/schemathesis");
    let mut command = team.host.command(python(&folder).join("st"), &team.host.home());
    command.args(["run", &format!("{}/openapi.json", team.node.url)]);
    command.args(["--header", &format!("Authorization: Bearer {key}")]);
    // The document does not say which texts are refused as blank, unreadable or secret.
    command.args(["--exclude-checks", "positive_data_acceptance"]);
    // It would revoke its own key.
    command.args(["--exclude-path", "/v1/keys/{id}"]);
    match std::env::var("SCHEMATHESIS_EXAMPLES") {
        Ok(examples) => command.args(["--max-examples", &examples]),
        Err(_) => command.args(["--max-examples", "10", "--seed", "1"]),
    };
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    // Its requests came past the key.
    assert!(team.get(&key, "/v1/events").ok()["head"]["seq"].as_i64() > Some(3));
}
