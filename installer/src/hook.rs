//! The command that an agent runs at each hook: how it is written, recognised and run.
//!
//! Codex asks for trust again when a command's text changes, so these spellings are frozen.

use std::fmt;
use std::process::Command;

use anyhow::Result;

use crate::target::Target;

/// Agents take exit code 2 for a veto, and show every other failure on every turn.
const POSIX_GUARD: &str = " 2>/dev/null || true";
const POWERSHELL_GUARD: (&str, &str) = ("try { & ", " 2>$null } catch {}; exit 0");

/// How an agent starts a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Launch {
    Posix,
    PowerShell,
    /// With a list of arguments and no shell.
    Direct,
}

/// One of our hook commands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hook {
    pub(crate) launch: Launch,
    pub(crate) target: Target,
    /// The executable, then its arguments.
    pub(crate) words: Vec<String>,
}

impl Hook {
    pub(crate) fn new(launch: Launch, target: &Target, agent: &str) -> Result<Self> {
        Ok(Self { launch, target: target.clone(), words: target.words(&["hook", agent])? })
    }

    pub(crate) fn from_words(launch: Launch, words: Vec<String>, agent: &str) -> Option<Self> {
        Some(Self { launch, target: Target::from_words(&words, &["hook", agent])?, words })
    }

    /// Recognises a shell line only if it is just what we would write for its paths.
    pub(crate) fn from_line(line: &str, agent: &str) -> Option<Self> {
        let hook = match line.strip_suffix(POSIX_GUARD) {
            Some(call) => Self::from_words(Launch::Posix, shlex::split(call)?, agent)?,
            None => {
                let call =
                    line.strip_prefix(POWERSHELL_GUARD.0)?.strip_suffix(POWERSHELL_GUARD.1)?;
                Self::from_words(Launch::PowerShell, split_powershell(call), agent)?
            }
        };
        (hook.to_string() == line).then_some(hook)
    }

    /// Runs the hook as the agent would. The payload goes to its standard input.
    pub fn command(&self) -> Command {
        let line = self.to_string();
        let words = match self.launch {
            Launch::Posix => vec!["/bin/sh", "-c", &line],
            Launch::PowerShell => vec!["powershell.exe", "-NoProfile", "-Command", &line],
            Launch::Direct => self.words.iter().map(String::as_str).collect(),
        };
        let mut command = Command::new(words[0]);
        command.args(&words[1..]);
        command
    }
}

impl fmt::Display for Hook {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let line = |quote: fn(&str) -> String| {
            self.words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
        };
        match self.launch {
            Launch::Posix => write!(out, "{}{POSIX_GUARD}", line(quote_posix)),
            Launch::PowerShell => write!(
                out,
                "{}{}{}",
                POWERSHELL_GUARD.0,
                line(quote_powershell),
                POWERSHELL_GUARD.1
            ),
            Launch::Direct => out.write_str(&line(|word| {
                if is_plain(word) { word.into() } else { format!("\"{word}\"") }
            })),
        }
    }
}

fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c))
}

/// Backslashes go outside the quotes too, because fish reads them inside.
fn quote_posix(word: &str) -> String {
    if is_plain(word) {
        return word.into();
    }
    let escaped =
        word.chars().map(|c| if matches!(c, '\'' | '\\') { format!("'\\{c}'") } else { c.into() });
    format!("'{}'", escaped.collect::<String>())
}

/// PowerShell also takes the typographic single quotes for quotes.
fn is_powershell_quote(c: char) -> bool {
    matches!(c, '\'' | '\u{2018}'..='\u{201b}')
}

fn quote_powershell(word: &str) -> String {
    if is_plain(word) {
        return word.into();
    }
    let doubled =
        word.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(is_powershell_quote(c))));
    format!("'{}'", doubled.collect::<String>())
}

fn split_powershell(call: &str) -> Vec<String> {
    let (mut words, mut word, mut quoted) = (Vec::new(), String::new(), false);
    let mut chars = call.chars().peekable();
    while let Some(c) = chars.next() {
        if is_powershell_quote(c) && !(quoted && chars.next_if_eq(&c).is_some()) {
            quoted = !quoted;
        } else if c == ' ' && !quoted {
            words.push(std::mem::take(&mut word));
        } else {
            word.push(c);
        }
    }
    words.push(word);
    words
}
