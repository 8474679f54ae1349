//! Tells who wrote each of Claude Code's lines. Most `user` lines are not the person's.

use crosslore_memory::Act;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::tools;
use crate::json::{Json, Object};
use crate::jsonl::{Call, Dialect, OpenCalls};
use crate::key::{is_uuid, key};
use crate::text;

/// How the client's own messages open. Releases without `promptSource` have no other mark.
pub const CLIENT_OPENINGS: &[&str] = &[
    "<bash-input>",
    "<bash-stderr>",
    "<bash-stdout>",
    "<local-command-",
    "<task-notification>",
    "[Request interrupted",
    "Base directory for this skill:",
    "Caveat: The messages below were generated",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
];

/// Counts acts, so that equal ones get different keys.
#[derive(Default, Serialize, Deserialize)]
pub struct Conversation {
    /// The acts so far of the current line.
    #[serde(skip)]
    in_line: u64,
    /// The time of the latest act, and the acts so far with that time.
    moment: Option<Timestamp>,
    in_moment: u64,
}

impl Dialect for Conversation {
    fn calls(line: &Object) -> Vec<Call> {
        if line.text("type") != "assistant" || line.flag("isSidechain") {
            return Vec::new();
        }
        line.object("message").objects("content").filter_map(|block| tools::call(&block)).collect()
    }

    fn acts(&mut self, line: &Object, open: &mut OpenCalls) -> Vec<Act> {
        self.in_line = 0;
        if ["isSidechain", "isMeta", "isCompactSummary"].iter().any(|flag| line.flag(flag)) {
            return Vec::new();
        }
        match &*line.text("type") {
            "user" => from_user(line, open),
            "assistant" => from_assistant(line),
            "attachment" => typed_mid_turn(&line.object("attachment")).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    fn key(&mut self, line: &Object, act: &Act, stem: &str) -> String {
        let moment = line.time("timestamp").or(self.moment);
        self.in_moment = if moment == self.moment { self.in_moment + 1 } else { 1 };
        self.moment = moment;
        self.in_line += 1;
        let (id, time, folder) = (line.text("uuid"), moment.unwrap_or_default(), line.text("cwd"));
        // A fork keeps ids and times but not the session, so that is the last resort.
        let place = if is_uuid(&id) {
            format!("{id} {}", self.in_line)
        } else if !id.is_empty() && line.has("timestamp") {
            format!("{id} {} {time} {folder}", self.in_line)
        } else {
            let session = line.string("sessionId").unwrap_or_else(|| stem.to_owned());
            format!("{session} {} {time} {folder}", self.in_moment)
        };
        key(&place, act)
    }
}

fn from_user(line: &Object, open: &mut OpenCalls) -> Vec<Act> {
    let content = line.object("message").get("content");
    let results = tools::results(content);
    if !results.is_empty() {
        return results.iter().flat_map(|result| tools::outcome(line, result, open)).collect();
    }
    if line.text("promptSource") == "system" || has_other_origin(line) {
        return Vec::new();
    }
    typed(content).into_iter().collect()
}

fn from_assistant(line: &Object) -> Vec<Act> {
    let message = line.object("message");
    if line.flag("isApiErrorMessage") || message.text("model") == "<synthetic>" {
        return Vec::new();
    }
    if message.get("content").is_text() {
        return text::reply(&message.text("content")).into_iter().collect();
    }
    let act = |block: Object| match &*block.text("type") {
        "text" => text::reply(&block.text("text")),
        "tool_use" | "server_tool_use" if !tools::is_ours(&block.text("name")) => {
            Some(Act::ToolCall)
        }
        _ => None,
    };
    message.objects("content").filter_map(act).collect()
}

fn typed_mid_turn(attachment: &Object) -> Option<Act> {
    let is_typed = attachment.text("type") == "queued_command"
        && matches!(&*attachment.text("commandMode"), "prompt" | "")
        && !attachment.flag("isMeta")
        && !has_other_origin(attachment);
    is_typed.then(|| typed(attachment.get("prompt"))).flatten()
}

fn has_other_origin(object: &Object) -> bool {
    object.has("origin") && object.object("origin").text("kind") != "human"
}

fn typed(content: Json) -> Option<Act> {
    let blocks: Vec<_> = content.texts().iter().filter_map(|block| words_in(block)).collect();
    text::prompt(&blocks.join("\n\n"))
}

/// The person's words in one block of a prompt.
pub fn words_in(block: &str) -> Option<String> {
    let block = Some(block).filter(|block| !text::starts_with_any(block, CLIENT_OPENINGS))?;
    let block = text::prose(block)?;
    if text::starts_with_any(&block, &["<command-message>", "<command-name>"]) {
        text::inside(&block, "command-args").map(str::to_owned)
    } else if block.starts_with("<user-memory-input>") {
        text::inside(&block, "user-memory-input").map(str::to_owned)
    } else {
        Some(block).filter(|block| !text::starts_with_any(block, CLIENT_OPENINGS))
    }
}
