//! Removes old history. Facts stay, with their quotes, and so do imported documents.

use anyhow::Result;
use jiff::Timestamp;

use crate::Store;

const OLD: &str = "role != 'passage' AND at < ?1";
/// Few enough that a hook never waits long for the lock.
const TURNS_PER_STEP: u32 = 1000;

impl Store {
    /// How many turns [`Self::prune_history`] would remove.
    #[doc(hidden)]
    pub fn turns_before(&self, cutoff: Timestamp) -> Result<usize> {
        let sql = format!("SELECT count(*) FROM turns WHERE {OLD}");
        self.memory.count(&sql, [cutoff.as_millisecond()])
    }

    /// Returns how many turns went. The sessions keep their cursors, so reading goes on after them.
    #[doc(hidden)]
    pub fn prune_history(&self, cutoff: Timestamp) -> Result<usize> {
        let (cutoff, mut done, mut pruned) = (cutoff.as_millisecond(), 0, 0);
        let next = format!(
            "SELECT max(seq) FROM (SELECT seq FROM turns WHERE {OLD} AND seq > ?2 ORDER BY seq LIMIT ?3)"
        );
        while let Some(last) = self.memory.value(&next, (cutoff, done, TURNS_PER_STEP))? {
            let step = format!("{OLD} AND seq > {done} AND seq <= {last}");
            pruned += self.write(|| self.drop_turns(&step, cutoff))?;
            done = last;
            std::thread::sleep(crate::index::BREATHER);
        }
        self.write(|| {
            for sql in [
                "DELETE FROM touches WHERE at < ?",
                "DELETE FROM claims WHERE at < ?",
                "DELETE FROM todos WHERE session IN (SELECT id FROM sessions WHERE active_at < ?)",
                "UPDATE sessions SET request = NULL WHERE active_at BETWEEN 1 AND ? AND request NOT NULL",
            ] {
                self.memory.run(sql, [cutoff])?;
            }
            Ok(pruned)
        })
    }

    /// Gives the room of all that was removed back to the file system.
    #[doc(hidden)]
    pub fn compact(&self) -> Result<()> {
        self.purge()?;
        self.write(|| self.index.drop_followed_scrubs(&self.memory))?;
        self.memory.shrink()?;
        self.index.shrink()
    }
}
