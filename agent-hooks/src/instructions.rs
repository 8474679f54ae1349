//! The instruction files that an agent loads by itself, and that its briefing need not repeat.

use std::path::PathBuf;

use crosslore_memory::Place;

use crate::terminal::read_text;

/// For a briefing that is for no agent in particular.
pub const OF_ANY_AGENT: &[&[&str]] = &[&["AGENTS.md", "CLAUDE.md"]];

/// The text of such files, from the folder up to the top of the checkout. An agent goes by the
/// first of `choices` of which any file exists in the folder or above it.
pub fn text(place: &Place, choices: &[&[&str]]) -> String {
    let folder = place.folder();
    let existing = |names: &&[&str]| -> Vec<PathBuf> {
        let paths =
            folder.ancestors().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        // The user's own file is loaded beside a repository's, not in its place.
        let is_users_own = |path: &PathBuf| {
            !path.starts_with(&place.checkout) && path.ends_with(".claude/CLAUDE.md")
        };
        paths.filter(|path| !is_users_own(path) && path.is_file()).collect()
    };
    let files = choices.iter().map(existing).find(|files| !files.is_empty()).unwrap_or_default();
    let mut texts = Vec::new();
    for file in files.iter().filter(|file| file.starts_with(&place.checkout)) {
        let text = read_text(file).unwrap_or_default();
        if text.contains("@AGENTS.md") {
            texts.extend(read_text(&file.with_file_name("AGENTS.md")));
        }
        texts.push(text);
    }
    texts.join("\n")
}
