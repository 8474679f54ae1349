//! Anthropic's memory tool, a call at a time.

mod commands;
mod example;
mod sharing;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Sandbox, in_repository, succeed};

const FACTS: &str = "/memories/crosslore-facts.md";
const NOTES: &str = "/memories/notes.md";

/// An application at work in a repository.
struct App {
    sandbox: Sandbox,
    folder: PathBuf,
}

impl App {
    fn new() -> Self {
        let (sandbox, folder) = in_repository();
        Self { sandbox, folder }
    }

    #[track_caller]
    fn call(&self, call: Value) -> Value {
        let output = self.sandbox.feed(&self.folder, &["memory-tool"], format!("{call:#}"));
        serde_json::from_str(&succeed(output)).unwrap()
    }

    #[track_caller]
    fn content(&self, call: Value, is_error: bool) -> String {
        let result = self.call(call);
        assert_eq!(result["is_error"], is_error, "{result}");
        result["content"].as_str().unwrap().into()
    }

    #[track_caller]
    fn run(&self, call: Value) -> String {
        self.content(call, false)
    }

    #[track_caller]
    fn refuse(&self, call: Value) -> String {
        self.content(call, true)
    }

    /// The lines that a view shows, without its heading and first column.
    #[track_caller]
    fn read(&self, path: &str) -> Vec<String> {
        let shown = self.run(view(path));
        shown.split('\n').skip(1).map(|line| line.split_once('\t').unwrap().1.into()).collect()
    }

    #[track_caller]
    fn search(&self, query: &str) -> Vec<Value> {
        serde_json::from_value(self.sandbox.json(&self.folder, &["search", query])).unwrap()
    }

    #[track_caller]
    fn crosslore(&self, args: &[&str]) -> String {
        self.sandbox.run(&self.folder, args).trim().into()
    }
}

fn view(path: &str) -> Value {
    json!({"command": "view", "path": path})
}

fn create(path: &str, text: &str) -> Value {
    json!({"command": "create", "path": path, "file_text": text})
}

fn replace(path: &str, old: &str, new: &str) -> Value {
    json!({"command": "str_replace", "path": path, "old_str": old, "new_str": new})
}

fn insert(path: &str, line: i64, text: &str) -> Value {
    json!({"command": "insert", "path": path, "insert_line": line, "insert_text": text})
}

fn delete(path: &str) -> Value {
    json!({"command": "delete", "path": path})
}

fn rename(old: &str, new: &str) -> Value {
    json!({"command": "rename", "old_path": old, "new_path": new})
}
