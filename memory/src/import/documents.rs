//! A document is known by what it holds, and replaces the one that its file held before.

use anyhow::Result;

use super::{Delivery, MAX_LINK_BYTES, Parcel, clean};
use crate::Store;
use crate::id::record_id;

impl Parcel {
    /// Paths that are redacted or clipped alike are told apart by a hash.
    pub(super) fn stored_link(&self) -> Option<String> {
        let (given, link) = (self.link.as_ref()?, clean(&self.link, MAX_LINK_BYTES)?);
        let is_ambiguous = self.source == Self::DOCUMENT && link != *given;
        Some(if is_ambiguous { format!("{link}#{}", record_id(&self.source, given)) } else { link })
    }
}

impl Store {
    /// Where an earlier import into this project found the parcel.
    pub fn link_of(&self, Delivery { parcel, project }: &Delivery) -> Result<Option<String>> {
        let sql = format!(
            "SELECT link FROM sessions JOIN parcels ON session = id
             WHERE agent = ? AND name = ? AND link NOT NULL AND space IN ({})
             AND EXISTS (SELECT 1 FROM turns WHERE turns.session = sessions.id)",
            project.own_spaces()
        );
        self.memory.value(&sql, (&parcel.source, parcel.session()))
    }

    /// The sessions of the other documents that were read from the parcel's file.
    pub(super) fn earlier_editions(
        &self,
        Delivery { parcel, project }: &Delivery,
    ) -> Result<Vec<i64>> {
        if parcel.source != Parcel::DOCUMENT || project.is_paused() {
            return Ok(Vec::new());
        }
        let sql = "SELECT id FROM parcels CROSS JOIN sessions ON id = session
                   WHERE link = ? AND agent = ? AND name != ?";
        let key = (parcel.stored_link(), &parcel.source, parcel.session());
        self.memory.rows(sql, key, |row| row.get(0))
    }

    /// Call it inside a transaction.
    pub(super) fn drop_earlier_editions(&self, delivery: &Delivery) -> Result<()> {
        self.earlier_editions(delivery)?.into_iter().try_for_each(|row| self.drop_parcel(row))
    }

    pub(super) fn drop_parcel(&self, row: i64) -> Result<()> {
        self.drop_turns("session = ?", row)?;
        self.memory.run("DELETE FROM additions WHERE session = ?", [row])?;
        self.memory.run("DELETE FROM parcels WHERE session = ?", [row])?;
        self.memory.run("DELETE FROM sessions WHERE id = ?", [row]).map(drop)
    }
}
