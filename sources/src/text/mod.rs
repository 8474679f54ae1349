//! Turns an agent's raw text into acts and exhibits, in the ways that all agents share.

mod blocks;
mod output;
mod patch;
mod shell;

use crosslore_memory::{Act, Exhibit, failure_of};

pub use self::patch::patched_files;
pub use self::shell::runs_only_us;

/// The name under which agents know our MCP server.
pub const OWN_SERVER: &str = "crosslore";

/// Blocks that hold only the client's own words.
const NOTICES: &[&str] = &["<environment_context>", "<local-command-caveat>", "<turn_aborted>"];

/// How the messages open in which a client relays a file, a paste or a report.
const RELAYS: &[&str] = &[
    "# AGENTS.md instructions",
    "<ide_",
    "<pasted_content",
    "<skill>",
    "<subagent_notification>",
    "<task-notification>",
    "<user_instructions>",
    "Base directory for this skill:",
];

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
    let error = failure_of(line, exit_code, output);
    (!line.trim().is_empty()).then(|| Act::Command { line: line.trim().to_owned(), error })
}

/// `text` without the blocks that programs put into it; `None` if that leaves nothing.
pub fn prose(text: &str) -> Option<String> {
    let mut text = blocks::strip(&text.replace("\r\n", "\n"));
    if text.contains("&lt;crosslore-") || text.contains("＜crosslore-") {
        text = blocks::strip_ours(&unescape(&text));
    }
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// A file, a page or a tool's output. No tag is cut from it, not even ours: its author could
/// otherwise hide words from the check by wrapping them in one.
pub fn foreign(text: &str) -> Option<Exhibit> {
    let text = output::plain(text);
    (!text.trim().is_empty()).then(|| Exhibit::Foreign(text.trim().to_owned()))
}

/// What a hook or the client sent. Our own blocks are cut, except from what it merely relays.
pub fn injected(text: &str) -> Option<Exhibit> {
    if starts_with_any(text, NOTICES) {
        None
    } else if starts_with_any(text, RELAYS) {
        foreign(text)
    } else if let Some((before, rest)) = text.split_once("<hook_context>") {
        let text = before.to_owned() + &unescape(&rest.replace("</hook_context>", "\n"));
        foreign(&blocks::strip_ours(&text))
    } else {
        foreign(&blocks::strip_ours(text))
    }
}

/// What [`prose`] cuts from among the person's words: pastes, selections and the like.
pub fn insertions(text: &str) -> Vec<Exhibit> {
    let mut exhibits = Vec::new();
    blocks::split(text, |block| exhibits.extend(injected(block)));
    exhibits
}

/// Gemini CLI escapes angle brackets in a hook's context, so our hooks send it wide ones.
fn unescape(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace('＜', "<").replace('＞', ">")
}

/// What stands between `<tag>` and the last `</tag>`.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
}

pub fn starts_with_any(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.trim_start().starts_with(opening))
}
