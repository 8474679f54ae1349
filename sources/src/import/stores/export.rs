//! A tool's rows as JSON, which engram also gzips.

use std::io::Read;

use anyhow::{Result, ensure};
use flate2::read::MultiGzDecoder;

use super::{Rows, TOOLS, Table, Tool};
use crate::import::Entry;
use crate::import::stream::{Layout, Stream};
use crate::json::{self, Object};

const HEAD_BYTES: u64 = 256 << 10;
const MAX_UNPACKED_MIB: u64 = 256;
/// A tool's rows are told by the first few.
const ROWS_SEEN: usize = 20;

pub(super) struct File<'a>(pub &'a Entry);

pub(super) fn tool_of(entry: &Entry) -> Option<&'static Tool> {
    let mut unpacked = Vec::new();
    if is_gzipped(entry) {
        let _ =
            File(entry).with_text(|text| Ok(text.take(HEAD_BYTES).read_to_end(&mut unpacked)?));
    }
    let unpacked = json::decode(&unpacked);
    let head = if is_gzipped(entry) { &unpacked } else { entry.head() }.trim_start();
    let has_key = |key: &str| head.contains(&format!("\"{key}\""));
    let has_list = |tool: &Tool| match head.as_bytes().first() {
        Some(b'[') => !tool.lists.is_empty(),
        Some(b'{') => tool.lists.iter().any(|list| has_key(list)),
        _ => false,
    };
    TOOLS.iter().copied().filter(|tool| has_list(tool) && tool.is_shown_by(has_key)).find(|tool| {
        let mut text = head.as_bytes();
        let mut stream = Stream::new(&mut text, layout(tool));
        (0..ROWS_SEEN).any(|_| match stream.next() {
            Ok(Some(Ok(row))) => tool.is_shown_by(|column| has_column(&row, column)),
            _ => false,
        })
    })
}

impl File<'_> {
    fn with_text<T>(&self, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        if !is_gzipped(self.0) {
            return self.0.with_text(|text| read(text));
        }
        self.0.with_bytes(|bytes| {
            let mut text = MultiGzDecoder::new(bytes).take(MAX_UNPACKED_MIB << 20);
            let outcome = read(&mut text);
            ensure!(
                text.limit() > 0,
                "it unpacks to over {MAX_UNPACKED_MIB} MiB; unpack it yourself and import that"
            );
            outcome
        })
    }
}

impl Rows for File<'_> {
    fn each(
        &self,
        tool: &Tool,
        wanted: fn(&Table) -> bool,
        visit: &mut dyn FnMut(&Table, &Object) -> Result<()>,
    ) -> Result<Vec<String>> {
        self.with_text(|text| {
            let (mut stream, mut damage) = (Stream::new(text, layout(tool)), Vec::new());
            while let Some(item) = stream.next()? {
                let Ok(row) = item.map_err(|what| damage.push(what)) else { continue };
                let is_of = |table: &&Table| table.marks.iter().any(|mark| has_column(&row, mark));
                if let Some(table) = tool.tables.iter().find(is_of).filter(|table| wanted(table)) {
                    visit(table, &row)?;
                }
            }
            Ok(damage)
        })
    }
}

fn layout(tool: &Tool) -> Layout {
    Layout { lists: tool.lists, marks: &["id"] }
}

/// Be it null.
fn has_column(row: &Object, name: &str) -> bool {
    row.fields().any(|(column, _)| column == name)
}

/// Its second byte is no UTF-8.
fn is_gzipped(entry: &Entry) -> bool {
    entry.head().starts_with("\u{1f}\u{fffd}")
}
