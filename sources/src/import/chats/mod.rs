//! The exports of web chats. Vendors use the same file names, so the first items tell them apart.

mod attachment;
mod chatgpt;
mod claude;
mod gemini;
mod manifest;
mod side_files;
mod spool;
mod thread;
mod vesti;

use std::io::Read;

use anyhow::Result;
use crosslore_memory::Parcel;
use jiff::Timestamp;

pub use manifest::parts_of;
pub(super) use side_files::is_side_file;

use super::stream::{Layout, Stream, name_of};
use super::{Entry, Format, Sink};
use crate::json::Object;
use crate::key::digest;

/// How far into a file a telling item is looked for. One item may be over the stream's limit.
const SAMPLE_ITEMS: usize = 20;
const SAMPLE_BYTES: u64 = 160 << 20;
const ANY_VENDOR: Layout = Layout {
    lists: &["conversations", "data", "messages"],
    marks: &["mapping", "chat_messages", "prompt_template", "header", "platform"],
};

pub(super) struct Chats;

type Reader = fn(&Entry, &mut dyn Sink) -> Result<()>;

impl Format for Chats {
    fn accepts(&self) -> &'static str {
        "an export of ChatGPT, Claude.ai, Gemini (Google Takeout) or VESTI"
    }

    fn recognises(&self, entry: &Entry) -> bool {
        reader_of(entry).is_some()
    }

    fn read(&self, entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
        reader_of(entry).map_or(Ok(()), |read| read(entry, sink))
    }
}

fn reader_of(entry: &Entry) -> Option<Reader> {
    if is_side_file(entry) {
        return Some(pass_over);
    }
    let head = entry.head().trim_start();
    let second = head.get(1..).and_then(|rest| rest.trim_start().chars().next());
    match (head.chars().next()?, second?) {
        ('[', ']') if head[1..].trim() == "]" => Some(pass_over),
        ('[', '{') | ('{', '"') => reader_of_json(entry),
        ('[', _) if reader_of_opening(head).is_some() => reader_of_json(entry),
        ('[', _) if entry.name().ends_with(".json") => reader_of_json(entry),
        ('<', _) if gemini::is_page(entry) => Some(gemini::read_page),
        _ => None,
    }
}

fn reader_of_json(entry: &Entry) -> Option<Reader> {
    let mut has_whole_items = false;
    // Of an agent's transcript, the first line says enough.
    let most = if entry.name().ends_with(".jsonl") { 1 } else { SAMPLE_ITEMS };
    let reader = entry.with_text(|text| {
        let mut sample = text.take(SAMPLE_BYTES);
        let mut stream = Stream::new(&mut sample, ANY_VENDOR);
        for _ in 0..most {
            let Some(item) = stream.next()? else { break };
            has_whole_items |= item.is_ok();
            if let Some(reader) = item.ok().and_then(|item| reader_of_item(&item)) {
                return Ok(Some(reader));
            }
        }
        Ok(None)
    });
    reader.ok().flatten().or_else(|| reader_of_opening(entry.head()).filter(|_| !has_whole_items))
}

fn reader_of_item(item: &Object) -> Option<Reader> {
    if chatgpt::is_chat(item) {
        Some(chatgpt::read)
    } else if claude::is_item(item) {
        Some(claude::read)
    } else if gemini::is_activity(item) {
        Some(gemini::read_json)
    } else if vesti::is_item(item) {
        Some(vesti::read)
    } else if manifest::is_manifest(item) {
        Some(manifest::read)
    } else {
        None
    }
}

/// For an export that is empty, or cut off in its first chat.
fn reader_of_opening(head: &str) -> Option<Reader> {
    let has = |word: &str| head.contains(&format!("\"{word}\""));
    if has("mapping") && (has("parent") || has("create_time")) {
        Some(chatgpt::read)
    } else if has("chat_messages") {
        Some(claude::read)
    } else if has("safeHtmlItem") {
        Some(gemini::read_json)
    } else if head.contains("\"vesti_export.") || has("content_mode") && has("exported_at") {
        Some(vesti::read)
    } else {
        let is_wrapper = Object::parse(head)?.get("conversations").is_list();
        is_wrapper.then_some(chatgpt::read)
    }
}

fn pass_over(_: &Entry, _: &mut dyn Sink) -> Result<()> {
    Ok(())
}

/// A chat with no messages yet.
fn chat(source: &str, id: &str, title: Option<String>, link: Option<String>) -> Parcel {
    Parcel {
        source: source.into(),
        id: id.into(),
        title,
        link,
        yields_facts: true,
        ..Parcel::default()
    }
}

/// A chat with no id is known by how it began, which stays as it grows, and its messages by their
/// words. A title can be changed, so it only stands in for a time.
fn identified(mut parcel: Parcel, began: Option<Timestamp>) -> Parcel {
    if parcel.id.is_empty() {
        let mark = began.map(|at| at.to_string()).or(parcel.title.clone()).unwrap_or_default();
        let mut opening = vec![mark.as_str()];
        opening.extend(parcel.messages.iter().take(2).map(|message| message.text.as_str()));
        parcel.id = digest(&opening);
        parcel.messages.iter_mut().for_each(|message| message.key = None);
    }
    parcel
}

/// A parcel with nothing in it would be a session that shows nothing.
fn deliver(parcel: Parcel, sink: &mut dyn Sink) -> Result<()> {
    let is_empty = parcel.messages.is_empty() && parcel.memories.is_empty();
    if is_empty { Ok(()) } else { sink.take(parcel) }
}

fn skip(item: &Object, fault: &str, sink: &mut dyn Sink) {
    let name = name_of(item).unwrap_or_else(|| "an item with no title or id".into());
    sink.skip(&format!("{name} {fault}"));
}
