//! The person's words in a prompt that a hook is given before it reaches the transcript.

use crate::{claude, codex};

/// What the person typed in the `prompt` of a prompt hook's payload: nothing for a task
/// notification or a bare slash command, and without pastes or memory blocks.
pub fn typed_in(prompt: &str) -> String {
    let words = codex::words_in(prompt).and_then(claude::words_in).unwrap_or_default();
    after_slash_command(&words).trim().to_owned()
}

/// Hooks get commands unexpanded. A path such as `/etc/hosts` is not one.
fn after_slash_command(words: &str) -> &str {
    let (first, rest) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
    let in_name = |c: char| c.is_alphanumeric() || "-_:".contains(c);
    match first.strip_prefix('/') {
        Some(name) if !name.is_empty() && name.chars().all(in_name) => rest,
        _ => words,
    }
}
