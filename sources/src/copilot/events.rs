//! What Copilot CLI's events say was done.

use std::path::PathBuf;

use crosslore_memory::Act;
use serde::{Deserialize, Serialize};

use super::todos;
use crate::json::Object;
use crate::jsonl::{Call, Dialect, Intent, OpenCalls};
use crate::key::{is_uuid, key};
use crate::prompt::after_slash_command;
use crate::text::{self, OWN_SERVER};

#[derive(Default, Serialize, Deserialize)]
pub struct Events {
    /// The acts so far of the current line.
    #[serde(skip)]
    in_line: u64,
}

impl Dialect for Events {
    fn calls(line: &Object) -> Vec<Call> {
        if line.text("type") != "tool.execution_start" || is_of_subagent(line) {
            return Vec::new();
        }
        let call = line.object("data");
        let pair = call.string("toolCallId").zip(intent(&call));
        pair.map(|(id, intent)| Call { id, intent }).into_iter().collect()
    }

    fn acts(&mut self, line: &Object, open: &mut OpenCalls) -> Vec<Act> {
        self.in_line = 0;
        if is_of_subagent(line) {
            return Vec::new();
        }
        let data = line.object("data");
        let act = match &*line.text("type") {
            "user.message" if is_typed(&data) => {
                text::prompt(after_slash_command(data.text("content").trim()))
            }
            "assistant.message" => text::reply(&data.text("content")),
            "permission.completed" => reason_for_refusal(&data.object("result")),
            "session.task_complete" => text::reply(&data.text("summary")),
            "tool.execution_start" if !is_ours(&data) => Some(Act::ToolCall),
            "tool.execution_complete" => {
                return outcome(open.close(&data.text("toolCallId")), &data);
            }
            _ => None,
        };
        act.into_iter().collect()
    }

    fn key(&mut self, line: &Object, act: &Act, _: &str) -> String {
        self.in_line += 1;
        let id = line.text("id");
        let time = if is_uuid(&id) { "".into() } else { line.text("timestamp") };
        key(&format!("{id} {time} {}", self.in_line), act)
    }
}

fn reason_for_refusal(verdict: &Object) -> Option<Act> {
    text::prompt(&verdict.text("feedback"))
        .filter(|_| verdict.text("kind") == "denied-interactively-by-user")
}

fn is_of_subagent(line: &Object) -> bool {
    line.has("agentId") || line.object("data").has("parentToolCallId")
}

/// Skills, other agents and the client itself send messages too, and name their source.
pub fn is_typed(message: &Object) -> bool {
    matches!(&*message.text("source"), "" | "user") && !message.flag("isAutopilotContinuation")
}

/// The tools of an MCP server are named `SERVER-TOOL`.
pub fn is_ours(call: &Object) -> bool {
    let by_name = || Some(call.text("toolName").rsplit_once('-')?.0.to_owned());
    call.string("mcpServerName").or_else(by_name).is_some_and(|server| server == OWN_SERVER)
}

pub fn is_compaction(line: &Object) -> bool {
    let is_lost = match &*line.text("type") {
        "session.compaction_complete" => line.object("data").flag("success"),
        "session.context_cleared" => true,
        _ => false,
    };
    is_lost && !is_of_subagent(line)
}

pub fn intent(call: &Object) -> Option<Intent> {
    let arguments = call.object("arguments");
    Some(match &*call.text("toolName") {
        "bash" | "powershell" => Intent::Run(arguments.string("command")?),
        "str_replace_editor" if arguments.text("command") == "view" => return None,
        "create" | "edit" | "str_replace_editor" => {
            Intent::Edit(vec![arguments.string("path")?.into()])
        }
        "apply_patch" => {
            let patch = call.get("arguments").text_under(&["", "input", "patch"]);
            Intent::Edit(text::patched_files(&patch))
        }
        "ask_user" => Intent::Ask(vec![(String::new(), arguments.string("question")?)]),
        "sql" => Intent::Plan(todos::change(&arguments.text("query"))?),
        _ => return None,
    })
}

fn outcome(intent: Option<Intent>, end: &Object) -> Vec<Act> {
    if !end.flag("success") || end.flag("isUserRequested") {
        return Vec::new();
    }
    let output = end.object("result").text("content");
    let path = |edit: Object| edit.string("path").map(PathBuf::from);
    let edited: Vec<_> = end.objects("fileEdits").filter_map(path).collect();
    let act = match intent {
        Some(Intent::Run(line)) => {
            let (printed, stated) = split_status(&output);
            let code = end.object("shellExecution").integer("exitCode").or(stated);
            code.and_then(|code| text::command(&line, code, || printed.to_owned()))
        }
        Some(Intent::Edit(paths)) if edited.is_empty() => {
            return paths.into_iter().map(Act::Edit).collect();
        }
        Some(Intent::Ask(questions)) => {
            let openings = ["User selected: ", "User responded: "];
            let answer = openings.iter().find_map(|opening| output.strip_prefix(opening));
            questions.first().zip(answer).and_then(|((_, asked), given)| text::answer(asked, given))
        }
        Some(Intent::Plan(change)) => Some(change),
        _ => None,
    };
    edited.into_iter().map(Act::Edit).chain(act).collect()
}

/// What a command printed, and the exit code in the client's last line if it has ended.
pub fn split_status(output: &str) -> (&str, Option<i64>) {
    let status = || {
        let (printed, status) = output.trim_end().strip_suffix('>')?.rsplit_once('<')?;
        Some((printed, Some(status.split_once(" with exit code ")?.1.parse().ok()?)))
    };
    status().unwrap_or((output, None))
}
