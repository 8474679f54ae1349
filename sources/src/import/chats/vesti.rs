//! VESTI, a browser extension that copies chats from the page. A backup lists conversations and
//! messages apart; "export selected" nests them.

use std::collections::HashMap;

use anyhow::Result;
use crosslore_memory::{Message, Parcel, Role};
use jiff::Timestamp;

use super::spool::{Spool, Ticket};
use super::{chat, chatgpt, claude, deliver, gemini, identified, skip};
use crate::import::stream::{Layout, each_object};
use crate::import::{Entry, Sink};
use crate::json::Object;

const LAYOUT: Layout = Layout {
    lists: &["data", "conversations", "messages", "summaries", "weeklyReports", "annotations"],
    marks: &["platform", "content_text"],
};

pub fn is_item(item: &Object) -> bool {
    let own = ["is_trash", "source_created_at", "snippet", "compressed_content"];
    is_message(item)
        || item.has("platform")
            && (own.iter().any(|field| item.get(field).size() > 0)
                || item.objects("messages").any(|message| message.has("content_text")))
}

fn is_message(item: &Object) -> bool {
    item.has("content_text") && item.has("role") && item.has("conversation_id")
}

/// A message that waits for its chat. Its time is that of the capture, and good only for order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    captured_at: Option<Timestamp>,
    id: Option<i64>,
    text: Ticket,
    role: Role,
}

pub fn read(entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
    let mut spool = Spool::new(entry)?;
    let (mut chats, mut waiting) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    let outcome = each_object(entry, LAYOUT, sink, |item, sink| {
        if !item.has("platform") {
            let of_chat = waiting.entry(number(item, "conversation_id")).or_default();
            of_chat.extend(wait(item, &mut spool, sink)?);
        } else if !item.flag("is_trash") {
            let mut nested = Vec::new();
            for message in item.objects("messages") {
                nested.extend(wait(&message, &mut spool, sink)?);
            }
            if let Some(summary) = item.string("compressed_content") {
                let text = spool.put(&summary)?;
                nested.push(Waiting { captured_at: None, id: None, text, role: Role::Note });
            }
            let times = ["source_created_at", "first_captured_at", "created_at"];
            let at = times.iter().find_map(|field| item.time(field)).unwrap_or(entry.modified());
            chats.push((number(item, "id"), parcel(item, at), at, nested));
        }
        Ok(())
    });
    for (id, mut parcel, at, mut messages) in chats {
        messages.extend(id.and_then(|_| waiting.remove(&id)).unwrap_or_default());
        messages.sort();
        for Waiting { text, role, .. } in messages {
            parcel.messages.push(Message::new(role, at, spool.take(text)?));
        }
        deliver(identified(parcel, Some(at).filter(|at| *at != entry.modified())), sink)?;
    }
    outcome
}

/// Nothing for what is no message, such as a summary or an annotation.
fn wait(item: &Object, spool: &mut Spool, sink: &mut dyn Sink) -> Result<Option<Waiting>> {
    let role = match &*item.text("role") {
        "user" => Role::Prompt,
        "ai" | "assistant" => Role::Reply,
        _ => return Ok(None),
    };
    if item.has("content_text") && !item.get("content_text").is_text() {
        skip(item, "is a message with no text", sink);
    }
    let text = item.string("content_text").map(|text| spool.put(&text)).transpose()?;
    let (captured_at, id) = (item.time("created_at"), number(item, "id"));
    Ok(text.map(|text| Waiting { captured_at, id, text, role }))
}

/// Other programs save `1` again as `1.0` or `"1"`.
fn number(item: &Object, field: &str) -> Option<i64> {
    item.get(field).source().trim_matches('"').parse::<f64>().ok().map(|number| number as i64)
}

/// It has the source and the id that the vendor's own export gives, so that the two are one chat.
fn parcel(item: &Object, at: Timestamp) -> Parcel {
    let mut platform = item.text("platform").to_lowercase();
    platform.retain(|c| c.is_ascii_alphanumeric());
    let source = match &*platform {
        "chatgpt" => chatgpt::SOURCE,
        "claude" => claude::SOURCE,
        "gemini" => gemini::SOURCE,
        "deepseek" | "doubao" | "yuanbao" => &platform,
        // Kimi and Qwen are also the names of coding agents.
        "kimi" | "qwen" => &format!("{platform}-chat"),
        _ => "vesti",
    };
    let link = item.string("url");
    let in_link = || {
        let path = link.as_ref()?.split(['?', '#']).next()?.trim_end_matches('/');
        let id = path.rsplit('/').next()?;
        (id.len() >= 8 && !id.contains('.')).then(|| id.to_owned())
    };
    let own = || Some(format!("vesti-{}-{}", number(item, "id")?, at.as_second()));
    let id = item.string("uuid").or_else(in_link).or_else(own).unwrap_or_default();
    Parcel { is_copy: true, ..chat(source, &id, item.string("title"), link) }
}
