//! The `apply_patch` format, in which Codex and OpenCode edit files.

use std::path::PathBuf;

const HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// The files that `patch` names, as it names them.
pub fn patched_files(patch: &str) -> Vec<PathBuf> {
    let path = |line: &str| {
        HEADERS.iter().find_map(|header| line.strip_prefix(header)).map(|path| path.trim().into())
    };
    patch.lines().filter_map(path).collect()
}
