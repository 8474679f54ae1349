//! A session in Claude Code's format, for tests that need many turns or a fault at a chosen moment.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::atomic::{AtomicUsize, Ordering};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Sandbox, start, succeed};

static NEXT_ID: AtomicUsize = AtomicUsize::new(1);

pub struct Chat<'a> {
    sandbox: &'a Sandbox,
    folder: PathBuf,
    pub id: String,
    pub transcript: PathBuf,
    /// Whose hook is called.
    pub agent: &'static str,
    /// The date of the records; now, if none.
    pub date: Option<&'static str>,
}

fn new_id() -> String {
    format!("00000000-0000-4000-8000-{:012}", NEXT_ID.fetch_add(1, Ordering::Relaxed))
}

impl<'a> Chat<'a> {
    pub fn new(sandbox: &'a Sandbox, folder: &Path) -> Self {
        let id = new_id();
        let transcript = sandbox.folder(".claude/projects/any").join(format!("{id}.jsonl"));
        Self { sandbox, folder: folder.into(), id, transcript, agent: "claude", date: None }
    }

    pub fn dated(self, date: &'static str) -> Self {
        Self { date: Some(date), ..self }
    }

    /// Writes a record with the usual fields and `fields`.
    pub fn record(&self, fields: Value) -> &Self {
        let at = self.date.map_or_else(|| Timestamp::now().to_string(), String::from);
        let record = json!({"uuid": new_id(), "sessionId": self.id, "cwd": self.folder, "timestamp": at, "isSidechain": false});
        let mut file = File::options().create(true).append(true).open(&self.transcript).unwrap();
        file.write_all(format!("{}\n", merge(record, fields)).as_bytes()).unwrap();
        self
    }

    pub fn prompt(&self, text: &str) -> &Self {
        self.record(json!({"type": "user", "promptSource": "typed", "message": {"role": "user", "content": text}}))
    }

    pub fn reply(&self, text: &str) -> &Self {
        self.assistant(json!({"type": "text", "text": text}))
    }

    pub fn tool(&self, name: &str, input: Value, output: &str, is_error: bool) -> &Self {
        let id = new_id();
        self.assistant(json!({"type": "tool_use", "id": id, "name": name, "input": input}));
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error});
        self.record(json!({"type": "user", "message": {"role": "user", "content": [result]}}))
    }

    /// A prompt, with its hook.
    pub fn ask(&self, text: &str) -> &Self {
        self.hook("UserPromptSubmit", json!({"prompt": text}));
        self.prompt(text)
    }

    pub fn edit(&self, file: &str) -> &Self {
        let file = self.folder.join(file);
        let result = format!("The file {} has been updated successfully.", file.display());
        self.tool("Edit", json!({"file_path": file}), &result, false)
    }

    pub fn pass(&self, command: &str) -> &Self {
        self.tool("Bash", json!({"command": command}), "ok", false)
    }

    pub fn fail(&self, command: &str, output: &str) -> &Self {
        self.tool("Bash", json!({"command": command}), &format!("Exit code 1\n{output}"), true)
    }

    /// Each with its status.
    pub fn todos(&self, todos: &[(&str, &str)]) -> &Self {
        let todos = todos.iter().map(|(text, status)| json!({"content": text, "status": status}));
        self.tool("TodoWrite", json!({"todos": todos.collect::<Vec<_>>()}), "Done.", false)
    }

    fn assistant(&self, block: Value) -> &Self {
        self.record(
            json!({"type": "assistant", "message": {"role": "assistant", "content": [block]}}),
        )
    }

    /// A whole turn that the agent acknowledges. Returns what the stop hook printed.
    pub fn tell(&self, text: &str) -> Value {
        self.prompt(text).reply("OK.").stop()
    }

    pub fn stop(&self) -> Value {
        self.hook("Stop", json!({}))
    }

    /// What the model is told, which is empty if nothing.
    pub fn start(&self, source: &str) -> String {
        let output = self.hook("SessionStart", json!({"source": source}));
        output["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
    }

    /// What the hook printed, or null. It must succeed, and keep standard error empty.
    #[track_caller]
    pub fn hook(&self, event: &str, fields: Value) -> Value {
        let output = self.start_hook(event, fields).wait_with_output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let printed = succeed(output);
        if printed.is_empty() { Value::Null } else { serde_json::from_str(&printed).unwrap() }
    }

    pub fn start_hook(&self, event: &str, fields: Value) -> Child {
        let mut command = self.sandbox.command(self.sandbox.binary(), &self.sandbox.home());
        start(command.args(["hook", self.agent]), self.payload(event, fields).to_string())
    }

    pub fn payload(&self, event: &str, fields: Value) -> Value {
        let usual = json!({"hook_event_name": event, "session_id": self.id, "transcript_path": self.transcript, "cwd": self.folder});
        merge(usual, fields)
    }
}

fn merge(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}
