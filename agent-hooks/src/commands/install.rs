use anyhow::{Result, ensure};
use crosslore_installer::{Agent, Machine, Plan, Target, agents};

use super::import;
use crate::home::Home;
use crate::remote;
use crate::terminal::{Reported, ask, describe, hint, is_attended, say};

#[derive(clap::Args)]
pub struct Arguments {
    /// claude, codex, opencode, gemini, copilot, cursor, windsurf, vscode, kiro, claude-desktop,
    /// kimi or grok
    #[arg(value_name = "AGENT")]
    agents: Vec<String>,
    /// Every agent that is found on this machine
    #[arg(long)]
    all: bool,
    /// Show the edits, and make none
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct Installation {
    #[command(flatten)]
    arguments: Arguments,
    /// Take the memory tools from a team's server: the one at URL, or the one that this project
    /// has joined
    #[arg(long, value_name = "URL")]
    remote: Option<Option<String>>,
    /// Let the key travel by plain HTTP beyond this machine
    #[arg(long, requires = "remote")]
    allow_http: bool,
}

pub fn install(home: &Home, installation: Installation) -> Result<()> {
    let Installation { mut arguments, mut remote, allow_http } = installation;
    // In `--remote cursor`, the word is an agent.
    let is_agent = |word: &mut String| !word.contains(['.', ':', '/']) && word != "localhost";
    arguments.agents.extend(remote.as_mut().and_then(|url| url.take_if(is_agent)));
    let machine = Machine::current()?;
    let names = agents().iter().map(|agent| agent.name).collect::<Vec<_>>().join(", ");
    ensure!(
        arguments.all || !arguments.agents.is_empty(),
        "name the agents to wire in ({names}), or give --all"
    );
    let suits = |agent: &Agent| remote.is_none() || agent.takes_remote();
    let chosen = arguments.choose(|it| arguments.all && it.is_present(&machine) && suits(it))?;
    ensure!(
        !chosen.is_empty(),
        "no agent was found; name the ones to wire in all the same ({names})"
    );
    let team = remote.map(|url| remote::choose(home, url.as_deref(), allow_http)).transpose()?;
    if !arguments.dry_run {
        home.store()?;
    }
    let target = Target::current(home.folder())?;
    let plan = |agent: &Agent| match &team {
        Some((remote, _)) => agent.plan_remote(&machine, &target, remote),
        None => agent.plan_install(&machine, &target),
    };
    let outcome = carry_out(&chosen, plan, arguments.dry_run, "installed", "already installed")?;
    if let Some((remote, member)) = team.as_ref().filter(|_| outcome.failed < chosen.len()) {
        say!("The memory tools go to {}, in every folder.", remote::describe(remote, member));
    }
    if !arguments.dry_run && outcome.failed < chosen.len() {
        home.mark_installed()?;
        let others =
            agents().iter().filter(|other| chosen.iter().all(|agent| agent.name != other.name));
        for problem in others
            .map(|other| other.inspect(&machine, &target))
            .filter(|wiring| wiring.installed)
            .flat_map(|wiring| wiring.problems)
        {
            hint!("Also: {}. To fix it, {}.", problem.what, problem.fix);
        }
        if team.is_none() {
            offer_more(home, &outcome.changed, &machine)?;
        }
    }
    ensure!(outcome.failed == 0, Reported);
    Ok(())
}

pub fn uninstall(home: &Home, arguments: Arguments) -> Result<()> {
    let (machine, target) = (Machine::current()?, Target::current(home.folder())?);
    let plan = |agent: &Agent| agent.plan_uninstall(&machine, &target);
    let is_for_all = arguments.all || arguments.agents.is_empty();
    let chosen =
        arguments.choose(|agent| is_for_all && !plan(agent).is_ok_and(|plan| plan.is_empty()))?;
    if chosen.is_empty() {
        say!("crosslore is not installed in any agent");
    }
    let outcome = carry_out(&chosen, plan, arguments.dry_run, "uninstalled", "not installed")?;
    ensure!(outcome.failed == 0, Reported);
    if !arguments.dry_run
        && !agents().iter().any(|agent| agent.inspect(&machine, &target).installed)
    {
        Home::mark_uninstalled();
        if !outcome.changed.is_empty() {
            hint!(
                "Your memory is still in {}. Delete that folder to erase it.",
                home.folder().display()
            );
        }
    }
    Ok(())
}

impl Arguments {
    /// The agents that are named, and those that `also` picks.
    fn choose(&self, also: impl Fn(&Agent) -> bool) -> Result<Vec<&'static Agent>> {
        let named: Vec<_> = self
            .agents
            .iter()
            .map(|name| crosslore_installer::agent(name))
            .collect::<Result<_>>()?;
        Ok(agents()
            .iter()
            .filter(|agent| named.iter().any(|named| named.name == agent.name) || also(agent))
            .collect())
    }
}

#[derive(Default)]
struct Outcome {
    changed: Vec<&'static Agent>,
    failed: usize,
}

/// An agent whose files cannot be edited does not hold up the others.
fn carry_out(
    agents: &[&'static Agent],
    plan: impl Fn(&Agent) -> Result<Plan>,
    is_dry_run: bool,
    done: &str,
    needless: &str,
) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for agent in agents {
        let applied = plan(agent)
            .and_then(|plan| if is_dry_run { Ok(plan) } else { plan.apply().map(|()| plan) });
        let plan = match applied {
            Ok(plan) => plan,
            Err(error) => {
                hint!("crosslore: {} was left alone: {}", agent.title, describe(&error));
                outcome.failed += 1;
                continue;
            }
        };
        if plan.is_empty() {
            say!("{}: {needless}", agent.title);
        } else if is_dry_run {
            say!("{}: would be {done}\n{}", agent.title, plan.diff().trim_end());
        } else {
            say!("{}: {done}", agent.title);
            outcome.changed.push(agent);
            for (path, change) in plan.files() {
                say!("  {change} {}", path.display());
            }
        }
        for note in plan.notes() {
            say!("  {note}");
        }
    }
    Ok(outcome)
}

/// What makes a memory on this machine better.
fn offer_more(home: &Home, agents: &[&'static Agent], machine: &Machine) -> Result<()> {
    offer_import(home, agents, machine)?;
    crate::model::offer(home, agents.iter().map(|agent| agent.name))?;
    if agents.is_empty() { Ok(()) } else { super::model::offer(home) }
}

fn offer_import(home: &Home, agents: &[&Agent], machine: &Machine) -> Result<()> {
    let history = import::history_of(agents, machine);
    if is_attended() && history.is_empty() || agents.is_empty() {
        return Ok(());
    }
    if is_attended() && ask("Read your past sessions now, so that the memory starts full?", true)? {
        return import::import_paths(home, history);
    }
    hint!("To start with what your past sessions hold, run `crosslore import`.");
    Ok(())
}
