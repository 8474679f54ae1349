//! What later imports added to a session, so that each import can be undone alone.
//!
//! Every export is a whole snapshot, so two of them share most of their chats. Whatever has no row
//! in `additions` came from the parcel's own path.

use std::collections::HashSet;

use anyhow::Result;

use crate::Store;

/// A turn's `seq`, or a memory's key.
pub(super) type Item = (Option<i64>, Option<String>);

impl Store {
    /// Runs `import`, and puts what it adds to session `row` down to `path`.
    pub(super) fn noting_additions(
        &self,
        row: i64,
        path: Option<&str>,
        import: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let sql = "SELECT count(*) FROM parcels WHERE session = ? AND path != ?";
        if self.memory.count(sql, (row, path))? == 0 {
            return import();
        }
        let before: HashSet<_> = self.items(row)?.into_iter().collect();
        import()?;
        for (turn, key) in self.items(row)?.into_iter().filter(|item| !before.contains(item)) {
            let sql = "INSERT INTO additions (session, path, turn, key) VALUES (?, ?, ?, ?)";
            self.memory.run(sql, (row, path, turn, key))?;
        }
        Ok(())
    }

    /// Strikes the chosen paths off session `row`, and returns what they brought. Nothing if that is
    /// all of it.
    pub(super) fn strike_paths(
        &self,
        row: i64,
        is_chosen: impl Fn(&str) -> bool,
    ) -> Result<Option<Vec<Item>>> {
        let own: Option<String> =
            self.memory.value("SELECT path FROM parcels WHERE session = ?", [row])?;
        let sql = "SELECT path, turn, key FROM additions WHERE session = ? ORDER BY rowid";
        let added: Vec<(String, Item)> =
            self.memory.rows(sql, [row], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?;
        let (chosen, kept): (Vec<_>, Vec<_>) = added.into_iter().partition(|it| is_chosen(&it.0));
        let (heir, items) = match (own.filter(|own| !is_chosen(own)), kept.first()) {
            (Some(own), _) => (own, chosen.iter().map(|it| it.1.clone()).collect()),
            (None, None) => return Ok(None),
            (None, Some((next, _))) => {
                let kept: HashSet<_> = kept.iter().map(|it| &it.1).collect();
                let items = self.items(row)?.into_iter();
                (next.clone(), items.filter(|item| !kept.contains(item)).collect())
            }
        };
        for path in chosen.iter().map(|it| &it.0).chain([&heir]).collect::<HashSet<_>>() {
            self.memory.run("DELETE FROM additions WHERE session = ? AND path = ?", (row, path))?;
        }
        // No parcel has that digest, so the next import fills the gaps.
        self.memory
            .run("UPDATE parcels SET path = ?, digest = 0 WHERE session = ?", (heir, row))?;
        Ok(Some(items))
    }

    fn items(&self, row: i64) -> Result<Vec<Item>> {
        let sql = "SELECT seq, NULL FROM turns WHERE session = ?1
                   UNION ALL SELECT NULL, key FROM imported WHERE session = ?1";
        self.memory.rows(sql, [row], |row| row.try_into())
    }
}
