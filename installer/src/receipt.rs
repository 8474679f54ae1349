//! What an uninstall cannot tell from the files alone, such as whether an empty `hooks` was there
//! before.
//!
//! It holds paths, blanks and our own text, never a value of the user's. Without it, an uninstall
//! still removes our entries, along with whatever they leave empty.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::disk::{self, Staged};

const FILE: &str = "install-receipt.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Receipt {
    pub files: BTreeMap<PathBuf, Origin>,
    /// Those that we created.
    pub folders: BTreeSet<PathBuf>,
}

/// How a file was before we added to it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Origin {
    pub was_missing: bool,
    /// The root that we gave a JSON file with no value.
    pub root: Option<String>,
    /// The containers that were there but empty, by JSON pointer, with the blanks inside them.
    pub empty: BTreeMap<String, String>,
    /// False if the user had already allowed our tools.
    pub added_permission: Option<bool>,
    /// We named the file that the agent had been falling back on.
    pub added_fallback: bool,
    pub lacked_final_newline: bool,
}

impl Receipt {
    /// A damaged receipt counts as none.
    pub(crate) fn load(store: &Path) -> Self {
        let text = disk::read(&store.join(FILE)).ok().flatten();
        text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
    }

    /// Also removes the folders of ours that are now empty, and the receipt once it lists no file.
    pub(crate) fn save(mut self, store: &Path) -> Result<()> {
        let file = store.join(FILE);
        if self.files.is_empty() {
            fs::remove_file(&file).ok();
            remove_empty(self.folders.iter());
            return Ok(());
        }
        remove_empty(self.folders.iter());
        let mut created = Vec::new();
        disk::create_folders(&file, &mut created)?;
        self.folders.extend(created);
        self.folders.retain(|folder| folder.exists());
        Staged::new(&file, &serde_json::to_string_pretty(&self)?, false)?.commit()
    }
}

/// Takes parents before their children. Folders with anything in them stay.
pub(crate) fn remove_empty<'a>(folders: impl DoubleEndedIterator<Item = &'a PathBuf>) {
    for folder in folders.rev() {
        fs::remove_dir(folder).ok();
    }
}
