//! What Codex showed the model besides the person's words.
//!
//! That is in `response_item` lines. Events add what a script kept to itself or printed as one.

use crosslore_memory::Exhibit;
use serde::{Deserialize, Serialize};

use super::rollout::{self, Rollout};
use super::tools;
use crate::exhibits::Origin;
use crate::json::{Json, Object};
use crate::jsonl::{Origins, Witness};
use crate::key::is_uuid;
use crate::text::{self, OWN_SERVER};

/// Messages in the person's name that hold the agent's own summary or plan.
const ECHO_OPENINGS: &[&str] = &[
    "Another language model started to solve this problem",
    "PLEASE IMPLEMENT THIS PLAN:",
    "A previous agent produced the plan below",
];

#[derive(Default, Serialize, Deserialize)]
pub struct Shown {
    origins: Origins,
    /// Each tool that a script calls has an event of its own.
    is_paginated: bool,
    /// The ids of the threads that this one started.
    pub subagents: Vec<String>,
}

impl Witness for Shown {
    type Dialect = Rollout;

    fn exhibits(&mut self, line: &Object, _: bool) -> Vec<Exhibit> {
        let payload = line.object("payload");
        match &*line.text("type") {
            "session_meta" => {
                self.is_paginated |= payload.text("history_mode") == "paginated";
                Vec::new()
            }
            "event_msg" => self.event(&payload).into_iter().collect(),
            "response_item" => self.item(&payload),
            _ => self.item(line),
        }
    }
}

impl Shown {
    fn item(&mut self, item: &Object) -> Vec<Exhibit> {
        let texts = || item.get("content").texts();
        match (&*item.text("type"), &*item.text("role")) {
            ("message", "user") => texts().iter().flat_map(|block| from_user(block)).collect(),
            ("message", "developer") => from_hooks(item),
            ("agent_message", _) => {
                // A task that comes down from a parent is the agent's own wording.
                let is_task =
                    item.text("recipient").starts_with(&format!("{}/", item.text("author")));
                text::foreign(&texts().join("\n")).filter(|_| !is_task).into_iter().collect()
            }
            (kind, _) if kind.ends_with("_call") => {
                self.origins.expect(&item.text("call_id"), tools::origin(item));
                Vec::new()
            }
            (kind, _) if kind.ends_with("_call_output") => self.output(item),
            _ => Vec::new(),
        }
    }

    fn output(&mut self, item: &Object) -> Vec<Exhibit> {
        let texts = item.get("output").texts();
        match self.origins.take(&item.text("call_id")) {
            // Its events told who wrote which piece.
            Origin::Mixed if self.is_paginated => Vec::new(),
            Origin::Echo => {
                // The first kind of `spawn_agent` answers with the new thread's id.
                let answers = texts.iter().filter_map(|text| Object::parse(text));
                answers.for_each(|answer| self.note_subagent(&answer.text("agent_id")));
                Vec::new()
            }
            origin => texts
                .iter()
                .filter_map(|text| origin.exhibit(tools::printed(text).trim()))
                .collect(),
        }
    }

    fn event(&mut self, event: &Object) -> Option<Exhibit> {
        if event.text("type") == "mcp_tool_call_end" {
            return self.server_result(&event.object("invocation"), event.get("result"));
        }
        let item = (event.text("type") == "item_completed").then(|| event.object("item"))?;
        self.note_subagent(&item.text("agent_thread_id"));
        item.get("receiver_thread_ids").items().for_each(|id| self.note_subagent(&id.text()));
        match &*item.text("type") {
            "McpToolCall" => self.server_result(&item, item.get("result")),
            "CommandExecution" if self.in_mixed_script() => {
                let origin = Origin::of_command(&tools::command_line(item.get("command")));
                origin.exhibit(&item.text("aggregated_output"))
            }
            _ => None,
        }
    }

    /// Our results are taken from their events, since a script need not print them.
    fn server_result(&mut self, call: &Object, result: Json) -> Option<Exhibit> {
        let output = || result.text_under(&["text"]);
        if call.text("server") != OWN_SERVER {
            return self.in_mixed_script().then(|| text::foreign(&output())).flatten();
        }
        for origin in self.origins.awaited().filter(|origin| **origin == Origin::Ours) {
            *origin = Origin::Echo;
        }
        Origin::Ours.exhibit(&output())
    }

    fn in_mixed_script(&mut self) -> bool {
        self.is_paginated && self.origins.awaited().any(|origin| *origin == Origin::Mixed)
    }

    fn note_subagent(&mut self, thread: &str) {
        if is_uuid(thread) && !self.subagents.iter().any(|known| known == thread) {
            self.subagents.push(thread.to_owned());
        }
    }
}

fn from_user(block: &str) -> Vec<Exhibit> {
    if text::starts_with_any(block, ECHO_OPENINGS) {
        return Vec::new();
    }
    if text::starts_with_any(block, &["<user_shell_command>"]) {
        let command =
            block.split_once("</command>").and_then(|(head, _)| head.split_once("<command>"));
        let origin = Origin::of_command(command.unwrap_or_default().1);
        return origin
            .exhibit(text::inside(block, "result").unwrap_or(block))
            .into_iter()
            .collect();
    }
    let words = rollout::words_in(block).unwrap_or_default();
    let context = &block[..block.len() - words.len()];
    text::foreign(context).into_iter().chain(text::insertions(words)).collect()
}

/// The rest of a `developer` message is Codex's own instructions.
fn from_hooks(message: &Object) -> Vec<Exhibit> {
    let kinds =
        message.object("internal_chat_message_metadata_passthrough").get("content_item_kinds");
    let blocks = message.objects("content").zip(kinds.items());
    blocks
        .filter(|(_, kind)| kind.text() == "hooks.additional_context")
        .filter_map(|(block, _)| text::injected(&block.text("text")))
        .collect()
}
