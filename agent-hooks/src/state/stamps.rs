//! How the files of a folder looked when they were last read.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use crosslore_memory::private_file;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{State, file_name};

/// By file name. The folder's own is under the empty name.
pub type Stamps = BTreeMap<String, Stamp>;

/// The time of the last change, and the size.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord, Serialize, Deserialize)]
pub struct Stamp(i64, u64);

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        let at = Timestamp::try_from(metadata.modified().ok()?).ok()?;
        Some(Self(at.as_microsecond(), metadata.len()))
    }
}

impl State {
    /// If they are lost, the files are only read again.
    pub fn stamps(&self, folder: &Path) -> Stamps {
        let read = |path| serde_json::from_slice(&fs::read(path).ok()?).ok();
        self.paths(&name(folder)).find_map(read).unwrap_or_default()
    }

    pub fn set_stamps(&self, folder: &Path, stamps: &Stamps) {
        let json = serde_json::to_vec(stamps).unwrap_or_default();
        self.write(&name(folder), |path| {
            private_file().truncate(true).open(path)?.write_all(&json)
        });
    }
}

fn name(folder: &Path) -> String {
    format!("stamps/{}", file_name(&folder.to_string_lossy()))
}
