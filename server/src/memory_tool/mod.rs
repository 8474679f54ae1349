//! Anthropic's `memory_20250818` tool: six commands on the files under `/memories`.

mod edit;
mod path;
mod view;

use anyhow::{Context, Result, ensure};
use crosslore_memory::{Files, Project, Store, redact};
use serde::Deserialize;
use serde_json::{Value, json};

use path::{resolve, writable};

#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
enum Command {
    View { path: String, view_range: Option<[Line; 2]> },
    Create { path: String, file_text: String },
    StrReplace { path: String, old_str: String, new_str: Option<String> },
    Insert { path: String, insert_line: Line, insert_text: String },
    Delete { path: String },
    Rename { old_path: String, new_path: String },
}

/// A line's number. Models also send `"3"` and `3.0`.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Line(i64);

impl TryFrom<Value> for Line {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let whole = number.filter(|number| number.fract() == 0.0);
        whole
            .map(|number| Self(number as i64))
            .ok_or_else(|| format!("{value} is not a line number"))
    }
}

/// Runs `call`, which is a `tool_use` block or only its input, for the application `agent`.
pub fn run(store: &Store, project: &Project, agent: &str, call: &Value) -> Result<String> {
    crate::ensure_unpaused(project)?;
    let input = call.get("input").unwrap_or(call);
    ensure!(input.is_object(), "give the tool's input, or its tool_use block, as a JSON object");
    let command = Command::deserialize(input).context("this is not a call of the memory tool")?;
    command.run(&store.files(project, agent))
}

/// The `tool_result` block that answers `call`.
pub fn result(call: &Value, outcome: &Result<String>) -> Value {
    let content = match outcome {
        Ok(text) => text.clone(),
        Err(error) => redact(&format!("Error: {error:#}")).into(),
    };
    let mut result =
        json!({"type": "tool_result", "content": content, "is_error": outcome.is_err()});
    if let Some(id) = call.get("id") {
        result["tool_use_id"] = id.clone();
    }
    result
}

impl Command {
    fn run(self, files: &Files) -> Result<String> {
        match self {
            Self::View { path, view_range } => view::view(
                files,
                &resolve(&path)?,
                view_range.map(|range| range.map(|line| line.0)),
            ),
            Self::Create { path, file_text } => {
                let path = writable(&path)?;
                files.create(&path, &file_text)?;
                Ok(format!("File created successfully at: {path}"))
            }
            Self::StrReplace { path, old_str, new_str } => {
                edit::replace(files, &writable(&path)?, &old_str, &new_str.unwrap_or_default())
            }
            Self::Insert { path, insert_line, insert_text } => {
                let path = writable(&path)?;
                files.edit(&path, |text| edit::inserted(text, insert_line.0, &insert_text))?;
                Ok(format!("The file {path} has been edited."))
            }
            Self::Delete { path } => {
                let path = writable(&path)?;
                files.delete(&path)?;
                Ok(format!("Successfully deleted {path}"))
            }
            Self::Rename { old_path, new_path } => {
                let (from, to) = (writable(&old_path)?, writable(&new_path)?);
                files.rename(&from, &to)?;
                Ok(format!("Successfully renamed {from} to {to}"))
            }
        }
    }
}
