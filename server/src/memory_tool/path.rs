//! Paths under `/memories`. They name rows in the store, and never reach the file system.

use anyhow::{Result, ensure};

pub const ROOT: &str = "/memories";
/// The project's facts, as a file that can only be read.
pub const FACTS: &str = "/memories/crosslore-facts.md";
const MAX_BYTES: usize = 1024;
/// A dot, both slashes, NUL, a second layer of encoding, and overlong forms of them.
const ENCODED: [&str; 7] = ["%2e", "%2f", "%5c", "%00", "%25", "%c0", "%c1"];

/// `path` without `.`, `..` and spare slashes.
pub fn resolve(path: &str) -> Result<String> {
    ensure!(path.len() <= MAX_BYTES, "a path has at most {MAX_BYTES} bytes");
    let lower_case = path.to_lowercase();
    ensure!(
        !path.contains(|c: char| c == '\\' || c.is_control())
            && !ENCODED.iter().any(|code| lower_case.contains(code)),
        "{path:?} has a backslash, a control character or percent-encoding; give a plain path \
         under {ROOT}"
    );
    let outside = || format!("{path:?} is outside {ROOT}; every path must stay under it");
    let rest = path.strip_prefix(ROOT).filter(|rest| rest.is_empty() || rest.starts_with('/'));
    ensure!(rest.is_some(), outside());
    let mut names = vec![ROOT];
    for name in rest.unwrap_or_default().split('/') {
        match name {
            "" | "." => {}
            ".." => ensure!(names.pop().is_some() && !names.is_empty(), outside()),
            _ => names.push(name),
        }
    }
    Ok(names.join("/"))
}

/// As [`resolve`], for a path that is to be changed.
pub fn writable(path: &str) -> Result<String> {
    let path = resolve(path)?;
    ensure!(path != ROOT, "{ROOT} itself cannot be changed; name a file or a folder in it");
    ensure!(
        !format!("{path}/").starts_with(&format!("{FACTS}/")),
        "{FACTS} is read-only. Keep your notes in another file. If a fact is wrong, tell the user, \
         who can run `crosslore update ID TEXT` or `crosslore retire ID`"
    );
    Ok(path)
}
