//! Codex's review of hooks, done through its own app server as its terminal UI does.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::model::Model;
use super::programs::program;
use super::turn::Running;
use super::{Agent, launch};
use crate::support::Sandbox;

impl Sandbox {
    /// The hooks as Codex sees them, each with its `key`, `currentHash` and `trustStatus`.
    pub fn codex_hooks(&self) -> Vec<Value> {
        let listing = &self.ask_codex("hooks/list", json!({ "cwds": [self.home()] }))["data"][0];
        assert_eq!((&listing["warnings"], &listing["errors"]), (&json!([]), &json!([])));
        listing["hooks"].as_array().unwrap().clone()
    }

    /// The person chooses "Trust all and continue".
    pub fn trust_codex_hooks(&self) {
        let state = |hook: &Value| {
            (
                hook["key"].as_str().unwrap().to_owned(),
                json!({ "trusted_hash": hook["currentHash"] }),
            )
        };
        let states: Value = self.codex_hooks().iter().map(state).collect();
        let edit = json!({ "keyPath": "hooks.state", "value": states, "mergeStrategy": "upsert" });
        self.ask_codex("config/batchWrite", json!({ "edits": [edit] }));
    }

    fn ask_codex(&self, method: &str, params: Value) -> Value {
        let model = Model::start(Agent::Codex, &[]);
        let mut command = self.command(program(Agent::Codex), &self.home());
        launch::codex_settings(&mut command, &model.url());
        command
            .arg("app-server")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = Running(command.spawn().unwrap());
        for message in [
            json!({ "id": 1, "method": "initialize", "params": { "clientInfo": { "name": "tests", "version": "0" } } }),
            json!({ "method": "initialized" }),
            json!({ "id": 2, "method": method, "params": params }),
        ] {
            writeln!(server.0.stdin.as_mut().unwrap(), "{message}").unwrap();
        }
        let lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
        let mut replies = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        let reply =
            replies.find(|reply| reply["id"] == 2).expect("the app server ended without a reply");
        reply.get("result").unwrap_or_else(|| panic!("{method} failed: {reply}")).clone()
    }
}
