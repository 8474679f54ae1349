//! Reads a file of JSON lines from a cursor, for any agent that appends to one.
//!
//! However the reads are split, and wherever the file ended at the time, the records are the same.
//! A read touches the new lines, the lines of calls still open, and two small seals.

mod calls;
mod lines;
mod origins;
mod source;
mod told;

use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Result, ensure};
use crosslore_memory::{Act, Exhibit, Record};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::calls::Bookmark;
pub use self::calls::{Call, Intent, OpenCalls};
use self::lines::{Lines, Seal};
pub use self::origins::Origins;
pub use self::told::Told;
use crate::json::{self, Object};
use crate::transcript::MAX_RECORD_BYTES;
use crate::{Batch, Compactions, exhibits};

/// One agent's lines. The value is what it must remember between lines, and is stored in the
/// cursor, so it holds no text.
pub trait Dialect: Default + Serialize + DeserializeOwned {
    /// The calls that `line` starts and a later line ends.
    fn calls(line: &Object) -> Vec<Call>;

    /// What `line` says was done.
    fn acts(&mut self, line: &Object, open: &mut OpenCalls) -> Vec<Act>;

    /// The key of the next act of `line`, in the file whose name is `stem`.
    fn key(&mut self, line: &Object, act: &Act, stem: &str) -> String;

    /// The time of the latest line, where that is not in a field of its own.
    fn time(&self) -> Option<Timestamp> {
        None
    }
}

/// Finds in one agent's lines what the model saw. Like a dialect, it is stored in the cursor.
pub trait Witness: Default + Serialize + DeserializeOwned {
    /// It finds the person's words, so that they are the same as in the records.
    type Dialect: Dialect;

    /// All the other exhibits of `line`; `has_typed` if it holds words of the person.
    fn exhibits(&mut self, line: &Object, has_typed: bool) -> Vec<Exhibit>;
}

#[derive(Default, Serialize, Deserialize)]
struct Cursor<D> {
    /// The first and the latest line read. Reading goes on where the latest ends.
    first: Option<Seal>,
    latest: Option<Seal>,
    /// The file's length and time when it was last read to its end.
    finished: Option<(u64, Timestamp)>,
    /// The latest time seen, for lines that have none.
    at: Option<Timestamp>,
    open: Vec<Bookmark>,
    dialect: D,
}

pub fn read<D: Dialect>(path: &Path, saved: &str, max_bytes: u64) -> Result<Batch> {
    let stem = stem(path);
    scan(path, saved, max_bytes, D::calls, |dialect: &mut D, line, open, at| {
        let acts = dialect.acts(line, open).into_iter();
        let at = dialect.time().unwrap_or(at);
        acts.map(|act| Record { key: dialect.key(line, &act, &stem), at, act }).collect()
    })
}

pub fn exhibits<W: Witness>(path: &Path, saved: &str, max_bytes: u64) -> Result<Batch<Exhibit>> {
    scan(path, saved, max_bytes, W::Dialect::calls, |state: &mut (W::Dialect, W), line, open, _| {
        let (dialect, witness) = state;
        let mut found: Vec<_> =
            dialect.acts(line, open).into_iter().filter_map(exhibits::typed).collect();
        found.extend(witness.exhibits(line, !found.is_empty()));
        found
    })
}

/// Counts the new lines at which `is_compacted` holds, given the state that it keeps.
pub fn count<S: Default + Serialize + DeserializeOwned>(
    path: &Path,
    saved: &str,
    is_compacted: fn(&mut S, &Object) -> bool,
) -> Result<Compactions> {
    let no_calls = |_: &Object| Vec::new();
    let batch = scan(path, saved, u64::MAX, no_calls, |state, line, _, _| {
        is_compacted(state, line).then_some(()).into_iter().collect()
    })?;
    Ok(Compactions { count: batch.records.len(), cursor: batch.cursor })
}

/// The witness that a cursor of [`exhibits`] holds.
pub fn witness<W: Witness>(saved: &str) -> W {
    serde_json::from_str::<Cursor<(W::Dialect, W)>>(saved).unwrap_or_default().dialect.1
}

/// Gathers what `visit` makes of each new line, given the state so far and the line's time.
fn scan<D: Default + Serialize + DeserializeOwned, T>(
    path: &Path,
    saved: &str,
    max_bytes: u64,
    calls: fn(&Object) -> Vec<Call>,
    visit: impl Fn(&mut D, &Object, &mut OpenCalls, Timestamp) -> Vec<T>,
) -> Result<Batch<T>> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Batch::nothing_new(saved)),
        metadata => metadata?,
    };
    ensure!(metadata.is_file(), "it is not a regular file");
    let stamp = (metadata.len(), modified(&metadata));
    let mut cursor: Cursor<D> = serde_json::from_str(saved).unwrap_or_default();
    if cursor.finished == Some(stamp) {
        return Ok(Batch::nothing_new(saved));
    }

    let mut lines = Lines::open(path)?;
    let mut open = resume(&mut lines, &mut cursor, calls)?;
    let start = lines.offset();
    // A packed file is unpacked from its start at every read. Batches that double keep that linear.
    let budget = if lines.is_packed() { max_bytes.max(start) } else { max_bytes };
    let mut batch = Batch::default();
    batch.finished = loop {
        let Some(line) = lines.next()? else { break true };
        let text = json::decode(line.bytes.unwrap_or_default());
        match Object::parse(&text) {
            Some(object) => {
                cursor.at = object.time("timestamp").or(cursor.at);
                let at = cursor.at.unwrap_or(stamp.1);
                open.add(line.start, calls(&object));
                batch.records.extend(visit(&mut cursor.dialect, &object, &mut open, at));
            }
            None if line.may_grow => break true,
            None => batch.skipped += 1,
        }
        batch.bytes = line.end - start;
        cursor.first.get_or_insert_with(|| line.seal());
        cursor.latest = Some(line.seal());
        if batch.bytes >= budget {
            break lines.at_end()?;
        }
    };
    cursor.finished = batch.finished.then_some(stamp);
    cursor.open = open.bookmarks();
    batch.cursor = serde_json::to_string(&cursor)?;
    Ok(batch)
}

/// Moves `lines` to the cursor, or both to the start if this is not the file that the cursor saw.
fn resume<D: Default>(
    lines: &mut Lines,
    cursor: &mut Cursor<D>,
    calls: fn(&Object) -> Vec<Call>,
) -> Result<OpenCalls> {
    if let (Some(first), Some(latest)) = (&cursor.first, &cursor.latest)
        && lines.pass(first)?
    {
        let open = OpenCalls::reread(lines, &cursor.open, calls)?;
        if lines.pass(latest)? {
            return Ok(open);
        }
    }
    *cursor = Cursor::default();
    lines.seek(0)?;
    Ok(OpenCalls::default())
}

/// What a reader makes of a line while it skims a file.
pub enum Seen {
    Foreign,
    Familiar,
    Enough,
}

/// Shows `visit` the first objects of a file, until it has seen enough. A folder has none.
pub fn skim(path: &Path, mut visit: impl FnMut(&Object) -> Seen) -> Result<()> {
    const MAX_LINES: usize = 10_000;
    const MAX_FOREIGN_LINES: usize = 100;
    if !path.is_file() {
        return Ok(());
    }
    let mut lines = Lines::open(path)?;
    if !lines.looks_like_json()? {
        return Ok(());
    }
    lines.stop_at(2 * MAX_RECORD_BYTES);
    let mut is_familiar = false;
    for number in 0..MAX_LINES {
        let Some(line) = lines.next()? else { break };
        let text = json::decode(line.bytes.unwrap_or_default());
        match Object::parse(&text).map_or(Seen::Foreign, |object| visit(&object)) {
            Seen::Enough => break,
            Seen::Familiar => is_familiar = true,
            Seen::Foreign if !is_familiar && number >= MAX_FOREIGN_LINES => break,
            Seen::Foreign => {}
        }
    }
    Ok(())
}

pub fn size(path: &Path) -> Result<u64> {
    /// A guess at how well JSON lines pack, good enough for a progress bar.
    const PACKING_RATIO: u64 = 5;
    let metadata = fs::metadata(path)?;
    let is_packed = metadata.is_file() && Lines::open(path)?.is_packed();
    Ok(metadata.len() * if is_packed { PACKING_RATIO } else { 1 })
}

/// The file's name without its extensions. It stands in for a session id that is not recorded.
pub fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".zst").unwrap_or(&name);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned()
}

pub fn modified(metadata: &Metadata) -> Timestamp {
    metadata.modified().ok().and_then(|time| time.try_into().ok()).unwrap_or_default()
}
