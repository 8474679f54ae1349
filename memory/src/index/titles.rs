//! An imported chat is found by its title, which is indexed with its first turn.

use anyhow::Result;

use crate::{Parcel, Store};

/// For a row of `turns`: its session's title, if it is the first. A document has its own in its text.
pub(super) const TITLE: &str = "(
    SELECT title FROM parcels WHERE parcels.session = turns.session AND agent != 'document'
    AND turns.seq = (SELECT min(seq) FROM turns AS others WHERE others.session = parcels.session)
)";

pub(super) fn titled(title: Option<&str>, text: String) -> String {
    match title.map(|title| title.trim_end_matches(Parcel::GROUPED)) {
        Some(title) if !text.contains(title) => format!("{title}\n{text}"),
        _ => text,
    }
}

impl Store {
    /// The `text` of a turn, as it is indexed.
    pub(crate) fn with_title(&self, turn: i64, text: String) -> Result<String> {
        let sql = format!(
            "SELECT {TITLE} FROM turns JOIN sessions ON sessions.id = session WHERE seq = ?"
        );
        let title: Option<String> = self.memory.value(&sql, [turn])?.flatten();
        Ok(titled(title.as_deref(), text))
    }

    /// Call it when a session's title changes, and before and after another turn becomes its first.
    pub(crate) fn index_title_again(&self, session: i64) -> Result<bool> {
        let sql = "INSERT INTO scrubs (turn) SELECT seq FROM turns WHERE session = ? ORDER BY seq LIMIT 1";
        Ok(self.memory.run(sql, [session])? > 0)
    }
}
