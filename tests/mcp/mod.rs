//! The MCP server over real stdio, in both generations of the protocol.

mod alone;

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Chat, Sandbox, in_repository, made_up_token, texts};
use crate::{assert_holds, assert_lacks};

pub struct Client {
    server: Child,
    output: BufReader<ChildStdout>,
    /// Sent with each request by a client that has no handshake.
    meta: Option<Value>,
    pub instructions: String,
}

impl Client {
    fn start(sandbox: &Sandbox, folder: &Path, flags: &[&str], meta: Option<Value>) -> Self {
        let mut command = sandbox.command(sandbox.binary(), folder);
        let mut server = command
            .arg("mcp")
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            output: BufReader::new(server.stdout.take().unwrap()),
            server,
            meta,
            instructions: String::new(),
        }
    }

    pub fn with_handshake(sandbox: &Sandbox, folder: &Path, name: &str) -> Self {
        Self::set_up_for(sandbox, folder, name, &[])
    }

    fn set_up_for(sandbox: &Sandbox, folder: &Path, name: &str, flags: &[&str]) -> Self {
        let mut client = Self::start(sandbox, folder, flags, None);
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": name, "version": "1"}});
        let result = &client.request("initialize", hello)["result"];
        assert_eq!(result["protocolVersion"], "2025-06-18");
        client.instructions = result["instructions"].as_str().unwrap().into();
        assert_holds!(client.instructions, "memory_save");
        client.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        client
    }

    fn without_handshake(sandbox: &Sandbox, folder: &Path) -> Self {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": "claude-code", "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let mut client = Self::start(sandbox, folder, &[], Some(meta));
        let result = &client.request("server/discover", json!({}))["result"];
        client.instructions = result["instructions"].as_str().unwrap().into();
        assert_holds!(result["supportedVersions"], "2026-07-28", "2025-06-18");
        client
    }

    fn send(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn request(&mut self, method: &str, mut params: Value) -> Value {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.send(
            &json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params})
                .to_string(),
        );
        let mut replies = (&mut self.output)
            .lines()
            .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        replies.find(|reply| reply["id"] == method).expect("the server left")
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result =
            &self.request("tools/call", json!({"name": tool, "arguments": arguments}))["result"];
        let answer: Value =
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(result["isError"] == true, answer["status"] == "error");
        answer
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}

#[test]
fn both_generations_list_the_tools_and_save_and_search() {
    for has_handshake in [true, false] {
        let (sandbox, app) = in_repository();
        let mut client = if has_handshake {
            Client::with_handshake(&sandbox, &app, "claude-code")
        } else {
            Client::without_handshake(&sandbox, &app)
        };
        let tools = client.request("tools/list", json!({}));
        let names: Vec<_> =
            tools["result"]["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
        assert_eq!(
            json!(names),
            json!([
                "memory_save",
                "memory_search",
                "memory_update",
                "memory_delete",
                "memory_list",
                "memory_briefing",
                "memory_timeline"
            ])
        );

        let saved = client.call(
            "memory_save",
            json!({"content": "Queries live in src/db.rs", "importance": 0.9, "entities": ["db"]}),
        );
        let found = client.call(
            "memory_search",
            json!({"query": "src/db.rs \"", "top_k": "3", "include_related": true}),
        );
        assert_eq!(
            json!([saved["status"], found["status"], found["count"]]),
            json!(["saved", "found", 1])
        );
        let fact = sandbox.json(&app, &["show", saved["memory_id"].as_str().unwrap()]);
        assert_eq!(
            json!([fact["id"], fact["trust"], fact["agent"]]),
            json!([found["memories"][0]["id"], "agent", "claude"])
        );
    }
}

#[test]
fn update_and_delete_take_both_spellings_and_delete_only_retires() {
    let (sandbox, app) = in_repository();
    let mut client = Client::with_handshake(&sandbox, &app, "editor");
    let saved = client.call(
        "memory_save",
        json!({"facts": ["The port is 80", "The host is one"], "content": null}),
    );
    let (port, host) = (&saved["memory_ids"][0], &saved["memory_ids"][1]);
    assert_eq!(
        client.call(
            "memory_update",
            json!({"memory_id": port, "new_content": "The port is 81", "reason": "moved"})
        )["status"],
        "updated"
    );
    assert_eq!(
        client.call("memory_update", json!({"id": host, "content": "The host is two"}))["memory_id"],
        *host
    );
    assert_eq!(texts(&sandbox.facts(&app)), ["The host is two", "The port is 81"]);
    assert_eq!(
        client.call("memory_list", json!({"limit": 1}))["memories"][0]["content"],
        "The host is two"
    );

    assert_eq!(client.call("memory_delete", json!({"memory_id": port}))["status"], "deleted");
    assert_eq!(client.call("memory_delete", json!({"id": host}))["status"], "deleted");
    assert_eq!(client.call("memory_delete", json!({"id": "nothing"}))["status"], "not_found");
    assert_eq!(client.call("memory_list", json!({}))["count"], 0);
    assert_eq!(sandbox.json(&app, &["list", "--status", "retired"]).as_array().unwrap().len(), 2);
}

#[test]
fn bad_calls_get_an_error_that_names_the_cause_and_the_server_goes_on() {
    let (sandbox, app) = in_repository();
    let mut client = Client::with_handshake(&sandbox, &app, "editor");
    client.send("not json");
    assert_eq!(
        client.request("tools/call", json!({"name": "memory_rules"}))["error"]["code"],
        -32602
    );
    for (tool, arguments, cause) in [
        ("memory_save", json!({}), "content is required"),
        ("memory_save", json!({"content": ["a"]}), "content must be a string"),
        ("memory_save", json!({"facts": ["fine", made_up_token()]}), "GitHub token"),
        ("memory_save", json!({"content": "a", "kind": "rule"}), "convention"),
        ("memory_search", json!({"query": "a", "top_k": "many"}), "top_k must be a number"),
        ("memory_update", json!({"id": "nothing", "content": "a"}), "no fact has the id"),
    ] {
        assert_holds!(client.call(tool, arguments)["error"], cause);
    }
    assert_eq!(client.call("memory_list", json!({}))["count"], 0);
    sandbox.run(&app, &["pause"]);
    assert_holds!(client.call("memory_save", json!({"content": "a"}))["error"], "paused");
}

#[test]
fn an_agent_does_not_stray_into_another_project_or_bring_back_what_the_user_removed() {
    let (sandbox, app) = in_repository();
    let other = sandbox.repository("other");
    Chat::new(&sandbox, &other).tell("Never deploy zanzibar on Fridays.");
    let mut client = Client::with_handshake(&sandbox, &app, "editor");
    assert_lacks!(client.call("memory_search", json!({"query": "zanzibar"})), "Fridays");
    assert_eq!(
        client.call("memory_delete", json!({"id": sandbox.facts(&other)[0]["id"]}))["status"],
        "not_found"
    );

    for (command, text) in [("forget", "We use npm"), ("retire", "We use yarn")] {
        sandbox.run(&app, &[command, sandbox.run(&app, &["add", text]).trim()]);
        assert_holds!(
            client.call("memory_save", json!({"content": text}))["error"],
            "bring it back"
        );
    }
}
