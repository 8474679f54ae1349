//! Cursor's older transcripts: plain text, in which `user:` and `assistant:` open each message.

use std::mem;
use std::path::Path;

use anyhow::Result;
use crosslore_memory::Act;

use super::tools;
use super::turns::{self, Turns};
use crate::json::Json;
use crate::{Batch, entries, file, jsonl, text};

const HEAD_BYTES: u64 = 256;

/// What is indented under one of these is not addressed to the person.
const ASIDES: [&str; 3] = ["[Thinking]", "[Tool call]", "[Tool result]"];

struct Message<'a> {
    role: &'a str,
    lines: Vec<&'a str>,
}

/// Other files open with `user:` too, so a tag has to follow, or Cursor's folder to hold it.
pub fn is_one(path: &Path) -> Result<bool> {
    let is_in_place = || path.ancestors().take(4).any(|it| it.ends_with("agent-transcripts"));
    let head = file::head(path, HEAD_BYTES)?;
    let rest = head.trim_start().strip_prefix("user:");
    Ok(rest.is_some_and(|rest| rest.trim_start().starts_with('<') || is_in_place()))
}

pub fn read(path: &Path, cursor: &str, max_bytes: u64) -> Result<Batch> {
    let text = file::whole(path)?;
    let (session, modified) = (jsonl::stem(path), jsonl::modified(&path.metadata()?));
    let messages = messages(&text);
    let roles: Vec<_> = messages.iter().map(|message| message.role).collect();
    entries::read(&roles, cursor, max_bytes, |turns: &mut Turns, index| {
        let Message { role, lines } = &messages[index];
        let body = lines.join("\n");
        let acts = match *role {
            "user:" => turns.query(&body).into_iter().collect(),
            _ => from_assistant(lines),
        };
        Ok((body.len(), Some(turns.records(&session, acts, modified))))
    })
}

/// A role's name is only text inside a query, or where none of the client's tags follows it.
fn messages(text: &str) -> Vec<Message<'_>> {
    let has_tags = text.contains("<user_query>");
    let lines: Vec<_> = text.lines().collect();
    let (mut messages, mut in_query) = (Vec::<Message>::new(), false);
    for (index, line) in lines.iter().enumerate() {
        let opens_tag = || {
            let next = lines[index + 1..].iter().find(|line| !line.trim().is_empty());
            next.is_some_and(|next| next.starts_with('<'))
        };
        let role = line.trim_end();
        if !in_query && (role == "assistant:" || (role == "user:" && (!has_tags || opens_tag()))) {
            messages.push(Message { role, lines: Vec::new() });
        } else if let Some(message) = messages.last_mut() {
            in_query |= message.role == "user:" && line.starts_with("<user_query>");
            in_query &= !line.contains("</user_query>");
            message.lines.push(line);
        }
    }
    messages
}

fn from_assistant(lines: &[&str]) -> Vec<Act> {
    let (mut acts, mut prose, mut in_aside) = (Vec::new(), Vec::new(), false);
    for line in lines {
        if text::starts_with_any(line, &ASIDES) {
            in_aside = true;
            acts.extend(turns::reply(&mem::take(&mut prose).join("\n")));
            if let Some(tool) = line.strip_prefix("[Tool call]") {
                acts.extend(tools::begun(tool.trim(), Json::default()));
            }
        } else if !in_aside || line.starts_with(|c: char| !c.is_whitespace()) {
            in_aside = false;
            prose.push(*line);
        }
    }
    acts.extend(turns::reply(&prose.join("\n")));
    acts
}
