//! Portable Agent Memory, for other tools.

use std::io::Write;

use anyhow::Result;
use crosslore_memory::{Chapter, Extent, Session, Store};
use crosslore_sources::PamWriter;
use jiff::Timestamp;

/// Returns how many turns it wrote.
pub fn write(
    store: &Store,
    extent: Extent,
    chapters: &[Chapter],
    out: &mut dyn Write,
) -> Result<usize> {
    let (mut writer, mut turns) = (PamWriter::new(out, Timestamp::now(), extent.is_everywhere)?, 0);
    for Chapter { project, facts, .. } in chapters {
        facts.iter().try_for_each(|fact| writer.fact(fact, project.as_deref()))?;
    }
    if extent.has_history {
        store.each_turn(extent, |turn, project| {
            turns += 1;
            let origin = store.origin(Session { agent: &turn.agent, id: &turn.session })?;
            writer.turn(&turn, project.as_deref(), &origin)
        })?;
    }
    writer.finish().map(|()| turns)
}
