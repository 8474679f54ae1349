//! The lines of a rollout in its three dialects: paginated, legacy, and the earliest bare one.
//!
//! Words come from events. What is sent to the model (`response_item`) mixes the person's words
//! with instructions and briefings, so only tool calls are taken from it.

use std::borrow::Cow;

use crosslore_memory::Act;
use serde::{Deserialize, Serialize};

use super::tools;
use crate::json::Object;
use crate::jsonl::{Call, Dialect, OpenCalls};
use crate::key::{digest, is_uuid, key};
use crate::text::{self, OWN_SERVER};

/// How the texts open that the client sends in the person's name.
const CLIENT_OPENINGS: &[&str] = &[
    "# AGENTS.md instructions for",
    "<skill>",
    "<user_action>",
    "Another language model started to solve this problem",
    "Generate a file named AGENTS.md that serves as a contributor guide",
    "PLEASE IMPLEMENT THIS PLAN:",
    "A previous agent produced the plan below",
];

/// An editor puts its context first, and one of these lines before what was typed.
const REQUEST_HEADINGS: [&str; 2] = ["## My request for Codex:", "## My request:"];

/// A legacy fork gives its copies new times, and many events have no id. So a key is a hash of the
/// thread's root, the turn's id if there is one, and every act since.
#[derive(Default, Serialize, Deserialize)]
pub struct Rollout {
    root: String,
    turn: String,
    latest_key: String,
    /// A program held this thread, not a person.
    is_ignored: bool,
    /// Commands have events of their own, so their calls need not be paired with their output.
    has_command_events: bool,
    /// Calls to the model's tools are recorded, so events need not stand in for them.
    has_calls: bool,
}

impl Dialect for Rollout {
    fn calls(line: &Object) -> Vec<Call> {
        let call = match &*line.text("type") {
            "response_item" => tools::call(&line.object("payload")),
            _ => tools::call(line),
        };
        call.into_iter().collect()
    }

    fn acts(&mut self, line: &Object, open: &mut OpenCalls) -> Vec<Act> {
        if self.is_ignored {
            return Vec::new();
        }
        match &*line.text("type") {
            "event_msg" => return self.event(&line.object("payload"), open),
            "response_item" => return self.tool_item(&line.object("payload"), open),
            "message" => return bare_message(line).into_iter().collect(),
            "session_meta" => self.start_thread(&line.object("payload")),
            "turn_context" => self.start_turn(&line.object("payload")),
            _ if is_bare_header(line) => self.start_thread(line),
            _ => return self.tool_item(line, open),
        }
        Vec::new()
    }

    fn key(&mut self, _: &Object, act: &Act, stem: &str) -> String {
        let root = if self.root.is_empty() { stem } else { &self.root };
        self.latest_key = key(&format!("{root} {} {}", self.turn, self.latest_key), act);
        self.latest_key.clone()
    }
}

impl Rollout {
    /// A legacy fork opens with its own header and then those of its ancestors, the root's last.
    fn start_thread(&mut self, header: &Object) {
        if self.root.is_empty() {
            self.is_ignored = !is_held_by_person(header);
            self.has_command_events = header.text("history_mode") == "paginated";
        }
        let copied_from = header.string("forked_from_id").filter(|_| !self.has_command_events);
        if let Some(id) = copied_from.or_else(|| header.string("id"))
            && self.turn.is_empty()
            && self.latest_key.is_empty()
        {
            let folder = if is_uuid(&id) { Cow::Borrowed("") } else { header.text("cwd") };
            self.root = digest(&[&id, &*folder]);
        }
    }

    fn start_turn(&mut self, payload: &Object) {
        let turn = payload.text("turn_id");
        if is_uuid(&turn) && turn != self.turn {
            self.turn = turn.into_owned();
            self.latest_key.clear();
        }
    }

    fn event(&mut self, event: &Object, open: &mut OpenCalls) -> Vec<Act> {
        let act = match &*event.text("type") {
            "item_completed" => return self.completed_item(&event.object("item"), open),
            "patch_apply_end" => return tools::edits(event, &event.text("call_id"), open),
            "task_started" => {
                self.start_turn(event);
                None
            }
            // Early releases also sent instructions this way, with another `kind`.
            "user_message" if matches!(&*event.text("kind"), "plain" | "") => {
                typed(&[event.text("message")])
            }
            "agent_message" => text::reply(&event.text("message")),
            _ => None,
        };
        act.into_iter().collect()
    }

    fn completed_item(&mut self, item: &Object, open: &mut OpenCalls) -> Vec<Act> {
        let texts = || item.get("content").texts();
        let outcome = match &*item.text("type") {
            "UserMessage" => return typed(&texts()).into_iter().collect(),
            "AgentMessage" => return text::reply(&texts().concat()).into_iter().collect(),
            "CommandExecution" if item.text("source") != "user_shell" => {
                self.has_command_events = true;
                tools::command(item).into_iter().collect()
            }
            "FileChange" => tools::edits(item, &item.text("id"), open),
            "McpToolCall" if item.text("server") != OWN_SERVER => Vec::new(),
            _ => return Vec::new(),
        };
        (!self.has_calls).then_some(Act::ToolCall).into_iter().chain(outcome).collect()
    }

    fn tool_item(&mut self, item: &Object, open: &mut OpenCalls) -> Vec<Act> {
        let kind = item.text("type");
        if kind.ends_with("_call") {
            self.has_calls = true;
            return (!tools::is_ours(item)).then_some(Act::ToolCall).into_iter().collect();
        }
        if !kind.ends_with("_call_output") {
            return Vec::new();
        }
        let intent = open.close(&item.text("call_id"));
        let mut acts = intent.map(|intent| tools::outcome(intent, item)).unwrap_or_default();
        acts.retain(|act| !(self.has_command_events && matches!(act, Act::Command { .. })));
        acts
    }
}

/// The first line of the earliest files, which have no `payload` wrapper.
pub fn is_bare_header(line: &Object) -> bool {
    !line.has("type") && line.has("id") && line.has("timestamp")
}

/// False for subagents, and for Codex's own agents, such as the one that writes its memories.
pub fn is_held_by_person(header: &Object) -> bool {
    let source = header.object("source");
    !(source.has("subagent")
        || source.has("internal")
        || header.has("parent_thread_id")
        || matches!(&*header.text("thread_source"), "subagent" | "memory_consolidation")
        || header.text("cwd").replace('\\', "/").ends_with("/.codex/memories"))
}

fn bare_message(message: &Object) -> Option<Act> {
    let texts = message.get("content").texts();
    match &*message.text("role") {
        "user" => typed(&texts),
        "assistant" => text::reply(&texts.concat()),
        _ => None,
    }
}

fn typed(blocks: &[Cow<str>]) -> Option<Act> {
    let words: Vec<_> = blocks.iter().filter_map(|block| words_in(block)).collect();
    text::prompt(&words.join("\n\n"))
}

/// The end of `block` that the client did not write, if any.
pub fn words_in(block: &str) -> Option<&str> {
    Some(after_editor_context(block)).filter(|words| !text::starts_with_any(words, CLIENT_OPENINGS))
}

fn after_editor_context(block: &str) -> &str {
    if !block.trim_start().starts_with('#') {
        return block;
    }
    // The last heading, since a selection can hold an earlier one.
    match REQUEST_HEADINGS.iter().find_map(|heading| block.rsplit_once(heading)) {
        Some((_, request)) => request,
        None if text::starts_with_any(block, &["# Context from my IDE setup"]) => "",
        None => block,
    }
}
