//! Claude.ai: conversations, projects and memories, each in a list or in a file of its own.

mod conversation;
mod memories;
mod project;

use anyhow::Result;

use super::{deliver, skip};
use crate::import::stream::{Layout, each_object};
use crate::import::{Entry, Sink};
use crate::json::Object;

pub const SOURCE: &str = "claude-ai";
const LAYOUT: Layout = Layout {
    lists: &["conversations", "data"],
    marks: &["chat_messages", "docs", "conversations_memory", "project_memories", "memory_files"],
};

pub fn is_item(item: &Object) -> bool {
    item.get("chat_messages").is_list() && (item.has("uuid") || item.has("name"))
        || project::is_project(item)
        || memories::are_memories(item)
}

pub fn read(entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
    each_object(entry, LAYOUT, sink, |item, sink| {
        if project::is_project(item) {
            deliver(project::parcel(entry, item), sink)
        } else if memories::are_memories(item) {
            memories::parcels(entry, item).into_iter().try_for_each(|parcel| deliver(parcel, sink))
        } else if item.get("chat_messages").is_list() {
            let parcel = conversation::parcel(entry, item, sink);
            deliver(parcel, sink)
        } else {
            skip(item, "has no list of messages", sink);
            Ok(())
        }
    })
}
