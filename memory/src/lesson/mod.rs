//! Lessons from the work: a command fails, and a variant of it then succeeds.
//!
//! A lesson is made of the two commands alone, since what they printed is never a source. A wrong
//! one is briefed once it recurs, so whatever is not understood teaches nothing.

mod command;
mod effect;
mod job;
mod line;
mod setting;
#[cfg(test)]
mod tests;
mod variant;
#[rustfmt::skip]
mod vocabulary;
mod wording;

use command::Command;
use line::Line;
use vocabulary::FIXERS;
pub(crate) use wording::reversed;

use crate::redact::REDACTED;
use crate::{Draft, Kind, Scope, Status};

/// How many commands may lie between a failure and its remedy.
pub(crate) const REACH: usize = 6;
/// A longer line is a script, and no rule to go by.
const MAX_BYTES: usize = 300;

/// Something that came before a command.
pub(crate) enum Step {
    Failed(String),
    Passed(String),
    /// What the person typed.
    Said(String),
}

/// What `success` teaches, given the steps before it: newest first, and none from before the last
/// edit.
pub(crate) fn lesson(success: &str, earlier: &[Step]) -> Option<Draft> {
    if !earlier.iter().any(|step| matches!(step, Step::Failed(_))) {
        return None;
    }
    let success = teachable(success)?;
    let text = wording::text(first_try(&success, earlier)?, success)?;
    let is_about_my_machine =
        [" /", "`/", "=/", "\"/", "'/", "~/"].iter().any(|mark| text.contains(mark));
    let scope = if is_about_my_machine { Scope::Personal } else { Scope::Project };
    Some(Draft {
        quote: text.clone(),
        text,
        why: None,
        kind: Kind::Command,
        scope,
        status: Status::Candidate,
    })
}

/// Whether `line` only reads, as `ls` and `git status` do.
pub(crate) fn only_looks(line: &str) -> bool {
    Line::parse(line).is_some_and(|line| effect::only_looks(&line))
}

/// Whether `success` shows that what `failure` ran now passes: it ran the same, or more.
pub(crate) fn settles(success: &str, failure: &str) -> bool {
    let command = |line| Command::of(&Line::parse(line)?);
    let Some((passed, failed)) = command(success).zip(command(failure)) else {
        return success == failure;
    };
    let is_as_wide = passed.job.program == failed.job.program
        && passed.folder.as_ref().is_none_or(|folder| Some(folder) == failed.folder.as_ref())
        && failed.job.arguments.starts_with(&passed.job.arguments)
        && (!passed.is_piped || failed.is_piped);
    is_as_wide || variant::is_variant(&failed, &passed)
}

/// The earliest failure that `success` is a variant of, with nothing else since to explain it.
fn first_try(success: &Command, earlier: &[Step]) -> Option<Command> {
    let mut found = None;
    for step in earlier {
        let (line, failed) = match step {
            Step::Said(prompt) if effect::tells_of_repair(prompt) => break,
            Step::Said(_) => continue,
            Step::Failed(line) => (line, true),
            Step::Passed(line) => (line, false),
        };
        if Line::parse(line).is_some_and(|line| effect::only_looks(&line)) {
            continue;
        }
        match teachable(line) {
            // The same command did better the second time, so something else was the remedy.
            Some(command) if command.to_string() == success.to_string() => return None,
            Some(command) if failed && variant::is_variant(&command, success) => {
                found = Some(command)
            }
            Some(_) if failed && !FIXERS.has_part_of(line) => {}
            // It may have changed files, or installed what was missing.
            _ => break,
        }
    }
    found
}

fn teachable(line: &str) -> Option<Command> {
    if line.len() > MAX_BYTES || line.contains(REDACTED) {
        return None;
    }
    Command::of(&Line::parse(line).filter(|line| !effect::only_looks(line))?)
}
