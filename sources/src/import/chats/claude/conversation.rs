//! A conversation: a list of messages, which name their parents in newer exports.

use std::collections::{HashMap, HashSet};

use crosslore_memory::{Message, Parcel, Role};

use super::SOURCE;
use crate::import::chats::attachment::Attachments;
use crate::import::chats::thread::{Node, thread};
use crate::import::chats::{chat, identified, skip};
use crate::import::{Entry, Sink};
use crate::json::Object;

const NO_PARENT: &str = "00000000-0000-4000-8000-000000000000";

pub fn parcel(entry: &Entry, item: &Object, sink: &mut dyn Sink) -> Parcel {
    let messages: Vec<_> = item.objects("chat_messages").collect();
    if messages.iter().any(|message| !message.get("sender").is_text()) {
        skip(item, "has a damaged message", sink);
    }
    let link = item.string("uuid").map(|id| format!("https://claude.ai/chat/{id}"));
    let id = item.string("uuid").unwrap_or_default();
    let mut parcel = chat(SOURCE, &id, item.string("name"), link);
    let mut attachments = Attachments::new(entry);
    let mut at = item.time("created_at").or(item.time("updated_at")).unwrap_or(entry.modified());
    for message in in_thread(item, &messages) {
        at = message.time("created_at").unwrap_or(at);
        let Some(role) = role_of(message) else { continue };
        let key = message.string("uuid").map(|own| format!("{id}\n{own}"));
        parcel.messages.push(Message { key, ..Message::new(role, at, text_of(message)) });
        let mut named = HashSet::new();
        // `files` repeats the names of `attachments`, and adds those of pictures.
        for file in message.objects("attachments").chain(message.objects("files")) {
            let (name, text) = (file.text("file_name"), file.text("extracted_content"));
            if named.insert(name.clone()) || !text.is_empty() {
                parcel.messages.push(attachments.with_text(at, &name, &text));
            }
        }
    }
    parcel.messages.retain(|message| !message.text.trim().is_empty());
    identified(parcel, item.time("created_at"))
}

fn role_of(message: &Object) -> Option<Role> {
    match &*message.text("sender").trim().to_lowercase() {
        "human" | "user" => Some(Role::Prompt),
        "assistant" => Some(Role::Reply),
        _ => None,
    }
}

fn in_thread<'a, 'b>(item: &Object, messages: &'a [Object<'b>]) -> Vec<&'a Object<'b>> {
    let ids = messages.iter().map(|message| message.string("uuid")).zip(0_usize..);
    let places: HashMap<_, _> = ids.filter_map(|(id, place)| Some((id?, place))).collect();
    let place_of = |object: &Object, field| places.get(&*object.text(field)).copied();
    let is_first = |message: &Object| message.text("parent_message_uuid") == NO_PARENT;
    // A reply that answers nothing shows that the parents were never filled in.
    let are_filled = !messages.iter().any(|it| is_first(it) && role_of(it) == Some(Role::Reply));
    let node = |(message, place): (&Object, usize)| {
        let before = place.checked_sub(1).filter(|_| !(are_filled && is_first(message)));
        let parent = place_of(message, "parent_message_uuid").or(before);
        Node { parent, at: message.time("created_at") }
    };
    let nodes: Vec<_> = messages.iter().zip(0..).map(node).collect();
    let thread = thread(&nodes, place_of(item, "current_leaf_message_uuid"));
    thread.into_iter().map(|place| &messages[place]).collect()
}

/// The flat `text` has a placeholder where a tool ran, so it counts only if there are no blocks.
fn text_of(message: &Object) -> String {
    let blocks: Vec<_> = message.objects("content").collect();
    if blocks.is_empty() {
        return message.string("text").unwrap_or_else(|| message.text("content").into());
    }
    let said = blocks.iter().filter(|block| matches!(&*block.text("type"), "text" | "voice_note"));
    let texts: Vec<_> = said.filter_map(|block| block.string("text")).collect();
    texts.iter().map(|text| text.trim()).collect::<Vec<_>>().join("\n\n")
}
