//! Whether a command does the whole job of one that failed, in another way.
//!
//! It may be launched otherwise and may add configuration. It may not drop or change an argument,
//! since that is a guard gone or another target.

use std::path::Path;

use super::command::{Command, assignment, texts};
use super::job::Job;
use super::setting;
use super::vocabulary::{SCRIPT_ENDINGS, TEST_RUNNERS, TOOL_VARIABLES};

/// How one aspect of two commands compares. The greatest decides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    OfMeans,
    OfJob,
}

impl Change {
    fn of_means(differs: bool) -> Self {
        if differs { Self::OfMeans } else { Self::None }
    }
}

pub(super) fn is_variant(failure: &Command, success: &Command) -> bool {
    // Only a failure that came through a pipe shows that this shell's pipes hide none.
    let is_proven = !success.is_piped || failure.is_piped;
    let changes = [
        folder(failure, success),
        launch(failure, success),
        variables(failure, success),
        arguments(&failure.job, &success.job),
    ];
    is_proven && changes.into_iter().max() == Some(Change::OfMeans)
}

fn folder(failure: &Command, success: &Command) -> Change {
    let [old, new] =
        [failure, success].map(|command| command.folder.as_ref().map(|word| Path::new(&word.text)));
    match (old, new) {
        // The shell stays where the first one went.
        (_, None) => Change::None,
        _ if old == new => Change::None,
        (None, Some(new)) if !new.starts_with("..") => Change::OfMeans,
        (Some(old), Some(new)) if old.has_root() && new.starts_with(old) => Change::OfMeans,
        _ => Change::OfJob,
    }
}

fn launch(failure: &Command, success: &Command) -> Change {
    let (old, new) = (&failure.job, &success.job);
    if !old.place.is_empty() && !new.place.is_empty() && old.place != new.place {
        return Change::OfJob;
    }
    // An earlier setup may still be in force.
    let is_set_up = success.setup.iter().any(|step| !failure.setup.contains(step));
    Change::of_means(is_set_up || old.launcher != new.launcher)
}

fn variables(failure: &Command, success: &Command) -> Change {
    let [old, new] = [failure, success].map(|command| {
        texts(&command.variables).into_iter().filter_map(assignment).collect::<Vec<_>>()
    });
    let has = |list: &[(&str, &str)], name: &str| list.iter().any(|(listed, _)| *listed == name);
    let is_means = |&(name, value): &(&str, &str)| {
        let keeps_target = !has(&old, name) || value == "test" || TOOL_VARIABLES.has_part_of(name);
        keeps_target && setting::is_variable(name, value)
    };
    let added: Vec<_> = new.iter().copied().filter(|variable| !old.contains(variable)).collect();
    if old.iter().all(|(name, _)| has(&new, name)) && added.iter().all(is_means) {
        Change::of_means(!added.is_empty())
    } else {
        Change::OfJob
    }
}

fn arguments(old: &Job, new: &Job) -> Change {
    let (mut owed, given) = (task(old), task(new));
    if new.runs_script() && given.first() == Some(&"test") && TEST_RUNNERS.has(&old.program) {
        owed[0] = "test";
    }
    let (mut change, mut at) = (Change::None, 0);
    while let Some(&word) = given.get(at) {
        let mut length = 1;
        if let Some(same) = owed.iter().position(|owed| *owed == word) {
            owed.remove(same);
        } else if let Some(kin) = owed.iter().position(|owed| is_kind_of(word, owed) && at == 0) {
            owed.remove(kin);
            change = Change::OfMeans;
        } else if word.starts_with('-') {
            match setting::flag_length(&new.program, word, given.get(at + 1).copied()) {
                Some(taken) => (length, change) = (taken, Change::OfMeans),
                None => return Change::OfJob,
            }
        } else if is_configuring(new, word) {
            change = Change::OfMeans;
        } else if !(new.runs_script() && word == "run") {
            return Change::OfJob;
        }
        at += length;
    }
    let is_same_job = owed.is_empty() && (!task(old).is_empty() || old.program == new.program);
    if is_same_job { change } else { Change::OfJob }
}

/// The words that say what is run. Which program runs a script is not among them.
fn task(job: &Job) -> Vec<&str> {
    let program = (!job.runs_script()).then_some(&job.program);
    program.into_iter().chain(&job.arguments).map(String::as_str).collect()
}

fn is_kind_of(script: &str, general: &str) -> bool {
    let ending = script.strip_prefix(general).and_then(|rest| rest.strip_prefix([':', '-', '_']));
    ending.is_some_and(|ending| SCRIPT_ENDINGS.has(ending))
}

/// A toolchain, a solution or a make variable, as opposed to a target.
fn is_configuring(job: &Job, word: &str) -> bool {
    word.starts_with('+') && job.program == "cargo"
        || word.ends_with(".sln")
        || assignment(word).is_some_and(|(name, value)| setting::is_variable(name, value))
}
