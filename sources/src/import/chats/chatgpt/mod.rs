//! ChatGPT: each conversation is a tree of nodes, under `mapping`.

mod personal;
mod text;

use std::borrow::Cow;
use std::collections::HashMap;

use anyhow::Result;
use crosslore_memory::{Message, Parcel, Role};
use jiff::Timestamp;

use super::attachment::Attachments;
use super::thread::{Node, parts};
use super::{chat, deliver, identified, skip};
use crate::import::stream::{Layout, each_object};
use crate::import::{Entry, Sink};
use crate::json::{Json, Object};
use personal::Personal;

pub const SOURCE: &str = "chatgpt";
const LAYOUT: Layout = Layout { lists: &["conversations", "data"], marks: &["mapping"] };

pub fn is_chat(item: &Object) -> bool {
    let is_node = |(_, node): (_, Json)| node.object().get("message").object().has("author");
    item.get("mapping").size() > 0
        && (["current_node", "conversation_id", "create_time"].iter().any(|key| item.has(key))
            || item.object("mapping").fields().any(is_node))
}

pub fn read(entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
    let mut personal = Personal::default();
    let outcome = each_object(entry, LAYOUT, sink, |item, sink| {
        let Some(tree) = Tree::of(item) else {
            skip(item, "has no tree of messages", sink);
            return Ok(());
        };
        match tree.damaged {
            0 => {}
            1 => skip(item, "has a damaged message", sink),
            count => skip(item, &format!("has {count} damaged messages"), sink),
        }
        deliver_noting(parcel(entry, item, &tree, &mut personal, sink), sink)
    });
    deliver_noting(personal.into_parcel(), sink).and(outcome)
}

fn deliver_noting(parcel: Parcel, sink: &mut dyn Sink) -> Result<()> {
    if !parcel.memories.is_empty() {
        sink.note(personal::NOTE);
    }
    deliver(parcel, sink)
}

struct Tree<'a> {
    /// The messages of the thread, each with its node's id.
    thread: Vec<(String, Object<'a>)>,
    damaged: usize,
}

impl<'a> Tree<'a> {
    fn of(item: &Object<'a>) -> Option<Self> {
        let mapping = item.get("mapping").whole_object()?;
        let mut nodes: Vec<_> = mapping.fields().map(|(id, it)| (id, it.whole_object())).collect();
        // The order of keys means nothing, so it must not break a tie.
        nodes.sort_by_key(|(id, _)| *id);
        let (mut places, mut listed_by) = (HashMap::new(), HashMap::new());
        for (place, (id, node)) in nodes.iter().enumerate() {
            places.insert(Cow::from(*id), place);
            let children = node.iter().flat_map(|node| node.get("children").items());
            listed_by.extend(children.map(|child| (child.text(), place)));
        }
        let (mut links, mut messages, mut damaged) = (Vec::new(), Vec::new(), 0);
        // A parent that is absent gets a place after the others, so that its children stay siblings.
        let mut absent = Vec::new();
        for (id, node) in &nodes {
            let message = node.as_ref().map(|node| node.object("message")).unwrap_or_default();
            let is_whole = |node: &Object| !node.has("message") || text::is_whole(&message);
            damaged += usize::from(!node.as_ref().is_some_and(is_whole));
            let parent = node.as_ref().map(|node| node.text("parent")).filter(|id| !id.is_empty());
            let parent = parent.map(|parent| {
                *places.entry(parent).or_insert_with_key(|parent| {
                    absent.push(Node { parent: listed_by.get(parent).copied(), at: None });
                    nodes.len() + absent.len() - 1
                })
            });
            let parent = parent.or_else(|| listed_by.get(*id).copied());
            links.push(Node { parent, at: time(&message, "create_time") });
            messages.push(message);
        }
        let current = item.string("current_node").map(|id| places.get(&*id).copied());
        damaged += usize::from(current == Some(None));
        damaged += absent.iter().filter(|node| node.parent.is_some()).count();
        links.extend(absent);
        let is_start = |at: usize| matches!(nodes.get(at), Some((_, Some(node))) if node.get("parent").source() == "null");
        let parts = parts(&links, current.flatten(), is_start);
        let damaged = damaged.max(parts.len().saturating_sub(1));
        let thread = parts.into_iter().flatten().filter(|&at| at < nodes.len());
        let thread = thread.map(|at| (nodes[at].0.into(), std::mem::take(&mut messages[at])));
        Some(Self { thread: thread.collect(), damaged })
    }
}

fn parcel(
    entry: &Entry,
    item: &Object,
    tree: &Tree,
    personal: &mut Personal,
    sink: &mut dyn Sink,
) -> Parcel {
    let id = item.string("conversation_id").or_else(|| item.string("id"));
    let link = id.as_ref().map(|id| format!("https://chatgpt.com/c/{id}"));
    let id = id.unwrap_or_default();
    let mut parcel = chat(SOURCE, &id, item.string("title"), link);
    parcel.yields_facts = !item.flag("is_do_not_remember");
    let mut attachments = Attachments::new(entry);
    let first = || tree.thread.iter().find_map(|(_, message)| time(message, "create_time"));
    let began = time(item, "create_time").or_else(first).or_else(|| time(item, "update_time"));
    let mut at = began.unwrap_or(entry.modified());
    for (node, message) in &tree.thread {
        at = time(message, "create_time").unwrap_or(at);
        let (content, metadata) = (message.object("content"), message.object("metadata"));
        if parcel.yields_facts {
            personal.notice(&content, &metadata, at);
        }
        let role = match &*message.object("author").text("role") {
            "user" => Role::Prompt,
            "assistant" => Role::Reply,
            _ => continue,
        };
        let is_shown = !metadata.flag("is_visually_hidden_from_conversation")
            && message.text("channel") != "analysis";
        match (&*message.text("recipient"), role) {
            ("bio", Role::Reply) if parcel.yields_facts => {
                parcel.memories.extend(personal::written(&text::of(&content), at));
            }
            ("" | "all", _) if is_shown => {
                let text = text::of(&content);
                let text = if role == Role::Reply { text::without_citations(&text) } else { text };
                let mut said = vec![Message::new(role, at, text)];
                said.extend(metadata.objects("attachments").filter_map(|file| {
                    let (id, name) = (file.text("id"), file.string("name")?);
                    let files = [&*format!("{id}.dat"), &format!("{id}-{name}")];
                    Some(attachments.with_file(at, &name, &files, sink))
                }));
                said[0].key = Some(format!("{id}\n{node}"));
                parcel.messages.extend(said.into_iter().filter(|it| !it.text.trim().is_empty()));
            }
            _ => {}
        }
    }
    identified(parcel, time(item, "create_time").or_else(first))
}

/// Zero stands for no time.
fn time(object: &Object, name: &str) -> Option<Timestamp> {
    object.time(name).filter(|at| at.as_second() > 0)
}
