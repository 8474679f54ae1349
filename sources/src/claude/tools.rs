//! Claude Code's tool calls and their results, some of which carry the person's words.

use crosslore_memory::{Act, Exhibit};

use crate::exhibits::Origin;
use crate::json::{Json, Object};
use crate::jsonl::{Call, Intent, OpenCalls};
use crate::text::{self, OWN_SERVER};
use crate::todos;

/// Tools whose results repeat what the agent wrote or the person answered.
const ECHOING: &[&str] = &[
    "AskUserQuestion",
    "Edit",
    "EnterPlanMode",
    "ExitPlanMode",
    "MultiEdit",
    "NotebookEdit",
    "SendMessage",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskUpdate",
    "TodoRead",
    "TodoWrite",
    "ToolSearch",
    "Write",
];

/// Marks of a refusal, a denied permission, a hook's block, an interruption or a timeout.
const STOPS: &[&str] = &[
    "<tool_use_error>",
    "aborted",
    "approval",
    "been denied",
    "blocked",
    "cancelled",
    "denied by",
    "hook",
    "interrupted",
    "permission for",
    "permission to",
    "rejected",
    "requested permissions",
    "the user",
    "timed out",
    "was denied",
];

const NEW_TASK: &str = "new";

/// Tools are named `mcp__SERVER__TOOL`, or `mcp__plugin_PLUGIN_SERVER__TOOL`.
pub fn is_ours(tool: &str) -> bool {
    let server = tool.strip_prefix("mcp__").and_then(|rest| rest.split("__").next());
    server.is_some_and(|server| match server.strip_prefix("plugin_") {
        Some(in_plugin) => in_plugin.rsplit('_').next() == Some(OWN_SERVER),
        None => server == OWN_SERVER,
    })
}

pub fn call(block: &Object) -> Option<Call> {
    let input = || block.object("input");
    let edit = |field| Some(Intent::Edit(vec![input().string(field)?.into()]));
    let intent = match &*block.text("name") {
        "Bash" | "PowerShell" if !input().flag("run_in_background") => {
            Intent::Run(input().string("command")?)
        }
        "Edit" | "MultiEdit" | "Write" => edit("file_path")?,
        "NotebookEdit" => edit("notebook_path")?,
        "TodoWrite" => Intent::Plan(todos::listed(input().get("todos"), "content")?),
        // Its result tells the new task's id.
        "TaskCreate" => Intent::Plan(todos::change(NEW_TASK, &input().text("subject"), "pending")?),
        "TaskUpdate" => {
            let input = input();
            let (id, subject) = (input.text("taskId"), input.text("subject"));
            Intent::Plan(todos::change(&id, &subject, &input.text("status"))?)
        }
        _ => return None,
    };
    Some(Call { id: block.string("id")?, intent })
}

/// Who will have written the result of a `tool_use` block.
pub fn origin(block: &Object) -> Origin {
    match &*block.text("name") {
        "Bash" | "PowerShell" => Origin::of_command(&block.object("input").text("command")),
        tool if is_ours(tool) => Origin::Ours,
        tool if ECHOING.contains(&tool) => Origin::Echo,
        _ => Origin::Foreign,
    }
}

/// The wording of a `tool_use` block that saves a fact.
pub fn saved(block: &Object) -> Option<Exhibit> {
    let name = block.text("name");
    let saves =
        is_ours(&name) && (name.ends_with("memory_save") || name.ends_with("memory_update"));
    let input = block.object("input");
    let texts =
        ["content", "text", "new_content", "facts"].map(|field| input.get(field).joined("\n"));
    let wording = texts.join("\n").trim().to_owned();
    (saves && !wording.is_empty()).then_some(Exhibit::Saved(wording))
}

/// The `tool_result` blocks of a message's content.
pub fn results(content: Json<'_>) -> Vec<Object<'_>> {
    content.items().map(Json::object).filter(|block| block.text("type") == "tool_result").collect()
}

/// What a `tool_result` block of `line` tells.
pub fn outcome(line: &Object, result: &Object, open: &mut OpenCalls) -> Vec<Act> {
    let intent = open.close(&result.text("tool_use_id"));
    if line.has("userFeedback") {
        return text::prompt(&line.text("userFeedback")).into_iter().collect();
    }
    let details = line.object("toolUseResult");
    let ran_to_end = !details.flag("interrupted") && !details.has("backgroundTaskId");
    match intent {
        None => details
            .object("answers")
            .fields()
            .filter_map(|(question, answer)| text::answer(question, &answer.joined(", ")))
            .collect(),
        Some(intent) if result.flag("is_error") => {
            failure(&intent, &result.get("content").texts().join("\n")).into_iter().collect()
        }
        Some(Intent::Run(line)) if ran_to_end => {
            let output = || result.get("content").texts().join("\n");
            text::command(&line, 0, output).into_iter().collect()
        }
        Some(Intent::Edit(paths)) => paths.into_iter().map(Act::Edit).collect(),
        Some(Intent::Plan(change)) => planned(change, &details, result).into_iter().collect(),
        Some(_) => Vec::new(),
    }
}

/// An update of a task that does not exist fails without being an error.
fn planned(mut change: Act, details: &Object, result: &Object) -> Option<Act> {
    if let Act::Todos { items, .. } = &mut change
        && let Some(task) = items.iter_mut().find(|task| task.key == NEW_TASK)
    {
        let announced = || {
            let output = result.get("content").texts().concat();
            Some(output.strip_prefix("Task #")?.split_once(' ')?.0.to_owned())
        };
        task.key = details.object("task").string("id").or_else(announced)?;
    }
    (!details.has("success") || details.flag("success")).then_some(change)
}

/// Nothing if the command was refused, blocked or stopped.
fn failure(intent: &Intent, output: &str) -> Option<Act> {
    // Releases without `userFeedback` quote it in the result. No command's output can pose as
    // this, since that always follows an exit code.
    if output.starts_with("The user doesn't want to proceed") {
        return text::prompt(output.split_once("the user said:\n")?.1);
    }
    let Intent::Run(line) = intent else { return None };
    let (status, rest) = output.split_once('\n').unwrap_or((output, ""));
    let (exit_code, output) = match status.trim().strip_prefix("Exit code ") {
        Some(code) => (code.parse().ok()?, rest),
        None if was_stopped(output) => return None,
        None => (1, output),
    };
    if text::starts_with_any(output, &["[Request interrupted", "Command timed out"]) {
        return None;
    }
    text::command(line, exit_code, || output.to_owned())
}

/// Whether an error without an exit code is the agent's own, rather than the command's.
fn was_stopped(output: &str) -> bool {
    let output = output.to_lowercase();
    STOPS.iter().any(|mark| output.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_without_an_exit_code_is_a_failure_unless_the_command_was_stopped() {
        let fails = |output| failure(&Intent::Run("make".into()), output).is_some();
        assert!(fails("bash: make: command not found"));
        assert!(fails("bash: ./build.sh: Permission denied"));
        for output in [
            "Permission to use Bash has been denied.",
            "This command requires approval",
            "PreToolUse:Bash hook error: [guard.sh]: use just",
            "[Request interrupted by user for tool use]",
            "Command timed out after 2m 0s",
            "<tool_use_error>Sibling tool call errored</tool_use_error>",
        ] {
            assert!(!fails(output), "{output}");
        }
    }
}
