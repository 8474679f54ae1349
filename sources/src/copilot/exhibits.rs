//! What Copilot CLI showed the model, or one of its subagents, besides the person's words.

use crosslore_memory::Exhibit;
use serde::{Deserialize, Serialize};

use super::events::{self, Events};
use crate::exhibits::Origin;
use crate::json::Object;
use crate::jsonl::{Intent, Origins, Witness};
use crate::text;

/// Tools whose results repeat what the agent wrote or the person answered.
const ECHOING: &[&str] = &["ask_user", "exit_plan_mode", "report_intent", "sql", "task_complete"];

#[derive(Default, Serialize, Deserialize)]
pub struct Shown(Origins);

impl Witness for Shown {
    type Dialect = Events;

    fn exhibits(&mut self, line: &Object, _: bool) -> Vec<Exhibit> {
        let data = line.object("data");
        let exhibit = match &*line.text("type") {
            "user.message" => return from_user(&data),
            "tool.execution_start" | "tool.user_requested" => {
                self.0.expect(&data.text("toolCallId"), origin(&data));
                None
            }
            "tool.execution_complete" => {
                // A refusal only quotes the person.
                let error = data.object("error");
                let is_refusal = matches!(&*error.text("code"), "denied" | "rejected");
                let failure = || error.string("message").filter(|_| !is_refusal);
                let output = data.object("result").string("content").or_else(failure);
                let origin = self.0.take(&data.text("toolCallId"));
                output.and_then(|output| origin.exhibit(events::split_status(&output).0))
            }
            "hook.end" => text::injected(&data.object("output").text("additionalContext")),
            "skill.invoked" | "system.notification" => text::foreign(&data.text("content")),
            // The rest of it is Copilot's own instructions.
            "system.message" => {
                text::inside(&data.text("content"), "custom_instruction").and_then(text::foreign)
            }
            _ => None,
        };
        exhibit.into_iter().collect()
    }
}

fn from_user(message: &Object) -> Vec<Exhibit> {
    let content = message.text("content");
    // What comes from an agent is its own wording.
    let mut exhibits = if events::is_typed(message) || message.text("source").starts_with("agent-")
    {
        text::insertions(&content)
    } else {
        text::injected(&content).into_iter().collect()
    };
    exhibits.extend(text::foreign(&message.get("attachments").text_under(&["text"])));
    exhibits
}

fn origin(call: &Object) -> Origin {
    match events::intent(call) {
        Some(Intent::Run(line)) => Origin::of_command(&line),
        Some(_) => Origin::Echo,
        None if events::is_ours(call) => Origin::Ours,
        None if ECHOING.contains(&&*call.text("toolName")) => Origin::Echo,
        None => Origin::Foreign,
    }
}
