//! What one of Gemini CLI's messages says. No flag tells the person's words from the client's.

use std::borrow::Cow;

use crosslore_memory::Act;

use super::tools;
use crate::json::{Json, Object};
use crate::key::{digest, is_uuid, key};
use crate::prompt::after_slash_command;
use crate::text::{self, prose};

/// Every history opens with one of these, and so does every copy of it.
pub const HISTORY_OPENINGS: &[&str] = &["<session_context>", "<state_snapshot>"];
pub const SHELL_ESCAPE: &str = "I ran the following shell command:";

/// How the other texts open that the client sends in the person's name.
const CLIENT_OPENINGS: &[&str] = &[
    SHELL_ESCAPE,
    "<loaded_context>",
    "[Function Response:",
    "Here is a summary of changes in the user's editor context",
    "Here is the user's editor context",
    "System: Please continue.",
    "System: Potential loop detected.",
    "This is the Gemini CLI. We are setting up the context",
    "You are an AI agent that brings the power of Gemini directly into the terminal",
];

/// What the client says in the model's name.
const PLACEHOLDERS: &[&str] = &[
    "[The previous response was interrupted before it completed.]",
    "Got it. Thanks for the additional context!",
    "Got it. Thanks for the context!",
];

/// The files that a prompt names with `@` follow this line.
const ATTACHMENTS: &str = "--- Content from referenced ";

/// What the person typed during a turn is sent before the next tool results.
const STEERING: &str = "User steering update:";

/// The texts of a message's content, which is a string, a part or a list of either.
pub fn texts(content: Json<'_>) -> Vec<Cow<'_, str>> {
    let parts = if content.is_list() { content.items().collect() } else { vec![content] };
    let text = |part| match Json::object(part) {
        _ if part.is_text() => Some(part.text()),
        part => (part.has("text") && !part.flag("thought")).then(|| part.text("text")),
    };
    parts.into_iter().filter_map(text).collect()
}

pub fn holds_results(message: &Object) -> bool {
    message.objects("content").any(|part| part.has("functionResponse"))
}

/// `text` up to its attached files, and those files.
pub fn split_attachments(text: &str) -> (&str, Option<&str>) {
    let starts_line = |at: &usize| *at == 0 || text[..*at].ends_with('\n');
    let start = text.match_indices(ATTACHMENTS).map(|(at, _)| at).find(starts_line);
    start.map_or((text, None), |at| (&text[..at], Some(&text[at..])))
}

pub fn is_from_client(text: &str) -> bool {
    text::starts_with_any(text, HISTORY_OPENINGS) || text::starts_with_any(text, CLIENT_OPENINGS)
}

/// The start of `text` that the client did not write, if any.
pub fn words_in(text: &str) -> Option<&str> {
    let words = split_attachments(text).0;
    if words.starts_with(STEERING) {
        return text::inside(words, "user_input");
    }
    Some(words).filter(|words| !is_from_client(words))
}

/// The words in a message's `content` or `displayContent`.
pub fn words(content: Json) -> Option<String> {
    let mut found = Vec::new();
    for part in texts(content) {
        found.extend(words_in(&part).and_then(prose).filter(|words| !is_from_client(words)));
        if split_attachments(&part).1.is_some() {
            break;
        }
    }
    Some(found.join("\n\n")).filter(|words| !words.is_empty())
}

/// What the person typed in `message`.
pub fn typed(message: &Object) -> Option<String> {
    if message.text("type") != "user" {
        return None;
    }
    if holds_results(message) {
        let first = message.objects("content").next()?.text("text");
        return first.starts_with(STEERING).then(|| prose(words_in(&first)?)).flatten();
    }
    let sent = words(message.get("content"));
    if !message.has("displayContent") {
        return sent;
    }
    // When the client prods the model, it shows the turn's prompt once more.
    sent.filter(|sent| sent != "Please continue.")?;
    prose(after_slash_command(&words(message.get("displayContent"))?))
}

pub fn is_said(message: &Object) -> bool {
    message.text("type") == "gemini" || typed(message).is_some()
}

/// Where a message stands among those of all sessions.
pub fn place(message: &Object) -> String {
    let id = message.text("id");
    let time = if is_uuid(&id) { "".into() } else { message.text("timestamp") };
    digest(&[&*id, &*time])
}

/// What the agent has done so far in `message`, each act after its key.
pub fn done(message: &Object, place: &str) -> Vec<(String, Act)> {
    let reply = prose(&texts(message.get("content")).concat());
    let reply = reply.filter(|reply| !PLACEHOLDERS.contains(&reply.as_str())).map(Act::Reply);
    let mut acts: Vec<_> = reply.into_iter().map(|act| (key(place, &act), act)).collect();
    for (index, call) in message.objects("toolCalls").enumerate() {
        let start = (!tools::is_ours(&call)).then_some(Act::ToolCall);
        for (step, act) in start.into_iter().chain(tools::outcome(&call)).enumerate() {
            acts.push((key(&format!("{place} {index} {step}"), &act), act));
        }
    }
    acts
}
