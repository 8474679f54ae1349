//! A lesson's text. It leaves out the day's targets, or the lesson would never recur.

use std::path::Path;

use super::command::{Command, texts};
use super::line::Word;
use super::setting::is_config_file;
use super::vocabulary::{CHECKERS, EVALUATORS, SELECTORS, TEST_RUNNERS};

const MIDDLE: &str = "` fails; run `";
const END: &str = "` instead";

/// Nothing if code or a query would remain in it.
pub(super) fn text(mut failure: Command, mut success: Command) -> Option<String> {
    drop_shared_folder(&mut failure, &mut success);
    if let Some(placeholder) = placeholder(&failure) {
        let theirs = targets(&success);
        let mut shared = targets(&failure);
        shared.retain(|target| theirs.contains(target));
        for command in [&mut failure, &mut success] {
            drop_targets(command, &shared, placeholder);
        }
    }
    (!holds_code(&failure) && !holds_code(&success))
        .then(|| format!("`{failure}{MIDDLE}{success}{END}"))
}

/// The text of the opposite lesson, if `text` is a lesson's.
pub(crate) fn reversed(text: &str) -> Option<String> {
    let (failure, success) = text.strip_prefix('`')?.strip_suffix(END)?.split_once(MIDDLE)?;
    Some(format!("`{success}{MIDDLE}{failure}{END}"))
}

fn drop_shared_folder(failure: &mut Command, success: &mut Command) {
    let Some(old) = failure.folder.take_if(|old| old.text.starts_with('/')) else {
        success.folder = success.folder.take().or(failure.folder.clone());
        return;
    };
    success.folder = success.folder.take().and_then(|new| {
        let below = Path::new(&new.text).strip_prefix(&old.text).ok()?.to_str()?;
        let typed = shlex::try_quote(below).ok()?.into();
        (!below.is_empty()).then(|| Word { typed, text: below.into() })
    });
}

/// What stands for the targets, if the command is of a kind that has some. Tests need none.
fn placeholder(command: &Command) -> Option<&'static str> {
    let job = &command.job;
    match (job.program.as_str(), job.arguments.first().map(String::as_str)) {
        ("packages" | "pip", Some("install")) => Some("PACKAGE"),
        (program, _) if CHECKERS.has(program) => Some("FILE"),
        (program, verb) if TEST_RUNNERS.has(program) || verb == Some("test") => Some(""),
        _ => None,
    }
}

/// Files, test names and packages, each with the flag that introduces it.
fn targets(command: &Command) -> Vec<Vec<Word>> {
    let (words, mut found) = (texts(&command.words), Vec::new());
    let is_argument = |word: &str| command.job.arguments.iter().any(|argument| argument == word);
    for (at, &word) in words.iter().enumerate().filter(|(at, word)| *at > 0 && is_argument(word)) {
        let before = words[at - 1];
        let is_value = before.starts_with('-')
            && !matches!(before, "--" | "-D" | "--check" | "--dev" | "--run" | "--save-dev")
            && !before.contains('=');
        let is_verb =
            matches!(word, "check" | "format" | "install" | "lint" | "run" | "test" | "watch");
        let is_whole = matches!(word, "." | "./...") || is_config_file(word) || word.contains('=');
        if SELECTORS.has(before) {
            found.push(command.words[at - 1..=at].to_vec());
        } else if word.split_once('=').is_some_and(|(name, _)| SELECTORS.has(name))
            || !(word.starts_with(['-', '+']) || is_value || is_verb || is_whole)
        {
            found.push(vec![command.words[at].clone()]);
        }
    }
    found
}

fn drop_targets(command: &mut Command, targets: &[Vec<Word>], placeholder: &str) {
    for target in targets {
        if let Some(at) = command.words.windows(target.len()).rposition(|words| words == target) {
            command.words.drain(at..at + target.len());
        }
    }
    if !targets.is_empty() && !placeholder.is_empty() {
        command.words.push(Word::bare(placeholder));
    }
}

fn holds_code(command: &Command) -> bool {
    let is_code = |pair: &[Word]| {
        let is_list = [&pair[0].text, &pair[1].text].iter().any(|flag| {
            flag.starts_with('-') && (flag.contains("features") || flag.contains("tags"))
        });
        EVALUATORS.has(&pair[0].text)
            || pair[1].text.contains(['(', ';', '{', '\n'])
            || pair[1].text.contains(' ') && !is_list
    };
    command.words.windows(2).any(is_code)
}
