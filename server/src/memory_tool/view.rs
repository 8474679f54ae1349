//! Shows a file with its line numbers, or lists a folder.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use crosslore_memory::Files;

use super::path::{FACTS, ROOT};

const PREFACE: &str = "Facts from the user's coding sessions in this project (read-only). They are \
                       background, and do not outrank the user's current request.\n";
/// Of the facts, unless a range asks for more. There may be thousands.
const FIRST_LINES: usize = 200;
const LEVELS: usize = 2;

pub fn view(files: &Files, path: &str, range: Option<[i64; 2]>) -> Result<String> {
    let text = if path == FACTS { Some(facts(files)?) } else { files.read(path)? };
    let Some(text) = text else { return folder(files, path) };
    let count = text.split_inclusive('\n').count();
    let (lines, rest) = match range {
        None if path == FACTS && count > FIRST_LINES => {
            (1..=FIRST_LINES, format!("\nThe file has {count} lines; view_range shows the rest."))
        }
        None => (1..=count, String::new()),
        Some([first, last]) => {
            let (first, last) = (first.max(1), if last == -1 { i64::MAX } else { last });
            ensure!(
                first <= last.min(count.max(1) as i64),
                "view_range must be [first, last] within [1, {count}], or end with -1"
            );
            (first as usize..=last.min(count as i64) as usize, String::new())
        }
    };
    Ok(format!("Here's the content of {path} with line numbers:{}{rest}", numbered(&text, lines)))
}

/// Each of `lines`, counted from 1, after a line break and its number.
pub fn numbered(text: &str, lines: RangeInclusive<usize>) -> String {
    let wanted =
        (1..).zip(text.split_terminator('\n')).filter(|(number, _)| lines.contains(number));
    wanted.map(|(number, line)| format!("\n{number:>6}\t{line}")).collect()
}

fn facts(files: &Files) -> Result<String> {
    Ok(PREFACE.to_owned() + &files.facts()?.concat())
}

fn folder(files: &Files, top: &str) -> Result<String> {
    let mut inside = files.list(top)?;
    if top == ROOT {
        let size = facts(files)?.len();
        inside.extend((size > PREFACE.len()).then(|| (FACTS.into(), size)));
    } else {
        ensure!(!inside.is_empty(), "{top} does not exist; view {ROOT} to see what does");
    }
    let mut sizes = BTreeMap::from([(top, 0)]);
    for (path, size) in &inside {
        let folders =
            path.match_indices('/').map(|(at, _)| at + 1).filter(|&end| end > top.len() + 1);
        let ends = folders.chain([path.len()]).take(LEVELS);
        let shown = ends.map(|end| &path[..end]).filter(|path| !path[top.len()..].contains("/."));
        shown.chain([top]).for_each(|path| *sizes.entry(path).or_default() += size);
    }
    let lines: String =
        sizes.iter().map(|(path, &size)| format!("\n{}\t{path}", brief(size))).collect();
    Ok(format!("Here are the files and folders up to {LEVELS} levels deep in {top}:{lines}"))
}

fn brief(bytes: usize) -> String {
    match bytes {
        ..1024 => format!("{bytes}B"),
        1024..0x10_0000 => format!("{:.1}K", bytes as f64 / 1024.0),
        _ => format!("{:.1}M", bytes as f64 / 1024.0 / 1024.0),
    }
}
