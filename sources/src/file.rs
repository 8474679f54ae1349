//! Reads the start of a file, to tell what it is, or all of one that cannot be read in pieces.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::json;

const MAX_WHOLE_MIB: u64 = 256;

/// Empty unless `path` is a regular file.
pub fn head(path: &Path, max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    if path.is_file() {
        File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    }
    Ok(json::decode(&bytes).into_owned())
}

pub fn whole(path: &Path) -> Result<String> {
    let fits = fs::metadata(path)?.len() <= MAX_WHOLE_MIB << 20;
    ensure!(fits, "it is over {MAX_WHOLE_MIB} MiB, the most that is read of a chat in this format");
    Ok(json::decode(&fs::read(path)?).into_owned())
}
