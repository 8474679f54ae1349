//! Finds a session's folder among the paths that it mentions, for agents that record only a hash
//! or a slug of it.

use std::path::{Path, PathBuf};

use crate::file;

const HEAD_BYTES: u64 = 1 << 20;
const MAX_GUESSES: usize = 2_000;

/// The first folder that `fits`, among those in and above the paths near the start of a file.
pub fn folder(path: &Path, fits: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let text = head(path)?;
    let paths = text.split(['"', '\\', '\r', '\n']).filter_map(|piece| {
        let start = if piece.starts_with('/') { 0 } else { piece.find(" /")? + 1 };
        Some(Path::new(&piece[start..]))
    });
    let mut folders = paths.flat_map(Path::ancestors).take(MAX_GUESSES);
    folders.find(|folder| fits(folder)).map(Path::to_owned)
}

/// The start of a regular file, which is all of a small one.
pub fn head(path: &Path) -> Option<String> {
    file::head(path, HEAD_BYTES).ok()
}
