use anyhow::Result;
use crosslore_installer::{Machine, Target};
use crosslore_memory::{Check, Project, Source};
use crosslore_server::Caller;

use crate::home::Home;
use crate::hook::Dialect;
use crate::state::State;

pub fn run(home: Home) -> Result<()> {
    crosslore_server::serve_stdio(move |caller| {
        let (store, project) = home.here()?;
        let source = source(&home, &project, caller);
        Ok((store, project, source))
    })
}

/// Works out which hook, if any, will check what `caller` saves.
fn source(home: &Home, project: &Project, Caller { name, session }: Caller) -> Source {
    let Some(agent) = Dialect::of_client(&name).map(|dialect| dialect.agent) else {
        return Source::agent(name, session, Check::Never);
    };
    let mut live = State::of(home).pending();
    live.retain(|live| live.transcript.agent == agent && live.place.root == project.place.root);
    if live.iter().any(|live| live.is_busy) {
        live.retain(|live| live.is_busy);
    }
    let (session, check) = match &live[..] {
        [] if is_wired(home, agent) => (session, Check::ByNextStop),
        [] => (session, Check::IfHooksRun),
        [only] => (session.or(Some(only.transcript.session.clone())), Check::ByItsSession),
        // With none at work, their prompt hooks have not told them apart.
        [first, ..] if !first.is_busy && session.is_none() => (None, Check::ByNextStop),
        _ => (session, Check::ByItsSession),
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
