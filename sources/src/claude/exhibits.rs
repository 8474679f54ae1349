//! What Claude Code showed the model besides the person's words.

use crosslore_memory::Exhibit;
use serde::{Deserialize, Serialize};

use super::conversation::{CLIENT_OPENINGS, Conversation};
use super::tools;
use crate::exhibits::Origin;
use crate::json::{Json, Object};
use crate::jsonl::{Origins, Witness};
use crate::text;

/// The client's messages that hold only its own words, the agent's or the person's.
const ECHO_OPENINGS: &[&str] = &[
    "<command-message>",
    "<command-name>",
    "<local-command-caveat>",
    "[Request interrupted",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
];

/// Attachments that the model does not see, that describe it and its tools, or that repeat its own
/// plans.
const ECHO_ATTACHMENTS: &[&str] = &[
    "hook_system_message",
    "model",
    "plan_file_reference",
    "prompt_snapshot",
    "skill_listing",
    "task_reminder",
    "todo_reminder",
];

/// Where attachments of all other types keep their text, at any depth.
const TEXT_FIELDS: [&str; 3] = ["content", "snippet", "text"];

/// A `!command` has no id, and its output is the next message.
const SHELL_ESCAPE: &str = "!";

#[derive(Default, Serialize, Deserialize)]
pub struct Shown(Origins);

impl Witness for Shown {
    type Dialect = Conversation;

    fn exhibits(&mut self, line: &Object, has_typed: bool) -> Vec<Exhibit> {
        let content = || line.object("message").get("content");
        match &*line.text("type") {
            "assistant" => self.note_calls(content()),
            "user" if !line.flag("isCompactSummary") => {
                let mut exhibits = self.results(content(), has_typed);
                let is_prompt = has_typed || (line.flag("isSidechain") && !line.flag("isMeta"));
                exhibits.extend(self.message(content(), is_prompt));
                exhibits
            }
            "attachment" => self.attachment(&line.object("attachment"), has_typed),
            _ => Vec::new(),
        }
    }
}

impl Shown {
    /// Tools that run at the provider, such as web search, answer within the agent's message.
    fn note_calls(&mut self, content: Json) -> Vec<Exhibit> {
        let mut exhibits = Vec::new();
        for block in content.items().map(Json::object) {
            let kind = block.text("type");
            if kind == "tool_use" {
                self.0.expect(&block.text("id"), tools::origin(&block));
                exhibits.extend(tools::saved(&block));
            } else if kind.ends_with("_tool_result") {
                exhibits.extend(text::foreign(&block.get("content").text_under(&TEXT_FIELDS)));
            }
        }
        exhibits
    }

    /// A result that holds an answer or a refusal only quotes the person.
    fn results(&mut self, content: Json, has_typed: bool) -> Vec<Exhibit> {
        let exhibits = |result: Object| {
            let origin = self.0.take(&result.text("tool_use_id"));
            let output = if has_typed { Vec::new() } else { result.get("content").texts() };
            output.into_iter().filter_map(move |text| origin.exhibit(&text)).collect::<Vec<_>>()
        };
        tools::results(content).into_iter().flat_map(exhibits).collect()
    }

    fn message(&mut self, content: Json, is_prompt: bool) -> Vec<Exhibit> {
        let mut exhibits = Vec::new();
        for block in content.texts() {
            if text::starts_with_any(&block, &["<bash-input>"]) {
                let command = text::inside(&block, "bash-input").unwrap_or_default();
                self.0.expect(SHELL_ESCAPE, Origin::of_command(command));
            } else if text::starts_with_any(&block, &["<bash-stdout>", "<bash-stderr>"]) {
                exhibits.extend(self.0.take(SHELL_ESCAPE).exhibit(&block));
            } else if text::starts_with_any(&block, ECHO_OPENINGS)
                || (is_prompt && !text::starts_with_any(&block, CLIENT_OPENINGS))
            {
                exhibits.extend(text::insertions(&block));
            } else {
                exhibits.extend(text::injected(&block));
            }
        }
        exhibits
    }

    fn attachment(&mut self, attachment: &Object, has_typed: bool) -> Vec<Exhibit> {
        let kind = attachment.text("type");
        if kind == "queued_command" {
            return self.message(attachment.get("prompt"), has_typed);
        }
        if ECHO_ATTACHMENTS.contains(&&*kind) {
            return Vec::new();
        }
        let exhibit = if kind.starts_with("hook_") { text::injected } else { text::foreign };
        let text = |(name, value): (&str, Json)| match value.joined("\n") {
            text if TEXT_FIELDS.contains(&name) && !text.trim().is_empty() => text,
            _ => value.text_under(&TEXT_FIELDS),
        };
        attachment.fields().filter_map(|field| exhibit(&text(field))).collect()
    }
}
