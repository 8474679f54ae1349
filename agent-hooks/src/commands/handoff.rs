use std::io::ErrorKind;
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail};
use crosslore_memory::{Handoff, Session};

use crate::home::Home;
use crate::hook::Dialect;
use crate::terminal::{hint, local_time, say, say_json};
use crate::{briefing, reopen};

#[derive(clap::Args)]
pub struct Arguments {
    /// Start this agent with it
    #[arg(long, value_name = "AGENT", conflicts_with = "json")]
    to: Option<String>,
    /// Save it as a project fact that expires, for teammates and your other machines
    #[arg(long)]
    share: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const NOTHING: &str = "no session has changed a file or left a command failing in this worktree, on \
                       this branch, in the last 4 days; `crosslore timeline` shows other work";

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let launch = arguments.to.as_deref().map(launch).transpose()?;
    let (store, project) = super::caught_up(home)?;
    let Some(handoff) = briefing::handoff(&store, &project)? else {
        let reason = match project.is_paused() {
            true => "this project is paused; `crosslore resume` turns memory on again",
            false => NOTHING,
        };
        if arguments.share || launch.is_some() {
            bail!("nothing to hand off: {reason}");
        }
        hint!("Nothing to hand off: {reason}.");
        return if arguments.json { say_json(&()) } else { Ok(()) };
    };
    if handoff.vetting.is_some() {
        hint!(
            "The agent's last words are left out: they could not be checked against its transcript."
        );
    }
    if arguments.share {
        let fact = store.share(&project, &handoff)?;
        let until = fact.expires_at.map(local_time).unwrap_or_default();
        hint!("Saved for the project until {until} (undo: crosslore forget {}).", fact.id);
        match arguments.json {
            true => say_json(&fact)?,
            false => say!("{}  {}", fact.id, fact.text),
        }
    } else if arguments.json {
        say_json(&handoff)?;
    } else if launch.is_none() {
        say!("{}", handoff.text());
        let session = Session { agent: &handoff.agent, id: &handoff.session };
        reopen::command(&store, session)?
            .inspect(|command| hint!("Reopen that session: {command}"));
    }
    drop(store);
    launch.map_or(Ok(()), |words| start(words, &handoff))
}

fn launch(agent: &str) -> Result<&'static [&'static str]> {
    let title = crosslore_installer::agent(agent)?.title;
    let dialect = Dialect::of(agent).map_err(|_| {
        anyhow!("{title} cannot be started with a prompt; paste in what `crosslore handoff` prints")
    })?;
    Ok(dialect.launch)
}

/// The handoff is in a block of ours, so that it is not captured again as the person's words.
fn start(words: &[&str], handoff: &Handoff) -> Result<()> {
    let program = which::which(words[0]).unwrap_or_else(|_| words[0].into());
    let mut command = Command::new(program);
    command.args(&words[1..]).arg(format!("Continue this work.\n\n{}", handoff.text()));
    match replace_process(&mut command) {
        error if error.kind() == ErrorKind::NotFound => {
            bail!("`{}` is not on your PATH; install it, or name another agent", words[0])
        }
        error => Err(error).with_context(|| format!("could not start `{}`", words[0])),
    }
}

/// Returns only if the program could not be started.
fn replace_process(command: &mut Command) -> std::io::Error {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::exec(command);
    #[cfg(not(unix))]
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
