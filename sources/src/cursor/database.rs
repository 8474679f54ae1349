//! The editor's `state.vscdb`. It also holds the login, so only the rows of chats are asked for.
//!
//! Cursor calls a chat a composer, and a message a bubble.

use std::path::Path;

use anyhow::{Context, Result};
use crosslore_memory::Act;
use rusqlite::{Connection, OptionalExtension, params};

use super::turns::{self, Turns};
use super::{Cursor, project, tools};
use crate::json::{Json, Object};
use crate::reader::Reader;
use crate::transcript::MAX_RECORD_BYTES;
use crate::{Batch, Found, entries, sqlite};

const CHAT: &str = "composerData:";
const FROM_USER: i64 = 1;

pub struct Database(Connection);

impl Database {
    /// `None` if the file is something else.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        Ok(sqlite::open(path, &["cursorDiskKV"])?.map(Self))
    }

    /// A damaged chat is listed under its row's key. Reading it then names it, and a transcript of
    /// it is not taken for a copy.
    pub fn chats(&self, path: &Path) -> Result<Vec<Found>> {
        let query = "SELECT key FROM cursorDiskKV
                     WHERE key > 'composerData:' AND key < 'composerData;' ORDER BY key";
        let mut statement = self.0.prepare(query)?;
        let (mut found, mut workspaces) = (Vec::new(), None);
        for key in statement.query_map([], |row| sqlite::text(row, 0))? {
            let key = key?;
            let Some(text) = self.value(&key)? else { continue };
            let Some(chat) = Object::parse(&text) else {
                found.push(Cursor.found(&key, path));
                continue;
            };
            let id = key.trim_start_matches(CHAT);
            let is_of_subagent = chat.has("subagentInfo") || chat.flag("isBestOfNSubcomposer");
            let has_bubbles = chat.objects("conversation").next().is_some() || self.size(id)? > 0;
            if is_of_subagent || !has_bubbles || bubbles(&chat).is_empty() {
                continue;
            }
            let listed = || workspaces.get_or_insert_with(|| project::of_chats(path)).remove(id);
            let folder = project::of_chat(&chat).or_else(listed);
            found.push(Found {
                folder,
                started_at: chat.time("createdAt"),
                ..Cursor.found(id, path)
            });
        }
        Ok(found)
    }

    pub fn read(&self, session: &str, cursor: &str, max_bytes: u64) -> Result<Batch> {
        let id = session.trim_start_matches(CHAT);
        let Some(text) = self.value(&format!("{CHAT}{id}"))? else {
            return Ok(Batch::nothing_new(cursor));
        };
        let chat = Object::parse(&text)
            .with_context(|| format!("the chat {id} is damaged, or is over the size limit"))?;
        let (bubbles, created) = (bubbles(&chat), chat.time("createdAt").unwrap_or_default());
        let names: Vec<_> =
            bubbles.iter().map(|bubble| bubble.object().text("bubbleId").into_owned()).collect();
        entries::read(&names, cursor, max_bytes, |turns: &mut Turns, index| {
            let row = self.value(&format!("bubbleId:{id}:{}", names[index]))?;
            let size = row.as_ref().map_or(bubbles[index].size(), String::len);
            let bubble = row.as_deref().map_or(Some(bubbles[index].object()), Object::parse);
            let records = bubble.map(|bubble| {
                turns.at = bubble.time("createdAt").or(turns.at);
                turns.records(id, acts(&bubble), created)
            });
            Ok((size, records))
        })
    }

    pub fn size(&self, id: &str) -> Result<u64> {
        let query = "SELECT coalesce(sum(octet_length(value)), 0) FROM cursorDiskKV
                     WHERE key > 'bubbleId:' || ?1 || ':' AND key < 'bubbleId:' || ?1 || ';'";
        Ok(self.0.query_row(query, [id], |row| row.get::<_, i64>(0))?.cast_unsigned())
    }

    /// Empty if it is over the size limit.
    fn value(&self, key: &str) -> Result<Option<String>> {
        let query = "SELECT iif(octet_length(value) <= ?2, value, '') FROM cursorDiskKV
                     WHERE key = ?1 AND value NOT NULL";
        let parameters = params![key, MAX_RECORD_BYTES.cast_signed()];
        let mut statement = self.0.prepare_cached(query)?;
        Ok(statement.query_row(parameters, |row| sqlite::text(row, 0)).optional()?)
    }
}

/// In order: the ids of bubbles that have rows of their own, or in older chats whole bubbles.
fn bubbles<'a>(chat: &Object<'a>) -> Vec<Json<'a>> {
    let headers: Vec<_> = chat.get("fullConversationHeadersOnly").items().collect();
    if headers.is_empty() { chat.get("conversation").items().collect() } else { headers }
}

fn acts(bubble: &Object) -> Vec<Act> {
    let text = bubble.text("text");
    if bubble.integer("type") == Some(FROM_USER) {
        return turns::prompt(&text)
            .filter(|_| !bubble.flag("isSimulatedMsg"))
            .into_iter()
            .collect();
    }
    let call = bubble.object("toolFormerData");
    let done = if call.has("name") { tools::recorded(&call) } else { Vec::new() };
    turns::reply(&text).filter(|_| !bubble.flag("isThought")).into_iter().chain(done).collect()
}
