//! The instruction files that an agent loads by itself, and that its briefing need not repeat.

use crosslore_memory::Place;

use crate::terminal::read_text;

/// For a briefing that is for no agent in particular.
pub const OF_ANY_AGENT: &[&[&str]] = &[&["AGENTS.md"], &["CLAUDE.md"]];

/// The text of such files from the top of the checkout down to the folder. Of each list in
/// `names`, an agent loads the first that exists.
pub fn text(place: &Place, names: &[&[&str]]) -> String {
    let folder = place.folder();
    let mut texts = Vec::new();
    for folder in folder.ancestors().take_while(|folder| folder.starts_with(&place.checkout)) {
        let read = |name: &str| {
            Some(folder.join(name))
                .filter(|path| path.is_file())
                .and_then(|path| read_text(&path).ok())
        };
        for text in names.iter().filter_map(|choices| choices.iter().copied().find_map(read)) {
            if text.contains("@AGENTS.md") {
                texts.extend(read("AGENTS.md"));
            }
            texts.push(text);
        }
    }
    texts.join("\n")
}
