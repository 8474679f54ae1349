//! The index files of other releases. Each layout has a name of its own, so two releases can work
//! side by side.

use std::fs;
use std::path::{Path, PathBuf};

const LAYOUT: u32 = 3;

pub(crate) fn file(folder: &Path) -> PathBuf {
    folder.join(format!("index-v{LAYOUT}.db"))
}

/// After an upgrade. A later layout stays, or two releases would undo each other's work.
pub(super) fn remove_earlier(folder: &Path) {
    remove(folder, |layout| layout < LAYOUT);
}

/// After an erasure, since they would keep its words. A release that still runs makes its own again.
pub(super) fn remove_others(folder: &Path) {
    remove(folder, |layout| layout != LAYOUT);
}

pub(crate) fn remove_all(folder: &Path) {
    remove(folder, |_| true);
}

fn remove(folder: &Path, is_doomed: impl Fn(u32) -> bool) {
    let layout = |name: &str| name.strip_prefix("index-v")?.split_once(".db")?.0.parse().ok();
    for file in folder.read_dir().into_iter().flatten().flatten() {
        if layout(&file.file_name().to_string_lossy()).is_some_and(&is_doomed) {
            let _ = fs::remove_file(file.path());
        }
    }
}
