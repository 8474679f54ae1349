//! remem, in a throwaway home of its own, with the first of the same facts.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::timing::Timings;
use crate::year::Year;

/// It needs minutes to save a few thousand.
const MAX_FACTS: usize = 1000;

pub struct Rival {
    binary: PathBuf,
    sandbox: Sandbox,
    app: PathBuf,
}

impl Rival {
    pub fn seeded(binary: &str, year: &Year) -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.variables = vec![
            // Otherwise it briefs no saved memory.
            ("REMEM_CURRENT_CONTEXT_GATE", "shadow".into()),
            // Like ours, and its quicker mode.
            ("REMEM_ALLOW_PLAINTEXT_DB", "1".into()),
            ("REMEM_SAVE_MEMORY_LOCAL_COPY", "0".into()),
        ];
        let binary = std::path::absolute(binary).unwrap();
        let rival = Self { binary, app: sandbox.repository("app"), sandbox };
        rival.save(&year.sandbox.facts(&year.app));
        rival
    }

    pub fn time(&self, round: usize, timings: &mut Timings) {
        let payload = json!({
            "hook_event_name": "SessionStart", "source": "startup", "session_id": format!("round-{round}"),
            "cwd": self.app,
        });
        let mut command = self.command("remem-hook", &["context", "--host", "claude-code"]);
        let briefing = timings.feed("The rival's session start", &mut command, &payload);
        assert!(briefing.contains("Note "), "{briefing}");
    }

    fn save(&self, facts: &[Value]) {
        let mut command = self.command("remem", &["mcp"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = command.spawn().unwrap();
        let mut input = server.stdin.take().unwrap();
        let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut send = |method, params, id: Option<usize>| {
            let mut message = json!({"jsonrpc": "2.0", "method": method, "params": params});
            message.as_object_mut().unwrap().extend(id.map(|id| ("id".into(), id.into())));
            writeln!(input, "{message}").unwrap();
            let reply = id.map(|_| replies.next().unwrap().unwrap()).unwrap_or_default();
            assert!(
                !reply.contains(r#""error":"#) && !reply.contains(r#""isError":true"#),
                "{reply}"
            );
        };
        let client = json!({"name": "benchmark", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        send("initialize", hello, Some(0));
        send("notifications/initialized", json!({}), None);
        for (id, fact) in (1..=MAX_FACTS).zip(facts) {
            let arguments = json!({
                "text": fact["text"], "title": format!("Note {id}"), "project": self.app,
                "memory_type": "decision",
            });
            send("tools/call", json!({"name": "save_memory", "arguments": arguments}), Some(id));
        }
        drop(input);
        server.wait().unwrap();
    }

    /// `cargo install` puts its two programs side by side.
    fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = self.sandbox.command(self.binary.with_file_name(program), &self.app);
        command.args(args);
        command
    }
}
