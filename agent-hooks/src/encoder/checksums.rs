//! The checksums of a downloaded encoder, as `sha256sum` writes them.
//!
//! Hashing the weights takes longer than a hook. So the verdict is kept with the encoder's id, and
//! stands until a file's size or time changes.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use anyhow::{Result, bail};
use sha2::{Digest, Sha256};

use crate::home::replace_file;

const SUMS: &str = "SHA256SUMS";
/// The id on one line, and then the file that failed, if one did.
const VERDICT: &str = ".checked";

pub fn of_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hash) =
        (BufReader::with_capacity(1 << 16, File::open(path)?), Sha256::new());
    while let bytes @ [_, ..] = file.fill_buf()? {
        hash.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// `sums` has a file's name and its checksum.
pub fn write(folder: &Path, sums: &[(&str, String)]) -> Result<()> {
    let lines = sums.iter().map(|(name, sum)| format!("{sum}  {name}\n"));
    replace_file(&folder.join(SUMS), &lines.collect::<String>())
}

/// Goes by the last verdict, if the files are as they were then.
pub fn check(folder: &Path, id: &str) -> Result<()> {
    let verdict = fs::read_to_string(folder.join(VERDICT)).unwrap_or_default();
    match verdict.split_once('\n') {
        Some((checked, failed)) if checked == id => judge(failed),
        _ => verify(folder, id),
    }
}

/// Reads every file. An encoder that was put here by hand may have no checksums, and passes.
pub fn verify(folder: &Path, id: &str) -> Result<()> {
    let sums = fs::read_to_string(folder.join(SUMS)).unwrap_or_default();
    let mut sums = sums.lines().filter_map(|line| line.split_once("  "));
    let failed = sums.find(|(sum, name)| !of_file(&folder.join(name)).is_ok_and(|it| it == *sum));
    let failed = failed.map_or("", |(_, name)| name);
    // In a folder that cannot be written, the work is only done again.
    let _ = replace_file(&folder.join(VERDICT), &format!("{id}\n{failed}"));
    judge(failed)
}

fn judge(failed: &str) -> Result<()> {
    match failed {
        "" => Ok(()),
        name => bail!("{name} fails its checksum"),
    }
}
