//! Picks the person's documents from the other files in a folder or zip.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::ignored::Ignored;
use crate::discover::Discovery;
use crate::import::{Entry, Export, is_meant_as_document, unsupported};

pub const CONVERT: &str = "save as PDF, Markdown or text, and import that";

/// Below these, a text is a build's or somebody else's.
const BUILT: &[&str] =
    &["__pycache__", "_build", "dist", "node_modules", "site-packages", "target", "vendor", "venv"];
/// Below these, it is what an agent's tool printed.
const PRINTED: &[&str] = &["tool-outputs", "tool-results"];
/// Beside their transcripts, agents keep logs, pastes, plugins and copies of edited files.
const AGENTS: &[&str] = &[".claude", ".codex", ".copilot", ".cursor", ".gemini"];

/// The documents among `files`, which lie below `top`, and what to tell of the rest.
pub fn sift(files: Vec<Entry>, top: &Path, transcripts: &Discovery) -> (Vec<Export>, Vec<String>) {
    let (agents, mut ignored) = (agents_folders(transcripts), Ignored::below(top));
    let (mut documents, mut left_out, mut unread) = (Vec::new(), 0, BTreeMap::new());
    for file in files {
        let path = file.path();
        let has_part = |is_it: &dyn Fn(&str) -> bool| {
            path.strip_prefix(top).unwrap_or(path).iter().any(|part| is_it(&part.to_string_lossy()))
        };
        if path.ancestors().any(|it| agents.contains(it)) || has_part(&|it| PRINTED.contains(&it)) {
            continue;
        }
        let is_wanted = !has_part(&|part| part.starts_with('.') || BUILT.contains(&part))
            && (file.is_in_zip() || !ignored.has(path));
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let is_document =
            || is_meant_as_document(&file, path) && is_meant_as_document(&file, &target);
        match unsupported(path) {
            Some(extension) => *unread.entry(extension).or_default() += usize::from(is_wanted),
            None if !is_document() => {}
            None if is_wanted => documents.extend(Export::document(&file)),
            None => left_out += 1,
        }
    }
    (documents, notes(top, left_out, &unread))
}

fn agents_folders(transcripts: &Discovery) -> HashSet<PathBuf> {
    let mut folders = HashSet::new();
    for path in transcripts.found.iter().map(|found| &found.transcript.path) {
        let is_agents = |folder: &&Path| AGENTS.iter().any(|name| folder.ends_with(name));
        folders.extend(path.ancestors().find(is_agents).map(Path::to_owned));
        // A session's long outputs are in a folder of its name.
        folders.insert(path.with_extension(""));
    }
    folders
}

fn notes(top: &Path, left_out: usize, unread: &BTreeMap<&str, usize>) -> Vec<String> {
    let counts = unread.iter().filter(|(_, count)| **count > 0);
    let counts: Vec<_> = counts.map(|(extension, count)| format!("{count} .{extension}")).collect();
    let (top, counts) = (top.display(), counts.join(", "));
    let unread = format!("Not read in {top}: {counts}. To search one, {CONVERT}.");
    let hidden = format!(
        "Left out of {top}: {left_out} hidden, git-ignored or built {}. To import one, name it or its folder.",
        if left_out == 1 { "document" } else { "documents" }
    );
    [(!counts.is_empty()).then_some(unread), (left_out > 0).then_some(hidden)]
        .into_iter()
        .flatten()
        .collect()
}
