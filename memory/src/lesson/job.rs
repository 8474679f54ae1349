//! Tells what a command does from how it is launched.

use super::setting::flag_length;
use super::vocabulary::{
    EQUIVALENTS, INTERPRETERS, LOOKERS, SCRIPT_RUNNERS, UNTEACHABLE, WRAPPER_SETTINGS,
    WRAPPER_SWITCHES, WRAPPERS,
};

#[derive(Clone, Default)]
pub(super) struct Job {
    /// Wrappers, interpreters and the program, as they were named.
    pub launcher: Vec<String>,
    /// The container or environment that a wrapper was pointed at.
    pub place: Vec<String>,
    /// The program, under one name for all its equivalents.
    pub program: String,
    pub arguments: Vec<String>,
}

impl Job {
    /// Nothing for inline code, and for a program that no lesson may name.
    pub fn of(mut words: &[&str]) -> Option<Self> {
        let mut job = Self::default();
        loop {
            let length = job.launch(words)?;
            if length == 0 {
                break;
            }
            job.launcher.extend(words[..length].iter().map(|word| word.to_string()));
            words = &words[length..];
        }
        let (program, arguments) = words.split_first()?;
        job.launcher.push(program.to_string());
        let name = name_of(program);
        if UNTEACHABLE.has(&name) || LOOKERS.has(&name) && !program.contains('/') {
            return None;
        }
        let mut words = [&[name.as_str()], arguments].concat();
        for (other, usual) in EQUIVALENTS {
            let other: Vec<_> = other.split(' ').collect();
            if words.starts_with(&other) {
                job.launcher.push(other.join(" "));
                words.splice(..other.len(), usual.split(' '));
            }
        }
        job.program = words.remove(0).into();
        if job.runs_script() && words.first() == Some(&"run") && words.len() > 1 {
            // `bun test` is not `bun run test`.
            job.launcher.extend((job.program == "bun").then(|| "run".into()));
            words.remove(0);
        }
        job.arguments = words.into_iter().filter(|word| *word != "--").map(String::from).collect();
        Some(job)
    }

    pub fn runs_script(&self) -> bool {
        SCRIPT_RUNNERS.has(&self.program)
    }

    /// How many of the first `words` only launch the rest. Nothing if they do so in an unknown way.
    fn launch(&mut self, words: &[&str]) -> Option<usize> {
        let program = name_of(words.first()?);
        if INTERPRETERS.has(&program) {
            let is_launching = |word: &&&str| {
                **word == "-m"
                    || word.starts_with("--") && flag_length(&program, word, None).is_some()
            };
            let length = 1 + words[1..].iter().take_while(is_launching).count();
            return (!words.get(length)?.starts_with('-')).then_some(length);
        }
        let named = [&[program.as_str()], &words[1..]].concat();
        let is_named = |wrapper: &str| named.starts_with(&wrapper.split(' ').collect::<Vec<_>>());
        let Some(&(wrapper, mut own)) = WRAPPERS.iter().find(|(wrapper, _)| is_named(wrapper))
        else {
            return Some(0);
        };
        let mut length = wrapper.split(' ').count();
        loop {
            let word = *words.get(length)?;
            if WRAPPER_SETTINGS.has(word) {
                length += 1;
                self.place.push(words.get(length)?.to_string());
            } else if word.starts_with('-') {
                let name = word.split('=').next()?;
                (WRAPPER_SWITCHES.has(name) || WRAPPER_SETTINGS.has(name)).then_some(())?;
            } else if own > 0 {
                own -= 1;
                self.place.push(word.into());
            } else {
                return Some(length);
            }
            length += 1;
        }
    }
}

/// One name for `.venv/bin/python3.12` and `python`, or for `./tools/seed.py` and `tools.seed`.
fn name_of(program: &str) -> String {
    let program = program.trim_start_matches("./");
    let name = match program.rsplit_once('/') {
        Some((folder, name)) if folder.ends_with("bin") || folder.ends_with("Scripts") => name,
        _ => program,
    };
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        unversioned @ ("php" | "pip" | "python") => unversioned.into(),
        _ => name.trim_end_matches(".py").replace('/', "."),
    }
}
