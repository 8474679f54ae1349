//! Whether what happened between a failure and a success may have been the real remedy.

use super::line::{Line, Stage};
use super::vocabulary::{LOOKERS, LOOKING_VERBS, MANAGERS, REPAIRS, WRITING_FLAGS};

pub(super) fn only_looks(line: &Line) -> bool {
    line.steps.iter().flatten().all(stage_only_looks)
}

fn stage_only_looks(stage: &Stage) -> bool {
    let words: Vec<_> = stage.iter().map(|word| word.text.as_str()).collect();
    match words[..] {
        // Agents go back to the root by habit. Any other move changes what the next command means.
        ["cd", folder] => folder.starts_with('/'),
        ["env"] | ["command", "-v", _] | ["git", "branch"] | ["npm" | "pnpm" | "yarn", "run"] => {
            true
        }
        [_, "-v" | "-V" | "-version" | "-h" | "-l" | "--list"] | [.., "--version" | "--help"] => {
            true
        }
        ["sed", ..] if words.iter().any(|word| word.starts_with("-i") || *word == "-Ei") => false,
        [program, ..] if LOOKERS.has(program) => !words.iter().any(|word| WRITING_FLAGS.has(word)),
        [program, "compose" | "env" | "pip" | "toolchain", verb, ..] | [program, verb, ..] => {
            MANAGERS.has(program) && LOOKING_VERBS.has(verb)
        }
        _ => false,
    }
}

/// Errs towards yes, which costs no more than one sighting.
pub(super) fn tells_of_repair(prompt: &str) -> bool {
    REPAIRS.has_part_of(prompt)
}
