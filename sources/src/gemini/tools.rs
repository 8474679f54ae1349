//! Gemini CLI's tool calls, each of which holds its own result.

use crosslore_memory::{Act, Exhibit};

use crate::exhibits::Origin;
use crate::json::Object;
use crate::text::{self, OWN_SERVER};
use crate::todos;

/// Tools whose results repeat what the agent wrote or the person answered.
const ECHOING: &[&str] = &[
    "ask_user",
    "complete_task",
    "enter_plan_mode",
    "exit_plan_mode",
    "replace",
    "save_memory",
    "update_topic",
    "write_file",
    "write_todos",
];

/// Tools are named `mcp_SERVER_TOOL`. Older releases name the server only for display.
pub fn is_ours(call: &Object) -> bool {
    let (name, shown) = (call.text("name"), call.text("displayName"));
    match shown.strip_suffix(" MCP Server)").and_then(|rest| rest.rsplit_once('(')) {
        Some((_, server)) => server == OWN_SERVER,
        None => name.starts_with(&format!("mcp_{OWN_SERVER}_")),
    }
}

pub fn has_ended(call: &Object) -> bool {
    matches!(&*call.text("status"), "success" | "error" | "cancelled")
}

/// A command that fails is still a call that succeeded.
pub fn outcome(call: &Object) -> Vec<Act> {
    if call.text("status") != "success" {
        return Vec::new();
    }
    let arguments = call.object("args");
    let act = match &*call.text("name") {
        "run_shell_command" => exit(&output(call)).and_then(|(code, printed)| {
            text::command(&arguments.text("command"), code, || printed.to_owned())
        }),
        "replace" | "write_file" => {
            arguments.string("file_path").map(|path| Act::Edit(path.into()))
        }
        "write_todos" => todos::listed(arguments.get("todos"), "description"),
        "tracker_create_task" => {
            let output = output(call);
            let id = output.strip_prefix("Created task ").and_then(|rest| rest.split_once(':'));
            id.and_then(|(id, _)| todos::change(id, &arguments.text("title"), "open"))
        }
        "tracker_update_task" => todos::change(
            &arguments.text("id"),
            &arguments.text("title"),
            &arguments.text("status"),
        ),
        "ask_user" => return answers(&arguments, &output(call)),
        _ => None,
    };
    act.into_iter().collect()
}

/// What an ended call showed the model.
pub fn exhibit(call: &Object) -> Option<Exhibit> {
    let output = output(call);
    match &*call.text("name") {
        "run_shell_command" => Origin::of_command(&call.object("args").text("command"))
            .exhibit(exit(&output).map_or(&output, |(_, printed)| printed)),
        _ if is_ours(call) => Origin::Ours.exhibit(&output),
        tool if ECHOING.contains(&tool) || tool.starts_with("tracker_") => None,
        _ => text::foreign(&output),
    }
}

fn output(call: &Object) -> String {
    let output = call.get("result").text_under(&["output", "error", "text"]);
    // A long one keeps its start and its end, under a line that says so.
    let notice =
        output.split_once('\n').filter(|(first, _)| first.starts_with("Output too large."));
    let output = notice.map_or(&*output, |(_, rest)| rest);
    let wrapped = output.starts_with("<untrusted_context>");
    let inner = text::inside(output, "untrusted_context").filter(|_| wrapped);
    inner.unwrap_or(output).trim().to_owned()
}

/// The exit code and what was printed; `None` if the command was stopped or is still running.
fn exit(output: &str) -> Option<(i64, &str)> {
    if !text::starts_with_any(output, &["Output: ", "Command: "]) {
        return None;
    }
    // The client's lines come last, each at most once, and only those that have something to say.
    let mut printed = output;
    let mut last = |label: &str| {
        let (before, line) = printed.rsplit_once('\n')?;
        let value = line.strip_prefix(label)?;
        printed = before;
        Some(value).filter(|value| *value != "(none)")
    };
    last("Process Group PGID: ");
    last("Background PIDs: ");
    if last("Signal: ").is_some_and(|signal| signal != "0") {
        return None;
    }
    let code = last("Exit Code: ").map_or(Some(0), |code| code.parse().ok())?;
    let printed = printed.trim_end_matches("\nError: (none)");
    let printed = printed.split_once("Output: ").map_or(printed, |(_, printed)| printed);
    Some((code, if printed == "(empty)" { "" } else { printed }))
}

/// Answers are listed under the index of their question.
fn answers(arguments: &Object, output: &str) -> Vec<Act> {
    let answers = Object::parse(output).unwrap_or_default().object("answers");
    let answer = |(index, asked): (usize, Object)| {
        text::answer(&asked.text("question"), &answers.text(&index.to_string()))
    };
    arguments.objects("questions").enumerate().filter_map(answer).collect()
}

#[cfg(test)]
mod tests {
    use super::exit;

    #[test]
    fn the_exit_code_is_read_from_the_clients_own_lines() {
        for (output, expected) in [
            ("Output: Exit Code: 3\nok\nProcess Group PGID: 7", Some((0, "Exit Code: 3\nok"))),
            ("Output: (empty)\nExit Code: 4\nProcess Group PGID: 7", Some((4, ""))),
            (
                "Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2\n\
                 Signal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7",
                Some((2, "no rule")),
            ),
            ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", None),
            ("Command was cancelled by user before it could complete.", None),
        ] {
            assert_eq!(exit(output), expected, "{output}");
        }
    }
}
