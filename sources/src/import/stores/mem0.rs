//! mem0: a saved reply of `get_all`, or the log of changes in `history.db`.

use crosslore_memory::{Memory, Owner, Parcel};
use jiff::{SignedDuration, Timestamp};

use super::row::Row;
use super::{Table, Tool};
use crate::import::Entry;
use crate::json::Object;
use crate::key::digest;

const TIMES: &[&str] = &["updated_at", "created_at"];
const DEFAULT_PAGE: usize = 20;

pub(super) const TOOL: Tool = Tool {
    source: "mem0",
    signs: &[&["memory", "id"], &["memory", "created_at"], &["memory_id", "new_memory", "event"]],
    lists: &["results", "memories"],
    tables: &[
        Table {
            name: "history",
            columns: "memory_id new_memory event created_at updated_at is_deleted",
            marks: &["new_memory"],
            read: change,
            ..Table::PLAIN
        },
        Table { marks: &["memory"], read: memory, ..Table::PLAIN },
    ],
    remark,
};

fn memory(row: &Row) -> Option<Parcel> {
    // It holds through that day.
    let day = row.at(&["expiration_date"]);
    let end = day.and_then(|day| day.checked_add(SignedDuration::from_hours(24)).ok());
    let end = end.filter(|&end| end <= Timestamp::now());
    Some(parcel(row, "id", "memory", end.max(row.at(TIMES)), end.is_none()))
}

fn change(row: &Row) -> Option<Parcel> {
    let is_deleted = row.text("event") == "DELETE"
        || row.integer("is_deleted") == Some(1)
        || row.flag("is_deleted");
    // A deletion may carry the date of the memory's first version.
    let at = row.at(if is_deleted { &["updated_at"] } else { TIMES });
    let is_change = is_deleted || row.first(&["new_memory"]).is_some();
    is_change.then(|| parcel(row, "memory_id", "new_memory", at, !is_deleted))
}

fn parcel(row: &Row, id: &str, text: &str, at: Option<Timestamp>, is_live: bool) -> Parcel {
    let text = row.text(text);
    let id = row.first(&[id]).unwrap_or_else(|| digest(&[&*text]));
    let memory = Memory { is_live, ..row.memory(Some(id.clone()), at, &text) };
    Parcel { memories: vec![memory], ..row.parcel(id, Owner::Person) }
}

fn remark(entry: &Entry, count: usize) -> Option<&'static str> {
    let reply = Object::opening(entry.head());
    if reply.string("next").is_some() {
        Some("This mem0 reply is one page of several; save the other pages and import them too.")
    } else if count == DEFAULT_PAGE && reply.has("results") && !reply.has("count") {
        Some(
            "mem0 gives 20 memories by default; if you have more, save a reply with a higher limit.",
        )
    } else {
        None
    }
}
