//! Our lines in a Markdown file of the user's, between two markers.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail};

use crate::draft::Draft;
use crate::syntax::line_ending;

const BEGIN: &str = "<!-- crosslore:begin (change this with `crosslore rules edit`) -->";
const END: &str = "<!-- crosslore:end -->";

pub(super) fn is_marker(line: &str) -> bool {
    [BEGIN, END].contains(&marker_in(line))
}

/// Also in a file that is not UTF-8.
pub(super) fn is_in(file: &Path) -> bool {
    let mut bytes = file.is_file().then(|| std::fs::read(file).ok()).flatten().unwrap_or_default();
    bytes.retain(|&byte| byte != 0);
    String::from_utf8_lossy(&bytes).contains(BEGIN)
}

fn marker_in(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}

/// The lines of the two markers, with their line endings.
fn find(text: &str) -> Result<Option<[Range<usize>; 2]>> {
    let (mut markers, mut at) = (Vec::new(), 0);
    for (index, line) in text.split_inclusive('\n').enumerate() {
        if is_marker(line) {
            markers.push((marker_in(line), at..at + line.len(), index + 1));
        }
        at += line.len();
    }
    match &markers[..] {
        [] => Ok(None),
        [(BEGIN, begin, _), (END, end, _)] => Ok(Some([begin.clone(), end.clone()])),
        _ => {
            let name = |marker| if marker == BEGIN { "begin" } else { "end" };
            let found = markers.iter().take(4);
            let found: Vec<_> = found
                .map(|&(marker, _, line)| format!("`{}` on line {line}", name(marker)))
                .collect();
            bail!(
                "it has {}, and needs one `crosslore:begin` and then one `{END}`, or neither",
                found.join(", ")
            )
        }
    }
}

/// What stands between the markers.
pub(super) fn body(text: &str) -> Result<Option<String>> {
    let lines = |[begin, end]: [Range<usize>; 2]| text[begin.end..end.start].lines();
    Ok(find(text)?.map(|markers| lines(markers).collect::<Vec<_>>().join("\n")))
}

/// Whether anything but blanks and our block is there.
pub(super) fn has_other_text(text: &str) -> bool {
    let around = match find(text) {
        Ok(Some([begin, end])) => [&text[..begin.start], &text[end.end..]],
        _ => [text, ""],
    };
    around.iter().any(|text| !marker_in(text).is_empty())
}

/// Replaces the body, or adds the block at the end, after a blank line.
pub(super) fn put(draft: &mut Draft, body: &str) -> Result<()> {
    let lines = |newline| body.lines().flat_map(|line| [line, newline]).collect::<String>();
    if let Some([begin, end]) = find(&draft.text)? {
        let body = lines(line_ending(&draft.text[begin.clone()]));
        draft.text.replace_range(begin.end..end.start, &body);
        draft.edits.push("~ the rules".into());
        return Ok(());
    }
    let newline = line_ending(&draft.text);
    let gap = draft.text.chars().last().map_or(0, |last| if last == '\n' { 1 } else { 2 });
    draft.mark_origin().lacked_final_newline = gap == 2;
    draft.text +=
        &format!("{}{BEGIN}{newline}{}{END}{newline}", newline.repeat(gap), lines(newline));
    draft.edits.push("+ the rules".into());
    Ok(())
}

/// The inverse of [`put`].
pub(super) fn remove(draft: &mut Draft) -> Result<()> {
    let Some([begin, end]) = find(&draft.text)? else { return Ok(()) };
    let newline = line_ending(&draft.text[begin.clone()]);
    let mut kept = &draft.text[..begin.start];
    kept = kept.strip_suffix(newline).filter(|rest| rest.ends_with('\n')).unwrap_or(kept);
    let is_last = end.end == draft.text.len();
    if is_last && draft.origin.as_ref().is_some_and(|origin| origin.lacked_final_newline) {
        kept = kept.strip_suffix(newline).unwrap_or(kept);
    }
    draft.text.replace_range(kept.len()..end.end, "");
    draft.edits.push("- the rules".into());
    Ok(())
}
