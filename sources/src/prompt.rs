//! The person's words in a prompt that a hook is given before it reaches the transcript.

use crate::{claude, codex, gemini};

/// What the person typed in the `prompt` of a prompt hook's payload: nothing for a task
/// notification or a bare slash command, and without pastes, attached files or memory blocks.
pub fn typed_in(prompt: &str) -> String {
    let words = gemini::words_in(prompt).and_then(codex::words_in).and_then(claude::words_in);
    let words = words.unwrap_or_default();
    after_slash_command(&words).trim().to_owned()
}

/// The arguments of a command that is not expanded. A path such as `/etc/hosts` is not one.
pub fn after_slash_command(words: &str) -> &str {
    let (first, rest) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
    let in_name = |c: char| c.is_alphanumeric() || "-_:.".contains(c);
    match first.strip_prefix('/') {
        Some(name) if !name.is_empty() && name.chars().all(in_name) => rest,
        _ => words,
    }
}
