//! Turns an agent's raw text into acts, in the ways that all agents share.

mod blocks;
mod error_line;
mod patch;

use crosslore_memory::Act;

pub use self::patch::patched_files;

/// The name under which agents know our MCP server.
pub const OWN_SERVER: &str = "crosslore";

/// What is left of `text` as the person's own words, if anything.
pub fn prompt(text: &str) -> Option<Act> {
    prose(text).map(Act::Prompt)
}

pub fn reply(text: &str) -> Option<Act> {
    prose(text).map(Act::Reply)
}

pub fn answer(question: &str, answer: &str) -> Option<Act> {
    Some(Act::Answer { question: prose(question)?, answer: prose(answer)? })
}

/// A command that ran to its end. Of `output`, only one line is kept, and only on failure.
pub fn command(line: &str, exit_code: i64, output: impl FnOnce() -> String) -> Option<Act> {
    let error = (exit_code != 0).then(|| error_line::most_telling(&output()));
    (!line.trim().is_empty()).then(|| Act::Command { line: line.trim().to_owned(), error })
}

/// `text` without the blocks that programs put into it; `None` if that leaves nothing.
pub fn prose(text: &str) -> Option<String> {
    let text = blocks::strip(&text.replace("\r\n", "\n"));
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// What stands between `<tag>` and the last `</tag>`.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
}

pub fn starts_with_any(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.trim_start().starts_with(opening))
}
