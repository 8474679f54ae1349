//! Headroom: a file for each project. An update adds a row and closes the old one.

use std::path::Path;

use crosslore_memory::{Memory, Owner, Parcel};
use jiff::Timestamp;

use super::row::Row;
use super::{Table, Tool};
use crate::json::Object;
use crate::key::digest;

pub(super) const TOOL: Tool = Tool {
    source: "headroom",
    signs: &[&["content", "valid_from"], &["content", "valid_until", "importance"]],
    lists: &["memories"],
    tables: &[Table {
        name: "memories",
        columns: "id content created_at valid_from valid_until superseded_by metadata",
        marks: &["content"],
        read: memory,
        ..Table::PLAIN
    }],
    ..Tool::PLAIN
};

fn memory(row: &Row) -> Option<Parcel> {
    let text = row.text("content");
    let id = row.first(&["id"]).unwrap_or_else(|| digest(&[&*text]));
    let end = row.at(&["valid_until"]).filter(|&end| end <= Timestamp::now());
    let at = end.or(row.at(&["created_at", "valid_from"]));
    let is_live = end.is_none() && row.first(&["superseded_by"]).is_none();
    let memory = Memory { is_live, ..row.memory(Some(id.clone()), at, &text) };
    Some(Parcel { memories: vec![memory], ..row.parcel(id, owner(row)) })
}

fn owner(row: &Row) -> Owner {
    let encoded = row.text("metadata");
    let metadata = Object::parse(&encoded).unwrap_or_else(|| row.object("metadata"));
    let workspace = metadata.string("workspace_display").map(Owner::Named);
    let folder = row.entry.path().parent().unwrap_or(Path::new(""));
    match (folder.parent(), folder.file_name()) {
        // The name ends in a hash of the project's path.
        (Some(above), Some(name)) if above.ends_with("memories/projects") => {
            Owner::Named(name.to_string_lossy().into())
        }
        (Some(above), Some(name)) if name == ".headroom" && above.join(".git").exists() => {
            Owner::Folder(above.into())
        }
        _ => workspace.unwrap_or_default(),
    }
}
