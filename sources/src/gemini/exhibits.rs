//! What Gemini CLI showed the model besides the person's words.

use crosslore_memory::Exhibit;
use serde::{Deserialize, Serialize};

use super::log::Log;
use super::message::{self, SHELL_ESCAPE};
use super::tools;
use crate::exhibits::Origin;
use crate::json::Object;
use crate::jsonl::{Told, Witness};
use crate::text;

/// Messages in the person's name that hold the agent's own summary, or only the client's words.
const ECHO_OPENINGS: &[&str] = &["<state_snapshot>", "Please continue.", "System: "];

#[derive(Default, Serialize, Deserialize)]
pub struct Shown(Told);

impl Witness for Shown {
    type Dialect = Log;

    fn exhibits(&mut self, line: &Object, _: bool) -> Vec<Exhibit> {
        match &*line.text("type") {
            // Results are taken from their calls, which a subagent's file has too.
            "user" if !message::holds_results(line) => from_user(line),
            "gemini" => {
                let place = message::place(line);
                let calls = line.objects("toolCalls").enumerate();
                calls
                    .filter(|(index, call)| {
                        tools::has_ended(call) && self.0.is_new(&format!("{place} {index}"))
                    })
                    .filter_map(|(_, call)| tools::exhibit(&call))
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

fn from_user(line: &Object) -> Vec<Exhibit> {
    // What was sent is a command's template, or a hook's reason, if something else was typed.
    let is_expanded = line.has("displayContent")
        && message::words(line.get("displayContent")) != message::words(line.get("content"));
    let (mut exhibits, mut in_files) = (Vec::new(), false);
    for part in message::texts(line.get("content")) {
        if part.starts_with("<hook_context>") && part.ends_with("</hook_context>") {
            exhibits.extend(text::injected(&part));
        } else if in_files {
            exhibits.extend(text::foreign(&part));
        } else {
            let (words, files) = message::split_attachments(&part);
            exhibits.extend(among_words(words, is_expanded));
            exhibits.extend(files.and_then(text::foreign));
            in_files = files.is_some();
        }
    }
    exhibits
}

fn among_words(words: &str, is_expanded: bool) -> Vec<Exhibit> {
    if let Some(rest) = words.strip_prefix(SHELL_ESCAPE) {
        let (command, output) =
            rest.split_once("This produced the following result:").unwrap_or(("", rest));
        let command = command.trim().trim_start_matches("```sh").trim_end_matches("```");
        Origin::of_command(command).exhibit(output).into_iter().collect()
    } else if text::starts_with_any(words, ECHO_OPENINGS) {
        Vec::new()
    } else if is_expanded || message::is_from_client(words) {
        text::injected(words).into_iter().collect()
    } else {
        text::insertions(words)
    }
}
