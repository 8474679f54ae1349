//! What the parts of OpenCode's messages say was done.

use std::path::PathBuf;

use crosslore_memory::Act;

use super::progress::{Author, Part};
use super::templates::Templates;
use crate::json::Object;
use crate::text::{self, OWN_SERVER};
use crate::todos;

const SHELL_ESCAPE: &str = "The following tool was executed by the user";
const REFUSAL: &str =
    "The user rejected permission to use this specific tool call with the following feedback:";

/// False while text is streaming or a tool is running.
pub fn is_settled(part: &Object) -> bool {
    match &*part.text("type") {
        "text" => !part.has("time") || part.object("time").has("end"),
        "tool" => matches!(&*part.object("state").text("status"), "completed" | "error"),
        _ => true,
    }
}

pub fn announces_shell_escape(part: &Object) -> bool {
    part.flag("synthetic") && part.text("text") == SHELL_ESCAPE
}

pub fn acts(part: &Part, templates: &Templates) -> Vec<Act> {
    match part.author {
        Author::User => from_user(&part.data, templates).into_iter().collect(),
        Author::Assistant => from_assistant(&part.data),
        Author::ShellEscape | Author::Summariser => Vec::new(),
    }
}

fn from_user(part: &Object, templates: &Templates) -> Option<Act> {
    // Our plugin marks the text that a slash command expands to.
    if !is_prose(part) || part.object("metadata").text("crosslore") == "template" {
        return None;
    }
    let text = part.text("text");
    if templates.expand_to(&text) {
        return None;
    }
    text::prompt(unquoted(&text).as_deref().unwrap_or(&text))
}

fn from_assistant(part: &Object) -> Vec<Act> {
    if is_prose(part) {
        return text::reply(&part.text("text")).into_iter().collect();
    }
    let tool = part.text("tool");
    if part.text("type") != "tool" || is_ours(&tool) {
        return Vec::new();
    }
    let state = part.object("state");
    let outcome = match &*state.text("status") {
        "completed" => outcome(&tool, &state),
        "error" => feedback(&tool, &state).into_iter().collect(),
        _ => Vec::new(),
    };
    [Act::ToolCall].into_iter().chain(outcome).collect()
}

fn is_prose(part: &Object) -> bool {
    part.text("type") == "text" && !part.flag("synthetic") && !part.flag("ignored")
}

/// The tools of an MCP server are named `SERVER_TOOL`.
pub fn is_ours(tool: &str) -> bool {
    tool.split_once('_').is_some_and(|(server, _)| server == OWN_SERVER)
}

/// `opencode run` wraps an argument that has a space in quotes, and escapes those inside it.
fn unquoted(text: &str) -> Option<String> {
    let inner = text.trim_end().strip_prefix('"')?.strip_suffix('"')?;
    let is_one_argument = inner.contains(' ') && !inner.replace("\\\"", "").contains('"');
    is_one_argument.then(|| inner.replace("\\\"", "\""))
}

fn outcome(tool: &str, state: &Object) -> Vec<Act> {
    let (input, metadata) = (state.object("input"), state.object("metadata"));
    let edits = |paths: Vec<PathBuf>| paths.into_iter().map(Act::Edit).collect();
    match tool {
        "bash" => {
            let output = || state.text("output").replace("(no output)", "");
            let command = |code| text::command(&input.text("command"), code, output);
            metadata.integer("exit").and_then(command).into_iter().collect()
        }
        "edit" | "multiedit" | "write" => {
            edits(input.string("filePath").map(PathBuf::from).into_iter().collect())
        }
        "apply_patch" | "patch" => edits(text::patched_files(&input.text("patchText"))),
        "todowrite" => todos::listed(input.get("todos"), "content").into_iter().collect(),
        "question" => input
            .objects("questions")
            .zip(metadata.get("answers").items())
            .filter_map(|(asked, given)| text::answer(&asked.text("question"), &given.joined(", ")))
            .collect(),
        _ => Vec::new(),
    }
}

/// What the person typed on refusing a call. An MCP server words its own errors and could pose as
/// the person, so only built-in tools count.
fn feedback(tool: &str, state: &Object) -> Option<Act> {
    if tool.contains('_') && tool != "apply_patch" {
        return None;
    }
    text::prompt(state.text("error").trim_start_matches("Error: ").strip_prefix(REFUSAL)?)
}
