//! Reads from a cursor a session that is not appended to, but saved anew as a list of entries.
//!
//! Only the last entry may still grow, so it is looked at again by the next read.

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Batch;
use crate::key::digest;

#[derive(Default, Serialize, Deserialize)]
struct Cursor<S> {
    /// How many entries are done with, and a hash of their names.
    done: usize,
    seal: String,
    /// How much the entry after them has given already.
    given: Option<usize>,
    /// As it was before that entry.
    state: S,
}

/// `visit` gives the size of the entry with an index, and what it holds; `None` if it is damaged.
/// The state that it keeps between entries is stored in the cursor, so it holds no text.
pub fn read<S: Clone + Default + Serialize + DeserializeOwned, T>(
    names: &[impl AsRef<[u8]>],
    saved: &str,
    max_bytes: u64,
    mut visit: impl FnMut(&mut S, usize) -> Result<(usize, Option<Vec<T>>)>,
) -> Result<Batch<T>> {
    let fits = |cursor: &Cursor<S>| {
        names.get(..=cursor.done).is_some_and(|seen| digest(seen) == cursor.seal)
    };
    let mut cursor = serde_json::from_str(saved).ok().filter(fits).unwrap_or_default();
    let mut batch = Batch { finished: true, ..Batch::default() };
    while cursor.done < names.len() {
        let is_last = cursor.done + 1 == names.len();
        let before = is_last.then(|| cursor.state.clone());
        let (bytes, found) = visit(&mut cursor.state, cursor.done)?;
        let given = cursor.given.take();
        if given.is_none() {
            batch.bytes += bytes as u64;
            batch.skipped += u64::from(found.is_none());
        }
        let found = found.unwrap_or_default();
        let count = found.len();
        batch.records.extend(found.into_iter().skip(given.unwrap_or(0)));
        if let Some(before) = before {
            (cursor.state, cursor.given) = (before, Some(count));
            break;
        }
        cursor.done += 1;
        if batch.bytes >= max_bytes {
            batch.finished = false;
            break;
        }
    }
    cursor.seal = digest(names.get(..=cursor.done).unwrap_or_default());
    batch.cursor = serde_json::to_string(&cursor)?;
    Ok(batch)
}
