//! Recognises slash commands in history written without our plugin.
//!
//! OpenCode stores a command's expanded template exactly as it stores typed text.

use std::cell::OnceCell;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::{json, text};

/// How `/init`, in its two wordings, and `/review` open.
const BUILT_IN: &[&str] = &[
    "Create or update `AGENTS.md` for this repository.\n",
    "Please analyze this codebase and create an AGENTS.md file containing:",
    "You are a code reviewer. Your job is to review code changes",
];

/// A template with less fixed text than this would match typed prompts by chance.
const MIN_FIXED_BYTES: usize = 12;
const MAX_TEMPLATE_BYTES: u64 = 1 << 20;

/// The commands of a session's folder, loaded when the first prompt needs them.
pub struct Templates<'a> {
    folder: Option<&'a Path>,
    loaded: OnceCell<Vec<Template>>,
}

/// The fixed pieces of text between a template's placeholders.
struct Template(Vec<String>);

impl<'a> Templates<'a> {
    pub fn of(folder: Option<&'a Path>) -> Self {
        Self { folder, loaded: OnceCell::new() }
    }

    pub fn expand_to(&self, prompt: &str) -> bool {
        let templates = self.loaded.get_or_init(|| self.folder.map(load).unwrap_or_default());
        let prompt = prompt.replace("\r\n", "\n");
        text::starts_with_any(&prompt, BUILT_IN)
            || templates.iter().any(|template| template.expands_to(prompt.trim()))
    }
}

/// From `folder` and those above it in its repository.
fn load(folder: &Path) -> Vec<Template> {
    let depth = folder.ancestors().position(|above| above.join(".git").exists()).unwrap_or(0);
    folder
        .ancestors()
        .take(depth + 1)
        .flat_map(|above| ["command", "commands"].map(|name| above.join(".opencode").join(name)))
        .flat_map(|commands| WalkDir::new(commands).follow_links(true))
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|ending| ending == "md"))
        .filter(|entry| {
            entry.metadata().is_ok_and(|m| m.is_file() && m.len() <= MAX_TEMPLATE_BYTES)
        })
        .filter_map(|entry| Template::parse(&json::decode(&fs::read(entry.path()).ok()?)))
        .collect()
}

impl Template {
    fn parse(file: &str) -> Option<Self> {
        let file = file.replace("\r\n", "\n");
        let after_front_matter = file.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
        let mut rest = after_front_matter.map_or(&*file, |(_, body)| body).trim();
        let mut pieces = vec![String::new()];
        while let Some(next) = rest.chars().next() {
            if let Some(after) = after_placeholder(rest) {
                pieces.push(String::new());
                rest = after;
            } else {
                pieces.last_mut()?.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        let pieces: Vec<_> = pieces.iter().map(|piece| piece.trim().to_owned()).collect();
        (pieces.iter().map(String::len).sum::<usize>() >= MIN_FIXED_BYTES).then_some(Self(pieces))
    }

    fn expands_to(&self, prompt: &str) -> bool {
        let Some((first, others)) = self.0.split_first() else { return false };
        let Some(rest) = prompt.strip_prefix(first) else { return false };
        let end = others.iter().try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1));
        // Arguments that have no placeholder are appended as a paragraph.
        end.is_some_and(|end| !others.is_empty() || end.is_empty() || end.starts_with("\n\n"))
    }
}

/// Placeholders are `$ARGUMENTS`, `$1` and so on, and the output of a command, ``!`command` ``.
fn after_placeholder(text: &str) -> Option<&str> {
    if let Some(command) = text.strip_prefix("!`") {
        return Some(command.split_once('`')?.1);
    }
    let name = text.strip_prefix('$')?;
    let after_number = name.trim_start_matches(|c: char| c.is_ascii_digit());
    name.strip_prefix("ARGUMENTS").or((after_number.len() < name.len()).then_some(after_number))
}
