//! Cursor's tool calls, which go by one name in transcripts and by others in the database.

use std::path::PathBuf;

use crosslore_memory::Act;

use crate::json::{Json, Object};
use crate::text::{self, OWN_SERVER};
use crate::todos;

const EDITING: &[&str] = &[
    "Delete",
    "Edit",
    "MultiEdit",
    "StrReplace",
    "Write",
    "delete_file",
    "edit_file",
    "edit_file_v2",
    "search_replace",
    "write",
];
const PATH_FIELDS: [&str; 4] = ["path", "file_path", "target_file", "relativeWorkspacePath"];

/// A call in a transcript. Its end is not recorded, so a change is taken to have been made, and a
/// command, which may well have failed, is left out.
pub fn begun(tool: &str, input: Json) -> Vec<Act> {
    start(tool, input).into_iter().chain(changes(tool, input)).collect()
}

/// A call in the database.
pub fn recorded(call: &Object) -> Vec<Act> {
    let tool = call.text("name");
    // Each of these is JSON, or JSON in a string.
    let texts = ["params", "rawArgs", "result"].map(|field| (call.get(field), call.text(field)));
    let [params, raw, result] =
        texts.each_ref().map(|(value, text)| Json::parse(text).unwrap_or(*value));
    let (result, verdict) = (result.object(), call.object("additionalData").text("status"));
    let is_refused = result.flag("rejected")
        || call.text("userDecision") == "rejected"
        || matches!(&*verdict, "rejected" | "cancelled");
    let outcome = match &*tool {
        _ if call.text("status") != "completed" || is_refused => Vec::new(),
        "run_terminal_cmd" | "run_terminal_command_v2" => {
            let line = [params, raw].iter().find_map(|input| input.object().string("command"));
            let code = exit_code(&result, &verdict);
            let output = || result.text("output").into_owned();
            line.zip(code)
                .and_then(|(line, code)| text::command(&line, code, output))
                .into_iter()
                .collect()
        }
        _ if verdict == "error" => Vec::new(),
        "todo_write" if result.has("finalTodos") => {
            planned(result.get("finalTodos"), true).into_iter().collect()
        }
        _ => {
            let mut found = [raw, params].into_iter().map(|input| changes(&tool, input));
            found.find(|changes| !changes.is_empty()).unwrap_or_default()
        }
    };
    start(&tool, params).into_iter().chain(outcome).collect()
}

/// A command may be `completed` and have no code although it failed, so that proves no success.
fn exit_code(result: &Object, verdict: &str) -> Option<i64> {
    let recorded = result.integer("exitCodeV2").or_else(|| result.integer("exitCode"));
    let code = recorded.or(match verdict {
        "success" => Some(0),
        "error" => Some(1),
        _ => None,
    });
    code.filter(|_| {
        !result.flag("poppedOutIntoBackground") && !result.flag("isRunningInBackground")
    })
}

/// An MCP server's tool has the server in its name, or in its input.
fn start(tool: &str, input: Json) -> Option<Act> {
    let server = input.object().text("server");
    (!tool.contains(OWN_SERVER) && !server.ends_with(OWN_SERVER)).then_some(Act::ToolCall)
}

fn changes(tool: &str, input: Json) -> Vec<Act> {
    let fields = input.object();
    let paths = match tool {
        "TodoWrite" | "todo_write" => {
            return planned(fields.get("todos"), !fields.flag("merge")).into_iter().collect();
        }
        "ApplyPatch" | "apply_patch" => text::patched_files(&input.text_under(&["", "patch"])),
        _ if EDITING.contains(&tool) => {
            let path = PATH_FIELDS.iter().find_map(|field| fields.string(field));
            path.map(PathBuf::from).into_iter().collect()
        }
        _ => Vec::new(),
    };
    paths.into_iter().map(Act::Edit).collect()
}

fn planned(list: Json, is_whole: bool) -> Option<Act> {
    let item = |(index, item): (usize, Object)| {
        let key = item.string("id").unwrap_or_else(|| (index + 1).to_string());
        todos::item(&key, &item.text("content"), &item.text("status"))
    };
    let items = list.items().map(Json::object).enumerate().map(item).collect();
    list.is_list().then_some(Act::Todos { items, is_whole })
}
