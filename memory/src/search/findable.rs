//! Remembers which facts a search may find, for a store that stays open. To list them takes time
//! for each one, and most changes only add to the list.

use anyhow::Result;

use crate::Store;

#[derive(Default)]
pub(crate) struct Findable {
    condition: String,
    /// The last event that the list accounts for, and its mark.
    progress: (i64, String),
    /// In order.
    seqs: Vec<i64>,
    /// When the first of them expires.
    until: Option<i64>,
}

impl Store {
    /// The `seq` of each unexpired version that meets `condition`, in order. Call it with the index
    /// held.
    pub(super) fn findable(&self, condition: String) -> Result<Vec<i64>> {
        let (mut known, now) = (self.findable.take(), self.now().as_millisecond());
        let progress = self.index.events_followed()?;
        let stands = known.condition == condition
            && known.until.is_none_or(|until| until > now)
            && (known.progress == progress
                || self.index.has_only_grown(&self.memory, &known.progress)?);
        let (versions, after) =
            if stands { ("versions NOT INDEXED", "seq") } else { ("versions", "+seq") };
        if !stands {
            known = Findable { condition, ..Findable::default() };
        }
        let sql = format!(
            "SELECT seq, expires_at FROM {versions}
             WHERE {after} > ? AND {} AND ifnull(expires_at > ?, 1)",
            known.condition
        );
        let mut new: Vec<(i64, Option<i64>)> =
            self.index.rows(&sql, (known.progress.0, now), |row| row.try_into())?;
        new.sort_unstable();
        known.until = new.iter().filter_map(|row| row.1).chain(known.until).min();
        known.seqs.extend(new.iter().map(|row| row.0));
        let seqs = known.seqs.clone();
        self.findable.set(Findable { progress, ..known });
        Ok(seqs)
    }
}
