//! Hermes Agent: its sessions in `state.db`, and its two files of entries.

use anyhow::Result;
use crosslore_memory::{Memory, Owner, Parcel, Role};

use super::row::Row;
use super::{Table, Tool};
use crate::import::notes::{self, Page};
use crate::import::{Entry, Format, Sink};
use crate::json::Json;

const FILES: [&str; 2] = ["MEMORY.md", "USER.md"];

pub(super) const TOOL: Tool = Tool {
    source: "hermes",
    signs: &[&["session_id", "role", "content", "timestamp", "tool_calls"]],
    tables: &[
        Table {
            name: "messages",
            columns: "session_id role content timestamp active compacted",
            read: message,
            ..Table::PLAIN
        },
        Table {
            name: "sessions",
            columns: "id title cwd git_repo_root",
            ids: &["id"],
            ..Table::PLAIN
        },
    ],
    ..Tool::PLAIN
};

fn message(row: &Row) -> Option<Parcel> {
    let is_undone = row.integer("active") == Some(0) && row.integer("compacted") != Some(1);
    let content = row.text("content");
    let role = match &*row.text("role") {
        _ if is_undone || content.starts_with("[CONTEXT COMPACTION") => return None,
        "user" => Role::Prompt,
        "assistant" => Role::Reply,
        _ => return None,
    };
    let text = match content.strip_prefix("\0json:") {
        Some(blocks) => Json::parse(blocks)?.texts().join("\n"),
        None => content.into_owned(),
    };
    let session = row.session(&["session_id"]);
    let owner = session.folder.map_or(Owner::Person, Owner::Folder);
    let parcel = Parcel { title: session.title, ..row.parcel(session.id, owner) };
    row.history(parcel, role, row.at(&["timestamp"]), &text)
}

pub(in crate::import) struct Hermes;

impl Format for Hermes {
    fn accepts(&self) -> &'static str {
        "Hermes' MEMORY.md and USER.md"
    }

    fn recognises(&self, entry: &Entry) -> bool {
        let has_entries = |file: &Entry| file.head().lines().any(is_separator);
        // A file of one entry has no separator. Unlike a document, it has no heading either.
        let is_at_home = || {
            let is_in = |name| entry.path().parent().is_some_and(|folder| folder.ends_with(name));
            let is_plain = !entry.head().lines().any(|line| line.starts_with('#'));
            is_in(".hermes/memories")
                || is_in("memories") && (is_plain || entry.is_beside("../state.db"))
                || FILES.iter().filter_map(|name| entry.neighbour(name)).any(|it| has_entries(&it))
        };
        FILES.iter().any(|name| name.eq_ignore_ascii_case(&entry.name()))
            && (has_entries(entry) || is_at_home())
    }

    fn read(&self, entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
        let page = Page::read("hermes", entry)?;
        sink.take(Parcel { memories: entries(&page), ..page.parcel("", Owner::Person) })
    }
}

pub(super) fn entries(page: &Page) -> Vec<Memory> {
    let lines: Vec<_> = page.text.lines().collect();
    let entries = lines.split(|line| is_separator(line));
    let memory = |lines: &[&str]| notes::memory(page.entry.modified(), &lines.join("\n"));
    entries.map(|lines| Memory { is_undated: true, ..memory(lines) }).collect()
}

pub(super) fn is_separator(line: &str) -> bool {
    line.trim() == "§"
}
