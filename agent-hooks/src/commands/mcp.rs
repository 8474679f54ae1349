use anyhow::Result;
use crosslore_installer::{Machine, Target};
use crosslore_memory::{Check, Project, Source};
use crosslore_server::{Caller, Desk};

use crate::config::Config;
use crate::encoder;
use crate::home::Home;
use crate::hook::Dialect;
use crate::state::State;

#[derive(clap::Args)]
pub struct Arguments {
    /// The agent that this server was set up for, in case its client's own name is not known
    #[arg(long)]
    agent: Option<String>,
}

pub fn run(home: Home, Arguments { agent }: Arguments) -> Result<()> {
    crosslore_server::serve_stdio(move |caller| {
        let (mut store, project) = home.here()?;
        let absent = encoder::equip(&mut store, &home, &Config::load(&home)).err();
        let source = source(&home, &project, caller, agent.clone());
        Ok(Desk { store, project, source, no_encoder: absent.map(|absent| absent.what) })
    })
}

/// Works out which hook, if any, will check what `caller` saves.
fn source(
    home: &Home,
    project: &Project,
    Caller { name, session }: Caller,
    flag: Option<String>,
) -> Source {
    let Some(agent) = Dialect::of_client(&name).map(|dialect| dialect.agent) else {
        return Source::agent(flag.unwrap_or(name), session, Check::IfHooksRun);
    };
    let mut live = State::of(home).pending();
    live.retain(|live| live.transcript.agent == agent && live.place.root == project.place.root);
    let has_hooks = !live.is_empty() || is_wired(home, agent);
    live.retain(|live| live.is_busy);
    let session = session
        .or_else(|| Some(live.first().filter(|_| live.len() == 1)?.transcript.session.clone()));
    let check = match () {
        () if !has_hooks => Check::IfHooksRun,
        () if live.is_empty() => Check::ByNextStop,
        () => Check::ByItsSession,
    };
    Source::agent(agent.into(), session, check)
}

fn is_wired(home: &Home, agent: &str) -> bool {
    let inspect = || -> Result<_> {
        Ok(crosslore_installer::agent(agent)?
            .inspect(&Machine::current()?, &Target::current(home.folder())?))
    };
    inspect().is_ok_and(|wiring| wiring.installed && wiring.problems.is_empty())
}
