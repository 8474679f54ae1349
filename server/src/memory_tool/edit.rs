//! The two edits. Each leaves every other byte as it was.

use std::cell::Cell;

use anyhow::{Context, Result, bail, ensure};
use crosslore_memory::Files;

use super::view::numbered;

/// Lines that are shown on each side of a replacement.
const CONTEXT: usize = 2;
const MAX_LISTED_MATCHES: usize = 20;

pub fn replace(files: &Files, path: &str, old: &str, new: &str) -> Result<String> {
    ensure!(!old.is_empty(), "old_str is empty; give the text to replace, or use insert");
    let snippet = Cell::new(String::new());
    files.edit(path, |text| {
        let starts = text.match_indices(old).take(MAX_LISTED_MATCHES);
        let lines: Vec<_> = starts.map(|(at, _)| text[..at].matches('\n').count() + 1).collect();
        let line = match lines[..] {
            [line] => line,
            [] => bail!("nothing was replaced: old_str did not appear verbatim in {path}"),
            _ => bail!("nothing was replaced: old_str is in lines {lines:?}; make it unique"),
        };
        let text = text.replacen(old, new, 1);
        let last = line + new.matches('\n').count();
        snippet.set(numbered(&text, line.saturating_sub(CONTEXT)..=last + CONTEXT));
        Ok(text)
    })?;
    Ok(format!("The memory file has been edited. It now reads:{}", snippet.take()))
}

/// `text` with `new`, as whole lines, after line number `after`.
pub fn inserted(text: &str, after: i64, new: &str) -> Result<String> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let halves = usize::try_from(after).ok().and_then(|after| lines.split_at_checked(after));
    let (head, tail) = halves.with_context(|| {
        format!("insert_line {after} is outside the range [0, {}]", lines.len())
    })?;
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let ended = |text: &str| format!("{text}{}", if text.ends_with('\n') { "" } else { ending });
    Ok(head.iter().map(|line| ended(line)).collect::<String>() + &ended(new) + &tail.concat())
}
