//! The command line: a file for each command.

mod add;
mod audit;
mod backup;
mod brief;
mod config;
mod doctor;
mod export;
mod extract;
mod forget;
mod gc;
mod handoff;
mod import;
mod install;
mod join;
mod key;
mod leave;
mod link;
mod list;
mod man;
mod mcp;
mod memory_tool;
mod model;
mod pause;
mod reindex;
mod retire;
mod review;
mod rules;
mod search;
#[cfg(feature = "server")]
mod serve;
mod show;
mod status;
mod sync;
mod timeline;
#[cfg(feature = "server")]
mod ui;
mod update;
mod verify;
mod workspace;

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser, Subcommand};
use crosslore_memory::{Pace, Project, Store};
use jiff::Timestamp;

use crate::home::Home;
use crate::state::State;
use crate::terminal::say;
use crate::{hook, reading, worker};

/// One memory for all your coding agents
#[derive(Parser)]
#[command(
    version,
    after_help = "Start with `crosslore install --all`. Commands act on the project of the \
                  current folder."
)]
pub struct Cli {
    /// Keep data in this folder [default: CROSSLORE_HOME, or your data folder]
    #[arg(long, global = true, value_name = "FOLDER")]
    home: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

// Deferred, so that a hook does not build the arguments of every other command.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Wire crosslore into agents
    Install(install::Installation),
    /// Take crosslore out of agents, and keep the memory
    Uninstall(install::Arguments),
    /// Read your agents' past sessions, or chats, memories and documents
    Import(import::Arguments),
    /// Write the memory out: for another machine, for AGENTS.md or for another tool
    Export(export::Arguments),
    /// Copy the whole store while agents run, or put a copy back
    Backup(backup::Arguments),
    /// Look at the memory in a browser, and correct it
    #[cfg(feature = "server")]
    Ui(ui::Arguments),
    /// Print what a new session would be told
    Brief(brief::Arguments),
    /// Print where the latest work here left off, or start an agent with it
    Handoff(handoff::Arguments),
    /// List facts, newest first
    List(list::Arguments),
    /// Search facts and history
    Search(search::Arguments),
    /// Show a fact with its source and versions, or a turn
    Show(show::Arguments),
    /// Show the sessions, facts and edits of all agents in one order
    Timeline(timeline::Arguments),
    /// Go through conflicts, and quarantined, stale and candidate facts
    Review(review::Arguments),
    /// Save a fact as it is
    Add(add::Arguments),
    /// Change a fact
    Update(update::Arguments),
    /// Stop briefing a fact; this can be undone
    Retire(retire::Arguments),
    /// Erase a fact, and its words in history, for good
    Forget(forget::Arguments),
    /// Show the facts that prompts would yield, and save nothing
    Extract(extract::Arguments),
    /// Bring the index up to date now, and not in the background
    Reindex(reindex::Arguments),
    /// Remove history that is past its time, and give disk space back
    Gc(gc::Arguments),
    /// Keep one set of rules for all your agents
    #[command(subcommand)]
    Rules(rules::Action),
    /// Share this project's facts with a team, through its server
    Join(join::Arguments),
    /// Exchange facts with the team now, and not in the background
    Sync(sync::Arguments),
    /// Stop syncing this project, and remove its key
    Leave(leave::Arguments),
    /// Run a server for teams
    #[cfg(feature = "server")]
    Serve(serve::Arguments),
    /// Make, list and revoke a team's keys
    #[command(subcommand)]
    Key(key::Action),
    /// Group a team server's projects
    #[command(subcommand)]
    Workspace(workspace::Action),
    /// List a team server's writes, key changes and refusals, newest first
    Audit(audit::Arguments),
    /// Choose this folder's project by hand
    Link(link::Arguments),
    /// Turn memory off for this project
    Pause,
    /// Turn memory on again for this project
    Resume,
    /// Download the model that searches by meaning
    #[command(subcommand)]
    Model(model::Action),
    /// Show or change settings
    Config(config::Arguments),
    /// Show this project, the store and the agents
    Status(status::Arguments),
    /// Check the installation, and say how to fix it
    Doctor(doctor::Arguments),
    /// Check that the log, and a team server's, are as they were written
    Verify(verify::Arguments),
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// Serve the memory tools over stdio (agents run this)
    Mcp(mcp::Arguments),
    /// Answer one call of Anthropic's memory tool, JSON in and out (applications run this)
    MemoryTool(memory_tool::Arguments),
    /// Handle the event on standard input (agents run this)
    Hook {
        agent: String,
        /// Do nothing if `install` has given this agent hooks too
        #[arg(long)]
        plugin: bool,
    },
    /// Do the background work now, and show it (hooks start this)
    Worker(worker::Arguments),
    /// Print the paragraphs of a PDF (`import` starts this)
    #[command(hide = true)]
    ReadPdf { file: PathBuf },
}

impl Cli {
    pub fn run(self) -> Result<()> {
        let home = match Home::find(self.home.as_deref()) {
            Err(_) if matches!(self.command, Command::Hook { .. }) => return Ok(()),
            home => home?,
        };
        let passes_on = self.command.may_change_facts().then(|| home.clone());
        let outcome = self.command.run(home);
        passes_on.iter().for_each(sync::pass_on);
        outcome
    }
}

impl Command {
    fn may_change_facts(&self) -> bool {
        use Command::{Add, Backup, Forget, Handoff, Import, Retire, Review, Update};
        matches!(
            self,
            Add(_)
                | Update(_)
                | Retire(_)
                | Forget(_)
                | Review(_)
                | Handoff(_)
                | Import(_)
                | Backup(_)
        )
    }

    fn run(self, home: Home) -> Result<()> {
        match self {
            Command::Install(arguments) => install::install(&home, arguments),
            Command::Uninstall(arguments) => install::uninstall(&home, arguments),
            Command::Import(arguments) => import::run(&home, arguments),
            Command::Export(arguments) => export::run(&home, arguments),
            Command::Backup(arguments) => backup::run(&home, arguments),
            #[cfg(feature = "server")]
            Command::Ui(arguments) => ui::run(home, arguments),
            Command::Brief(arguments) => brief::run(&home, arguments),
            Command::Handoff(arguments) => handoff::run(&home, arguments),
            Command::List(arguments) => list::run(&home, arguments),
            Command::Search(arguments) => search::run(&home, arguments),
            Command::Show(arguments) => show::run(&home, arguments),
            Command::Timeline(arguments) => timeline::run(&home, arguments),
            Command::Review(arguments) => review::run(&home, arguments),
            Command::Add(arguments) => add::run(&home, arguments),
            Command::Update(arguments) => update::run(&home, arguments),
            Command::Retire(arguments) => retire::run(&home, arguments),
            Command::Forget(arguments) => {
                forget::run(&home, arguments).inspect(|()| backup::warn_of_backups(&home))
            }
            Command::Extract(arguments) => extract::run(&home, arguments),
            Command::Reindex(arguments) => reindex::run(&home, arguments),
            Command::Gc(arguments) => gc::run(&home, arguments),
            Command::Rules(action) => rules::run(&home, action),
            #[cfg(feature = "server")]
            Command::Serve(arguments) => serve::run(&home, arguments),
            Command::Key(action) => key::run(&home, action),
            Command::Join(arguments) => join::run(&home, arguments),
            Command::Sync(arguments) => sync::run(&home, arguments),
            Command::Leave(arguments) => leave::run(&home, arguments),
            Command::Workspace(action) => workspace::run(&home, action),
            Command::Audit(arguments) => audit::run(&home, arguments),
            Command::Link(arguments) => link::run(&home, arguments),
            Command::Pause => pause::pause(&home),
            Command::Resume => pause::resume(&home),
            Command::Model(action) => model::run(&home, action),
            Command::Config(arguments) => config::run(&home, arguments),
            Command::Status(arguments) => status::run(&home, arguments),
            Command::Doctor(arguments) => doctor::run(&home, arguments),
            Command::Verify(arguments) => verify::run(&home, arguments),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "crosslore", &mut script);
                say!("{}", String::from_utf8_lossy(&script).trim_end());
                Ok(())
            }
            Command::Man => man::run(),
            Command::Mcp(arguments) => mcp::run(home, arguments),
            Command::MemoryTool(arguments) => memory_tool::run(&home, arguments),
            Command::Worker(arguments) => worker::run(&home, arguments),
            Command::ReadPdf { file } => {
                say!("{}", crosslore_sources::read_pdf(&file)?);
                Ok(())
            }
            Command::Hook { agent, plugin } => {
                hook::run(&home, &agent, plugin);
                Ok(())
            }
        }
    }
}

/// The store and the current project, with the turns that hooks have left unread.
fn caught_up(home: &Home) -> Result<(Store, Project)> {
    let (store, project) = home.here()?;
    // With a hook's patience: a command that only reads should not wait long for a lock.
    let hurried =
        Store::open(home.folder(), Pace::Hook(Duration::from_millis(500)), Timestamp::now)?;
    reading::catch_up(&State::of(home), &hurried, &project, None);
    Ok((store, project))
}

/// Other clients save facts under their own names, so an unknown one is no error.
fn agent_name(typed: &str) -> &str {
    crosslore_installer::agent(typed).map_or(typed, |agent| agent.name)
}

/// Parses one of `words`, and lists them in the help and in completions.
fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = anyhow::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.parse::<T>())
}
