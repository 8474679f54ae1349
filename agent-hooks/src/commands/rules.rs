use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use crosslore_installer::{Machine, Rules};
use crosslore_memory::{create_private_folder, find_secret};

use crate::home::{Home, expand_tilde};
use crate::terminal::{describe, hint, is_attended, read_input, read_text, say};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Replace the rules with a file's text; an empty one removes them
    Set {
        /// `-` reads standard input
        file: PathBuf,
    },
    /// Change the rules in $VISUAL or $EDITOR
    Edit,
    /// Print the rules
    Show,
}

pub fn run(home: &Home, action: Action) -> Result<()> {
    match action {
        Action::Set { file } if file == Path::new("-") => set(home, &read_input()?),
        Action::Set { file } => set(home, &read(&expand_tilde(file))?),
        Action::Edit => edit(home),
        Action::Show => {
            match Rules::load(home.folder())?.text() {
                "" => hint!("There are no rules yet. Write some with `crosslore rules edit`."),
                text => say!("{text}"),
            }
            Ok(())
        }
    }
}

fn read(file: &Path) -> Result<String> {
    read_text(file).with_context(|| format!("could not read {}", file.display()))
}

fn set(home: &Home, text: &str) -> Result<()> {
    let plan = || {
        let rules = Rules::new(home.folder(), text)?;
        check(text)?;
        anyhow::Ok((rules.plan(&Machine::current()?)?, rules))
    };
    let ((plan, deliveries), rules) = plan().context("nothing was changed")?;
    // Empty input may be a slip, such as a pipe from a command that failed.
    let (file, backup) = (Rules::file(home.folder()), home.folder().join("rules-removed.md"));
    let removes = rules.text().is_empty() && file.metadata().is_ok_and(|file| file.len() > 0);
    if removes {
        fs::copy(&file, &backup)
            .with_context(|| format!("could not write {}", backup.display()))?;
    }
    plan.apply()?;

    if rules.text().is_empty() {
        say!("There are no rules now.");
        if removes {
            hint!("The old ones are kept in {}.", backup.display());
        }
        for hindrance in deliveries.iter().flat_map(|(_, delivery)| &delivery.hindrances) {
            hint!("{hindrance}.");
        }
        return Ok(());
    }
    for (agent, delivery) in &deliveries {
        let files: Vec<_> = delivery.files.iter().map(|file| file.display().to_string()).collect();
        match delivery.hindrances.join("; ") {
            _ if !delivery.is_by_briefing() => say!("{}: in {}", agent.title, files.join(" and ")),
            why if why.is_empty() => say!("{}: in its briefing", agent.title),
            why => say!("{}: in its briefing, because {why}", agent.title),
        }
    }
    if deliveries.is_empty() {
        hint!("The rules are saved. Agents get them when you run `crosslore install`.");
    }
    if let Some(line) = text.lines().position(is_import) {
        hint!("Line {} looks like an import, which most agents take for plain text.", line + 1);
    }
    let is_for_gemini =
        deliveries.iter().any(|(agent, how)| agent.name == "gemini" && !how.is_by_briefing());
    if let Some(word) = bare_mention(text).filter(|_| is_for_gemini) {
        hint!("Gemini CLI takes {word} for a file to import, and garbles it; put it in backticks.");
    }
    Ok(())
}

fn check(text: &str) -> Result<()> {
    if let Some(line) = text.lines().position(|line| line.contains(['\0', '\u{fffd}'])) {
        bail!("line {} is not readable text; save the rules as UTF-8", line + 1);
    }
    if let Some(secret) = find_secret(text) {
        let line = text.lines().position(|line| find_secret(line).is_some());
        let place = line.map_or("the text".into(), |line| format!("line {}", line + 1));
        bail!(
            "{place} holds {secret}, which every agent would send to its model; name a variable in its place"
        );
    }
    Ok(())
}

fn is_import(line: &str) -> bool {
    let mut paths = line.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    paths.any(|path| path.starts_with(['.', '~', '/']) || path.ends_with(".md"))
}

/// The first word outside code that is like `@alice` or `@types/node`.
fn bare_mention(text: &str) -> Option<&str> {
    let mut words = text.split('`').step_by(2).flat_map(str::split_whitespace);
    words.find(|word| {
        word.strip_prefix('@').is_some_and(|name| name.starts_with(char::is_alphabetic))
            && !is_import(word)
    })
}

/// The editor gets a copy, so that no agent reads rules that are half written or then refused.
fn edit(home: &Home) -> Result<()> {
    let mut editor = editor()?;
    let file = Rules::file(home.folder());
    let current = || if file.exists() { read(&file) } else { Ok(String::new()) };
    let before = current()?;
    create_private_folder(home.folder())?;
    let copy =
        tempfile::Builder::new().prefix("rules-").suffix(".md").tempfile_in(home.folder())?;
    let copy = copy.into_temp_path();
    fs::write(&copy, &before)?;

    let name = editor.get_program().display().to_string();
    let outcome = match editor.arg(&copy).status() {
        Ok(_) if current()? != before => {
            Err(anyhow::anyhow!("the rules were changed while you edited them"))
        }
        Ok(status) if status.success() => read(&copy).and_then(|text| set(home, &text)),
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
