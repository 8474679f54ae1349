//! Codex's tool calls and their results.

use std::borrow::Cow;
use std::path::PathBuf;

use crosslore_memory::Act;

use super::script;
use crate::exhibits::Origin;
use crate::json::{Json, Object};
use crate::jsonl::{Call, Intent, OpenCalls};
use crate::text::{self, OWN_SERVER};
use crate::todos;

/// Tools whose results repeat what the agent wrote or the person answered.
const ECHOING: &[&str] = &[
    "apply_patch",
    "create_goal",
    "get_goal",
    "request_user_input",
    "spawn_agent",
    "update_goal",
    "update_plan",
];

/// How the output opens once a plan is accepted, from a direct call and from a script.
const PLANNED: [&str; 2] = ["Plan updated", "Script completed"];

/// Whether `call` goes to our server and nowhere else.
pub fn is_ours(call: &Object) -> bool {
    if call.text("name") != "exec" {
        return names_us(&call.text("namespace")) || names_us(&call.text("name"));
    }
    let script = call.text("input");
    uses(&script).next().is_some() && uses(&script).all(names_us)
}

fn names_us(name: &str) -> bool {
    name.trim_start_matches("mcp__").split("__").next() == Some(OWN_SERVER)
}

/// In code mode a call is a script, which reaches each tool as `tools.NAME`. These are its pieces
/// from each name on.
fn uses(script: &str) -> impl Iterator<Item = &str> {
    script.split("tools.").skip(1).filter(|rest| rest.starts_with(char::is_alphabetic))
}

/// Who will have written the output of `item`.
pub fn origin(item: &Object) -> Origin {
    match (call(item).map(|call| call.intent), &*item.text("name")) {
        (Some(Intent::Run(line)), _) => Origin::of_command(&line),
        (_, "exec") => script_origin(&item.text("input")),
        (Some(_), _) => Origin::Echo,
        _ if is_ours(item) => Origin::Ours,
        (None, tool) if ECHOING.contains(&tool) && !item.text("namespace").starts_with("mcp__") => {
            Origin::Echo
        }
        _ => Origin::Foreign,
    }
}

fn script_origin(script: &str) -> Origin {
    let origin = |piece: &str| match piece.split_once('(').unwrap_or((piece, "")) {
        ("exec_command", arguments) => {
            literal_command(arguments).map_or(Origin::Foreign, Origin::of_command)
        }
        (tool, _) if names_us(tool) => Origin::Ours,
        (tool, _) if ECHOING.contains(&tool) => Origin::Echo,
        _ => Origin::Foreign,
    };
    let origins: Vec<_> = uses(script).map(origin).collect();
    let has_foreign =
        origins.is_empty() || script.contains("tools[") || origins.contains(&Origin::Foreign);
    match (origins.contains(&Origin::Ours), has_foreign) {
        (true, true) => Origin::Mixed,
        (true, false) => Origin::Ours,
        (false, true) => Origin::Foreign,
        (false, false) => Origin::Echo,
    }
}

/// The `cmd` in a script's arguments, if it is one plain string on one line.
fn literal_command(arguments: &str) -> Option<&str> {
    let value = arguments.split_once("cmd")?.1.trim_start_matches(['"', '\'']);
    let value = value.trim_start().strip_prefix(':')?.trim_start();
    let quote = value.chars().next().filter(|c| "\"'`".contains(*c))?;
    let body = &value[1..];
    let (end, _) = body.match_indices(quote).find(|(at, _)| !body[..*at].ends_with('\\'))?;
    let (command, after) = (&body[..end], &body[end + 1..]);
    let is_plain = !command.contains("\\n") && !command.contains("${");
    (is_plain && after.trim_start().starts_with([',', '}'])).then_some(command)
}

pub fn call(item: &Object) -> Option<Call> {
    let intent = match &*item.text("type") {
        "local_shell_call" => shell(item.object("action").get("command")),
        "custom_tool_call" if item.text("name") == "apply_patch" => patch(&item.text("input")),
        "custom_tool_call" if item.text("name") == "exec" => {
            let source = item.text("input");
            uses(&source).find(|tool| tool.starts_with("update_plan("))?;
            Intent::Plan(todos::list(script::plan(&source)?))
        }
        "function_call" => {
            let arguments = item.text("arguments");
            let arguments = Object::parse(&arguments).unwrap_or_else(|| item.object("arguments"));
            match &*item.text("name") {
                "exec_command" => shell(arguments.get("cmd")),
                "shell" | "shell_command" | "container.exec" => shell(arguments.get("command")),
                "apply_patch" => patch(&arguments.text("input")),
                "request_user_input" => questions(&arguments),
                "update_plan" if !item.text("namespace").starts_with("mcp__") => {
                    Intent::Plan(todos::listed(arguments.get("plan"), "step")?)
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(Call { id: item.string("call_id")?, intent })
}

fn shell(command: Json) -> Intent {
    let line = command_line(command);
    if line.starts_with("apply_patch") { patch(&line) } else { Intent::Run(line) }
}

fn patch(patch: &str) -> Intent {
    Intent::Edit(text::patched_files(patch))
}

fn questions(arguments: &Object) -> Intent {
    let open = arguments.objects("questions").filter(|question| !question.flag("isSecret"));
    Intent::Ask(open.filter_map(|asked| asked.string("id").zip(asked.string("question"))).collect())
}

/// A command as a person would type it, from a line or from a list of arguments.
pub fn command_line(command: Json) -> String {
    let quoted = |word: &Cow<str>| {
        let is_plain = |c: char| c.is_alphanumeric() || "-_./:=@%+,".contains(c);
        if !word.is_empty() && word.chars().all(is_plain) {
            return word.to_string();
        }
        format!("'{}'", word.replace('\'', r"'\''"))
    };
    let words: Vec<_> = command.items().map(Json::text).collect();
    match words.as_slice() {
        [] => command.text().into_owned(),
        [shell, .., flag, script] if runs_script(shell, flag) => script.to_string(),
        _ => words.iter().map(quoted).collect::<Vec<_>>().join(" "),
    }
}

fn runs_script(program: &str, flag: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
    matches!(name, "sh" | "bash" | "zsh" | "dash" | "fish" | "pwsh" | "powershell" | "cmd")
        && matches!(flag, "-c" | "-lc" | "-Command" | "/c")
}

/// What a call's output item tells.
pub fn outcome(intent: Intent, item: &Object) -> Vec<Act> {
    let output = item.get("output").texts().join("\n");
    match intent {
        Intent::Run(line) => exit(&output)
            .and_then(|(code, printed)| text::command(&line, code, || printed.into_owned()))
            .into_iter()
            .collect(),
        Intent::Edit(paths) if matches!(exit(&output), Some((0, _))) => {
            paths.into_iter().map(Act::Edit).collect()
        }
        Intent::Plan(change) if text::starts_with_any(&output, &PLANNED) => vec![change],
        Intent::Edit(_) | Intent::Plan(_) | Intent::Say(_) => Vec::new(),
        Intent::Ask(questions) => {
            let answers = Object::parse(&output).unwrap_or_default().object("answers");
            let answer = |(id, question): &(String, String)| {
                let chosen = answers.object(id).get("answers").joined(", ");
                text::answer(question, &chosen.replace("user_note: ", ""))
            };
            questions.iter().filter_map(answer).collect()
        }
    }
}

/// The exit code and what was printed; `None` if the command was refused or is still running.
fn exit(output: &str) -> Option<(i64, Cow<'_, str>)> {
    if let Some(early) = Object::parse(output) {
        return Some((early.object("metadata").integer("exit_code")?, early.text("output")));
    }
    let (header, printed) = output.split_once("\nOutput:").unwrap_or((output, ""));
    let code = header.lines().find_map(|line| {
        line.strip_prefix("Process exited with code ").or_else(|| line.strip_prefix("Exit code: "))
    })?;
    Some((code.trim().parse().ok()?, Cow::Borrowed(printed)))
}

/// One text of a call's output, without the status lines that Codex puts first.
pub fn printed(output: &str) -> Cow<'_, str> {
    const STATUS: [&str; 4] = ["Chunk ID: ", "Exit code: ", "Script ", "Wall time"];
    match output.split_once("\nOutput:") {
        Some((status, printed))
            if text::starts_with_any(status, &STATUS) && status.contains("Wall time") =>
        {
            printed.into()
        }
        _ => Object::parse(output).and(exit(output)).map_or(output.into(), |(_, printed)| printed),
    }
}

/// From a `CommandExecution` item.
pub fn command(item: &Object) -> Option<Act> {
    let exit_code = item.integer("exit_code").filter(|_| item.text("status") != "declined")?;
    let output = || item.text("aggregated_output").into_owned();
    text::command(&command_line(item.get("command")), exit_code, output)
}

/// From a `FileChange` item or a `patch_apply_end` event. They know the full paths, so they take
/// the place of the call's own output.
pub fn edits(event: &Object, call_id: &str, open: &mut OpenCalls) -> Vec<Act> {
    open.close(call_id);
    let failed = matches!(&*event.text("status"), "failed" | "declined")
        || (event.has("success") && !event.flag("success"));
    if failed {
        return Vec::new();
    }
    let paths = |(path, change): (&str, Json)| {
        [path.to_owned()].into_iter().chain(change.object().string("move_path"))
    };
    let mut paths: Vec<_> = event.object("changes").fields().flat_map(paths).collect();
    // Codex writes them in no fixed order, and a fork writes them anew.
    paths.sort();
    paths.into_iter().map(PathBuf::from).map(Act::Edit).collect()
}
