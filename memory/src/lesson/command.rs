//! One command with its setup, less whatever only changes what is printed.

use std::fmt;

use super::job::Job;
use super::line::{Line, Word};
use super::vocabulary::{
    CHATTY_IN_PYTEST, CHATTY_SWITCHES, CHATTY_VARIABLES, CHATTY_WITH_VALUE, PAGERS, SPELLINGS,
};

#[derive(Clone)]
pub(super) struct Command {
    /// Where a leading `cd` goes.
    pub folder: Option<Word>,
    /// The steps before it that set up an environment.
    pub setup: Vec<String>,
    pub variables: Vec<Word>,
    pub words: Vec<Word>,
    pub job: Job,
    /// Unless the shell has `pipefail`, its exit code is hidden.
    pub is_piped: bool,
}

impl Command {
    /// Nothing for a line with several real steps, or one that no lesson may name.
    pub fn of(line: &Line) -> Option<Self> {
        let (last, before) = line.steps.split_last().filter(|_| line.is_chain)?;
        let (mut folder, mut setup, mut variables) = (None, Vec::new(), Vec::new());
        for step in before {
            let [step] = &step[..] else { return None };
            match texts(step)[..] {
                ["cd", _] if folder.is_none() && setup.is_empty() => folder = Some(step[1].clone()),
                ["export", ..] => variables.extend_from_slice(&step[1..]),
                ["source" | ".", _] | ["nvm" | "fnm", "use", ..] | ["conda", "activate", _] => {
                    setup.push(typed(step));
                }
                _ => return None,
            }
        }
        let (stage, filters) = last.split_first()?;
        let mut words = &stage[..];
        loop {
            words = match texts(words)[..] {
                ["env" | "time", ..] => &words[1..],
                ["timeout", _, ..] => &words[2..],
                [first, ..] if assignment(first).is_some() => {
                    variables.push(words[0].clone());
                    &words[1..]
                }
                _ => break,
            };
        }
        variables.retain(|variable| !is_chatty_variable(&variable.text));
        let words = without_chatter(respelt(words));
        let job = Job::of(&texts(&words))?;
        let is_piped = !filters.is_empty();
        let only_pages = filters.iter().all(|filter| PAGERS.has(&filter[0].text));
        only_pages.then_some(Self { folder, setup, variables, words, job, is_piped })
    }
}

pub(super) fn texts(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| word.text.as_str()).collect()
}

fn typed(words: &[Word]) -> String {
    words.iter().map(|word| word.typed.as_str()).collect::<Vec<_>>().join(" ")
}

/// The name and value of `NAME=value`.
pub(super) fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

fn is_chatty_variable(word: &str) -> bool {
    assignment(word).is_some_and(|(name, _)| CHATTY_VARIABLES.has_part_of(name))
}

fn respelt(words: &[Word]) -> Vec<Word> {
    let mut words = words.to_vec();
    for (other, usual) in SPELLINGS {
        let other: Vec<_> = other.split(' ').collect();
        if texts(&words).starts_with(&other) {
            words.splice(..other.len(), usual.split(' ').map(Word::bare));
        }
    }
    if texts(&words) == ["yarn"] {
        words.push(Word::bare("install"));
    }
    words
}

fn without_chatter(words: Vec<Word>) -> Vec<Word> {
    let runs = |program| words.iter().any(|word| word.text.contains(program));
    // To these, `-v` means volumes.
    let (has_volumes, is_pytest) = (runs("docker") || runs("podman"), runs("pytest"));
    let (mut kept, mut words) = (Vec::new(), words.into_iter().peekable());
    while let Some(word) = words.next() {
        let name = word.text.split('=').next().unwrap_or_default();
        if CHATTY_WITH_VALUE.has(name) {
            let is_value = |next: &Word| match name {
                "--color" => matches!(&*next.text, "always" | "auto" | "never" | "no" | "yes"),
                _ => !next.text.starts_with('-'),
            };
            words.next_if(|next| name == word.text && is_value(next));
        } else if !(CHATTY_SWITCHES.has(name) && !(has_volumes && name == "-v")
            || is_pytest && CHATTY_IN_PYTEST.has(name))
        {
            kept.push(word);
        }
    }
    kept
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.folder.iter().try_for_each(|folder| write!(f, "cd {} && ", folder.typed))?;
        self.setup.iter().try_for_each(|step| write!(f, "{step} && "))?;
        let line = typed(&[&self.variables[..], &self.words[..]].concat());
        f.write_str(line.strip_suffix(" --").unwrap_or(&line))
    }
}
