//! Messages that name no chat are grouped by time, until an export names it. A group's title is
//! the start of its first turn, and must not stay behind when that turn is a chat's.

use anyhow::Result;

use super::Parcel;
use crate::Store;
use crate::capture::NewTurn;

impl Store {
    /// Moves the stored `turn` from a group to this chat. Only a chat's link ends in its id.
    pub(super) fn take_from_group(&self, parcel: &Parcel, row: i64, turn: &NewTurn) -> Result<()> {
        if !parcel.link.as_ref().is_some_and(|link| link.ends_with(&parcel.id)) {
            return Ok(());
        }
        let sql =
            "SELECT seq, session, seq = (SELECT min(seq) FROM turns WHERE session = sessions.id)
                   FROM turns JOIN sessions ON sessions.id = session JOIN parcels USING (session)
                   WHERE turns.id = ?1 AND session != ?2 AND NOT instr(link, name)
                   AND space = (SELECT space FROM sessions WHERE id = ?2)";
        let found = self.memory.row(sql, (&turn.id, row), |row| row.try_into())?;
        let Some((seq, group, is_first)): Option<(i64, i64, bool)> = found else { return Ok(()) };
        self.index_title_again(row)?;
        self.memory.run("UPDATE turns SET session = ? WHERE seq = ?", (row, seq))?;
        self.memory.run("INSERT INTO scrubs (turn) VALUES (?)", [seq])?;
        if self.memory.count("SELECT count(*) FROM turns WHERE session = ?", [group])? == 0 {
            self.drop_parcel(group)
        } else if is_first {
            self.drop_title(group)
        } else {
            Ok(())
        }
    }

    /// For a group that arrives after the chat of its `first` turn.
    pub(super) fn check_group_title(
        &self,
        parcel: &Parcel,
        row: i64,
        first: &NewTurn,
    ) -> Result<()> {
        let is_group = parcel.title.as_ref().is_some_and(|title| title.ends_with(Parcel::GROUPED));
        let sql = "SELECT count(*) FROM turns WHERE id = ? AND session = ?";
        if is_group && self.memory.count(sql, (&first.id, row))? == 0 {
            self.drop_title(row)?;
        }
        Ok(())
    }

    fn drop_title(&self, row: i64) -> Result<()> {
        self.memory.run("UPDATE parcels SET title = NULL WHERE session = ?", [row]).map(drop)
    }
}
