//! Changes rules in the user's editor.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use crosslore_memory::create_private_folder;

use super::read;
use crate::home::{Home, expand_tilde};
use crate::terminal::{describe, is_attended};

/// The editor gets a copy, so that no agent reads rules that are half written or then refused.
pub fn edit(
    home: &Home,
    current: impl Fn() -> Result<String>,
    set: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    let mut editor = editor()?;
    let before = current()?;
    create_private_folder(home.folder())?;
    let copy =
        tempfile::Builder::new().prefix("rules-").suffix(".md").tempfile_in(home.folder())?;
    let copy = copy.into_temp_path();
    fs::write(&copy, &before)?;

    let name = editor.get_program().display().to_string();
    let outcome = match editor.arg(&copy).status() {
        Ok(status) if status.success() => current().and_then(|now| {
            ensure!(now == before, "the rules were changed while you edited them");
            set(&read(&copy)?)
        }),
        Ok(status) => Err(anyhow::anyhow!("nothing was changed: {name} ended with {status}")),
        Err(error) => Err(error).context(format!("could not start {name}; set EDITOR")),
    };
    match outcome {
        Err(error) if !error.is::<io::Error>() && read(&copy).is_ok_and(|text| text != before) => {
            bail!("{}. Your text is kept in {}", describe(&error), copy.keep()?.display())
        }
        outcome => outcome,
    }
}

fn editor() -> Result<Command> {
    let set = |name| env::var(name).ok().filter(|line| !line.trim().is_empty());
    let line = set("VISUAL").or_else(|| set("EDITOR"));
    ensure!(
        line.is_some() || is_attended(),
        "there is no terminal for an editor; set EDITOR, or use `crosslore rules set FILE`"
    );
    let line = line.unwrap_or(if cfg!(windows) { "notepad" } else { "vi" }.into());
    if Path::new(&line).is_absolute() && Path::new(&line).is_file() {
        return Ok(Command::new(line));
    }
    let words = shlex::split(&line.replace(std::path::MAIN_SEPARATOR, "/")).unwrap_or_default();
    let (program, arguments) =
        words.split_first().with_context(|| format!("the editor `{line}` has an open quote"))?;
    let program = expand_tilde(program.into());
    let mut command = Command::new(which::which(&program).unwrap_or(program));
    command.args(arguments);
    Ok(command)
}
