//! crosslore's own export, which the store reads itself.

use anyhow::Result;

use super::{Entry, Format, Sink};
use crate::json::Object;

pub struct Crosslore;

impl Format for Crosslore {
    fn accepts(&self) -> &'static str {
        "a file that `crosslore export` wrote"
    }

    /// If the first line is damaged, the second tells.
    fn recognises(&self, entry: &Entry) -> bool {
        let lines = entry.head().lines().filter(|line| !line.trim().is_empty());
        lines.take(2).filter_map(Object::parse).any(|line| match &*line.text("type") {
            "crosslore-export" => true,
            "project" | "forgotten" | "fact" | "session" => line.text("sum").len() == 16,
            _ => false,
        })
    }

    fn read(&self, entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
        entry.with_text(|lines| sink.restore(lines))
    }
}

/// Whether `path` is a file that `crosslore export` wrote.
pub fn is_own_export(path: &std::path::Path) -> bool {
    path.is_file() && Entry::on_disk(path).is_ok_and(|entry| Crosslore.recognises(&entry))
}
