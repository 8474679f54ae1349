//! The older form of a chat: one JSON document with a list of `messages`, saved anew at each change.

use std::path::Path;

use anyhow::{Context, Result};
use crosslore_memory::{Act, Exhibit, Record};

use super::exhibits::Shown;
use super::message;
use crate::json::{Json, Object};
use crate::jsonl::Witness;
use crate::key::key;
use crate::{Batch, entries, exhibits, file};

/// Some of its few short fields come before its messages, even if they have been sorted.
const HEAD_BYTES: u64 = 4 << 10;

pub fn is_one(path: &Path) -> Result<bool> {
    let head = file::head(path, HEAD_BYTES)?;
    // In a log, the header has closed before any list of messages.
    let Some((fields, _)) = head.split_once("\"messages\"") else { return Ok(false) };
    let fields = format!("{fields}\"messages\":0}}");
    Ok(Object::parse(&fields).is_some_and(|it| it.has("projectHash") || it.has("lastUpdated")))
}

pub fn open<T>(path: &Path, visit: impl FnOnce(&Object) -> Result<T>) -> Result<T> {
    let text = file::whole(path)?;
    visit(&Object::parse(&text).context("this Gemini CLI chat is cut short or is not valid JSON")?)
}

pub fn read(path: &Path, cursor: &str, max_bytes: u64) -> Result<Batch> {
    scan(path, cursor, max_bytes, |chat, message| {
        let at = message.time("timestamp").or_else(|| chat.time("startTime")).unwrap_or_default();
        acts(chat, message).into_iter().map(|(key, act)| Record { key, at, act }).collect()
    })
}

pub fn exhibits(path: &Path, cursor: &str, max_bytes: u64) -> Result<Batch<Exhibit>> {
    scan(path, cursor, max_bytes, |chat, message| {
        let typed = acts(chat, message).into_iter().filter_map(|(_, act)| exhibits::typed(act));
        typed.chain(Shown::default().exhibits(message, false)).collect()
    })
}

fn scan<T>(
    path: &Path,
    cursor: &str,
    max_bytes: u64,
    visit: impl Fn(&Object, &Object) -> Vec<T>,
) -> Result<Batch<T>> {
    open(path, |chat| {
        let messages: Vec<Json> = chat.get("messages").items().collect();
        let names: Vec<_> = messages.iter().map(|it| message::place(&it.object())).collect();
        entries::read(&names, cursor, max_bytes, |(), index| {
            Ok((messages[index].size(), Some(visit(chat, &messages[index].object()))))
        })
    })
}

/// The keys are those that the message has once it is copied into a log.
fn acts(chat: &Object, message: &Object) -> Vec<(String, Act)> {
    let place = message::place(message);
    match &*message.text("type") {
        _ if super::is_of_subagent(chat) => Vec::new(),
        "gemini" => message::done(message, &place),
        _ => {
            let prompt = message::typed(message).map(Act::Prompt);
            prompt.into_iter().map(|act| (key(&place, &act), act)).collect()
        }
    }
}
