//! Other memory tools' stores. Those that keep rows are described by a [`Tool`], which reads their
//! database and their JSON export alike.

mod claude_mem;
mod database;
mod engram;
mod export;
mod headroom;
mod hermes;
mod mem0;
mod memorix;
mod openclaw;
mod row;
mod sorter;

use anyhow::Result;
use crosslore_memory::Parcel;

use self::database::Database;
use self::row::{Row, Sessions};
use self::sorter::Sorter;
use super::stream::name_of;
use super::{Entry, Format, Sink};
use crate::json::Object;

pub(super) use self::engram::Manifest as EngramManifest;
pub(super) use self::hermes::Hermes;
pub(super) use self::openclaw::OpenClaw;

const TOOLS: &[&Tool] = &[
    &claude_mem::TOOL,
    &memorix::TOOL,
    &headroom::TOOL,
    &engram::TOOL,
    &mem0::TOOL,
    &hermes::TOOL,
];

/// The columns that say when a row stops holding.
const ENDS: &[&str] = &["expiration_date", "valid_until"];

struct Tool {
    source: &'static str,
    /// A row with all the columns of any of these is this tool's.
    signs: &'static [&'static [&'static str]],
    /// The first tells its database.
    tables: &'static [Table],
    /// The keys that its export has the tables under.
    lists: &'static [&'static str],
    /// What the user should know about an export with this many rows.
    remark: fn(&Entry, usize) -> Option<&'static str>,
}

struct Table {
    name: &'static str,
    /// Those that are read, if it has them, with spaces between.
    columns: &'static str,
    /// In an export, a row is of the first table that it has one of these columns of.
    marks: &'static [&'static str],
    /// The columns by which other rows name one of these, if they are sessions.
    ids: &'static [&'static str],
    /// The row's part of a parcel.
    read: fn(&Row) -> Option<Parcel>,
}

/// Where a tool's rows are.
trait Rows {
    /// Visits those of the `wanted` tables. What is damaged is named in the result.
    fn each(
        &self,
        tool: &Tool,
        wanted: fn(&Table) -> bool,
        visit: &mut dyn FnMut(&Table, &Object) -> Result<()>,
    ) -> Result<Vec<String>>;
}

pub(super) struct Stores;

impl Format for Stores {
    fn accepts(&self) -> &'static str {
        "the database or export of claude-mem, Memorix, Headroom, engram, mem0 or Hermes"
    }

    fn recognises(&self, entry: &Entry) -> bool {
        if !database::is_one(entry) {
            return export::tool_of(entry).is_some();
        }
        // A damaged one is claimed, so that its error is told.
        let shows = |tool: &&Tool| tool.is_shown_by(|column| entry.head().contains(column));
        Database::open(entry).map_or_else(|_| TOOLS.iter().any(shows), |it| it.tool().is_some())
    }

    fn read(&self, entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
        if database::is_one(entry) {
            let database = Database::open(entry)?;
            return database.tool().map_or(Ok(()), |tool| tool.read(database, entry, sink));
        }
        export::tool_of(entry).map_or(Ok(()), |tool| tool.read(export::File(entry), entry, sink))
    }
}

impl Tool {
    const PLAIN: Self =
        Self { source: "", signs: &[], tables: &[], lists: &[], remark: |_, _| None };

    fn is_shown_by(&self, has: impl Fn(&str) -> bool) -> bool {
        self.signs.iter().any(|columns| columns.iter().all(|column| has(column)))
    }

    fn read(&self, rows: impl Rows, entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
        let mut sessions = Sessions::default();
        if self.tables.iter().any(Table::has_sessions) {
            rows.each(self, Table::has_sessions, &mut |table, fields| {
                sessions.add(table.ids, fields, sink);
                Ok(())
            })?;
        }
        let (sorter, mut count, mut unsure) = (Sorter::new()?, 0, Vec::new());
        let damage = rows.each(self, |_| true, &mut |table, fields| {
            count += 1;
            let is_unreadable =
                |end: &&&str| fields.string(end).is_some() && fields.time(end).is_none();
            if let Some(end) = ENDS.iter().find(is_unreadable) {
                let name = name_of(fields).unwrap_or_else(|| format!("row {count}"));
                unsure.push(format!("{name} may have expired; write its {end} as YYYY-MM-DD"));
                return Ok(());
            }
            let row = Row { fields, source: self.source, sessions: &sessions, entry };
            (table.read)(&row).map_or(Ok(()), |part| sorter.add(&part))
        })?;
        // The tool may be waiting to write.
        drop(rows);
        damage.iter().chain(&unsure).for_each(|what| sink.skip(what));
        (self.remark)(entry, count).inspect(|remark| sink.note(remark));
        sorter.deliver(entry.location(), sink)
    }
}

impl Table {
    const PLAIN: Self = Self { name: "", columns: "", marks: &[], ids: &[], read: |_| None };

    fn has_sessions(&self) -> bool {
        !self.ids.is_empty()
    }
}
