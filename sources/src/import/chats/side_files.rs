//! What an export holds besides its chats: the same chats as a page, feedback, and attachments.
//! None of it is a document of the person's.

use std::path::Path;

use crate::import::Entry;

const CHATGPT: &[&str] = &[
    "chat.html",
    "conversation_asset_file_names.json",
    "group_chats.json",
    "library_files.json",
    "message_feedback.json",
    "model_comparisons.json",
    "sectioned_conversations.json",
    "shared_conversations.json",
    "shopping.json",
    "sora.json",
];
const CLAUDE_PARTS: &[&str] = &["feedback-", "frames-", "light_metadata-"];
/// The folder of OpenAI's privacy portal.
const PORTAL: &str = "User Online Activity";

pub fn is_side_file(entry: &Entry) -> bool {
    is_chatgpts(entry) || is_claudes(entry) || is_takeouts(entry)
}

fn is_chatgpts(entry: &Entry) -> bool {
    let name = entry.name();
    // Pictures and recordings lie up to two folders down.
    let is_in_export = || {
        let lists = ["conversations.json", "conversations-000.json"];
        let mut places = ["", "../", "../../"].into_iter();
        places.any(|up| lists.iter().any(|list| entry.is_beside(format!("{up}{list}"))))
    };
    let is_in_portal = || parts(entry).any(|part| part == PORTAL);
    (CHATGPT.contains(&&*name) || is_upload(entry.path())) && (is_in_export() || is_in_portal())
        || parts(entry).any(|part| part.starts_with("Files__")) && is_in_portal()
        || name == "report.html" && entry.is_beside(PORTAL)
}

/// `file-<id>-<name>`, or `file_<id>.dat`.
fn is_upload(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some(rest) = name.strip_prefix("file-").or(name.strip_prefix("file_")) else {
        return false;
    };
    let id = rest.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
    // An id is long or mixes its characters, as a word with a year does not.
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let runs = id.as_bytes().chunk_by(|a, b| class(a) == class(b)).count();
    name.ends_with(".dat") || id.len() >= 8 && runs > 4 || id.len() >= 20 && runs > 2
}

fn is_claudes(entry: &Entry) -> bool {
    let is_part = |part: &str| {
        let number = CLAUDE_PARTS.iter().find_map(|kind| part.strip_prefix(kind));
        let number = number.map(|number| number.trim_end_matches(".zip"));
        number.is_some_and(|it| it.len() == 3 && it.starts_with('0') && it.parse::<u8>().is_ok())
    };
    // From a file in the part's folder, or further down.
    let is_in_export = |depth: usize| {
        let lists = ["conversations-000", "conversations-000.zip", "conversations.json"];
        lists.iter().any(|list| entry.is_beside("../".repeat(depth) + list))
    };
    let mut parts = parts(entry).enumerate();
    parts.any(|(depth, part)| is_part(part) && (part.ends_with(".zip") || is_in_export(depth)))
}

/// Takeout ends the name of an attachment with 16 hex digits.
fn is_takeouts(entry: &Entry) -> bool {
    let stem = entry.path().file_stem().unwrap_or_default().to_string_lossy();
    let is_hash = |end: &str| end.len() == 16 && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_in_export = || {
        parts(entry).nth(1).is_some_and(|folder| folder.contains("Gemini"))
            || ["MyActivity.json", "MyActivity.html"].iter().any(|file| entry.is_beside(file))
    };
    entry.name() == "archive_browser.html"
        || stem.rsplit_once('-').is_some_and(|(_, end)| is_hash(end)) && is_in_export()
}

/// The last parts of its path, from the file's name up. An export is no deeper.
fn parts(entry: &Entry) -> impl Iterator<Item = &str> {
    entry.path().iter().rev().take(5).filter_map(|part| part.to_str())
}
