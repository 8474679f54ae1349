//! engram: its database, its export, and the chunks that it syncs through a repository.

use anyhow::Result;
use crosslore_memory::{Memory, Parcel, Role, Scope};

use super::row::{Row, kind_of, titled};
use super::{Table, Tool, export};
use crate::import::{Entry, Format, Sink};
use crate::json::Object;

/// These types tell of what happened, and not of what holds.
const EVENTS: &[&str] =
    &["command", "file_change", "file_read", "search", "session_summary", "tool_use"];
const MAX_MANIFEST_MIB: u64 = 16;

pub(super) const TOOL: Tool = Tool {
    source: "engram",
    signs: &[
        &["session_id", "type", "title", "content"],
        &["session_id", "content", "project"],
        &["project", "directory", "started_at"],
    ],
    lists: &["observations", "sessions", "prompts"],
    tables: &[
        Table {
            name: "observations",
            columns: "id sync_id session_id type title content project scope created_at \
                      updated_at deleted_at",
            marks: &["type", "title"],
            read: observation,
            ..Table::PLAIN
        },
        Table {
            name: "user_prompts",
            columns: "session_id content project created_at",
            marks: &["content"],
            read: prompt,
            ..Table::PLAIN
        },
        Table {
            name: "sessions",
            columns: "id project directory started_at ended_at summary",
            marks: &["started_at", "directory"],
            ids: &["id"],
            read: summary,
        },
    ],
    ..Tool::PLAIN
};

fn observation(row: &Row) -> Option<Parcel> {
    let (session, is_personal) = (row.session(&["session_id"]), row.text("scope") == "personal");
    let project = row.first(&["project"]).or(session.project.clone().filter(|_| !is_personal));
    let parcel = row.parcel_of(&session, project);
    let (label, title, content) = (row.text("type"), row.text("title"), row.text("content"));
    let at = row.at(&["deleted_at", "updated_at", "created_at"]);
    let is_live = row.first(&["deleted_at"]).is_none();
    let (text, is_event) = (titled(&title, &content), EVENTS.contains(&&*label));
    if is_event && is_live {
        return row.history(parcel, Role::Note, at, &text);
    }
    let born = row.at(&["created_at"]);
    let local = row.first(&["id"]).map(|id| format!("{}\n{id}\n{born:?}", parcel.id));
    let synced = row.first(&["sync_id"]);
    let mut memory = row.memory(synced.clone().or(local.clone()), at, &content);
    // The text of an event is that of the note that it once became.
    memory.text = if is_event { text } else { titled(&title, &memory.text) };
    let scope = is_personal.then_some(Scope::Personal);
    let memory = Memory { kind: kind_of(&label), scope, is_live, ..memory };
    // A file from before it had a `sync_id` may have brought it.
    let earlier = (!is_live && synced.is_some()).then(|| Memory { key: local, ..memory.clone() });
    Some(Parcel { memories: [memory].into_iter().chain(earlier).collect(), ..parcel })
}

fn prompt(row: &Row) -> Option<Parcel> {
    let session = row.session(&["session_id"]);
    let parcel = row.parcel_of(&session, row.first(&["project"]).or(session.project.clone()));
    row.history(parcel, Role::Prompt, row.at(&["created_at"]), &row.text("content"))
}

fn summary(row: &Row) -> Option<Parcel> {
    let parcel = row.parcel_of(&row.session(&["id"]), row.first(&["project"]));
    row.history(parcel, Role::Note, row.at(&["ended_at", "started_at"]), &row.text("summary"))
}

/// It stands for the chunks that it lists.
pub(in crate::import) struct Manifest;

impl Format for Manifest {
    fn accepts(&self) -> &'static str {
        "engram's sync folder (.engram)"
    }

    fn recognises(&self, entry: &Entry) -> bool {
        let keys = ["\"chunks\"", "\"created_by\"", "\"memories\""];
        entry.name().ends_with(".json") && keys.iter().all(|key| entry.head().contains(key))
    }

    fn read(&self, entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
        let text = entry.text(MAX_MANIFEST_MIB)?;
        for chunk in Object::parse(&text).unwrap_or_default().objects("chunks") {
            let name = format!("chunks/{}.jsonl.gz", chunk.text("id").replace(['/', '\\'], ""));
            let Some(chunk) = entry.neighbour(&name) else {
                sink.skip(&format!("{name} is missing; pull the repository and import again"));
                continue;
            };
            TOOL.read(export::File(&chunk), &chunk, sink)?;
        }
        Ok(())
    }
}
