//! The Health page of this machine: those of `doctor`'s checks that start no program and call no
//! server.

use std::panic::resume_unwind;
use std::thread;

use anyhow::Result;
use crosslore_installer::{Agent, Machine, Target, Wiring, agents};
use crosslore_memory::Integrity;
use crosslore_server::dashboard::{Check, Checks, Level, Site};

use super::site::Own;
use crate::commands::doctor;
use crate::config::Config;
use crate::encoder;
use crate::home::Home;
use crate::hook::Dialect;
use crate::team::{Membership, Report};
use crate::terminal::{describe, plural};

pub fn sections(home: &Home, own: Result<Own>) -> Vec<Checks> {
    let section = |title, checks: Result<Vec<Check>>| Checks {
        title,
        checks: checks.unwrap_or_else(|error| {
            let fix = Some("run `crosslore doctor`".into());
            vec![Check { fix, ..Check::new(title, Level::Problem, describe(&error)) }]
        }),
    };
    match own {
        // The chain and the team's backlog each take a pass over the log, so they go side by side.
        Ok(own) => thread::scope(|scope| {
            let chain = scope.spawn(|| home.store()?.verify_log());
            let (wiring, team) = (wiring(home, &own), team(home, &own));
            let integrity = chain.join().unwrap_or_else(|panic| resume_unwind(panic));
            let memory = integrity.map(|integrity| memory(home, &own, &integrity));
            vec![section("Memory", memory), section("Agents", wiring), section("Team", team)]
        }),
        Err(error) => vec![section("Memory", Err(error))],
    }
}

fn memory(home: &Home, own: &Own, integrity: &Integrity) -> Vec<Check> {
    let config = Config::load(home);
    let chain = Check::of_chain(&plural(integrity.events, "event"), &integrity.faults);
    let search = Check::of_search(encoder::working(home, &config).err().map(|it| it.to_string()));
    let paused = own.project().is_paused().then(|| {
        Check::new("Project", Level::Note, "it is paused; `crosslore resume` turns memory on again")
    });
    let others =
        [doctor::check_capture(home), doctor::check_settings(config), doctor::check_model(home)];
    let others = others.into_iter().flatten().map(shown);
    [chain, search].into_iter().chain(paused).chain(others).collect()
}

fn wiring(home: &Home, own: &Own) -> Result<Vec<Check>> {
    let (machine, target) = (Machine::current()?, Target::current(home.folder())?);
    let (captures, mut checks) = (own.store().last_captures()?, Vec::new());
    for agent in agents() {
        let (wiring, at) = (agent.inspect(&machine, &target), captures.get(agent.name).copied());
        if wiring.installed || at.is_some() || agent.is_present(&machine) {
            let last =
                (Dialect::of(agent.name).is_ok() || at.is_some()).then_some(("Last capture", at));
            checks.push(Check { last, ..of_agent(agent, wiring) });
        }
    }
    let none = "none was found; `crosslore install AGENT` wires one in all the same";
    checks.extend(checks.is_empty().then(|| Check::new("Agents", Level::Note, none)));
    Ok(checks)
}

fn of_agent(agent: &Agent, wiring: Wiring) -> Check {
    let (level, what, fix) = match wiring.problems.into_iter().next() {
        Some(problem) => (Level::Problem, problem.what, Some(problem.fix)),
        None if !wiring.installed => (
            Level::Note,
            "not wired in".into(),
            Some(format!("run `crosslore install {}`", agent.name)),
        ),
        None if wiring.remote.is_some() => {
            (Level::Ok, "its tools go to a team server".into(), None)
        }
        None if wiring.hooks.is_empty() => (Level::Ok, "wired in, as an MCP server".into(), None),
        None => (Level::Ok, "wired in, with hooks and an MCP server".into(), None),
    };
    Check { fix, ..Check::new(agent.title, level, what) }
}

fn team(home: &Home, own: &Own) -> Result<Vec<Check>> {
    let (store, project) = (own.store(), own.project());
    let joined = Membership::of(home, store, project)?.zip(Report::of(home, store, project)?);
    let Some((membership, report)) = joined else {
        let what = "this project has joined no team; `crosslore join URL` shares its facts";
        return Ok(vec![Check::new("Sync", Level::Note, what)]);
    };
    let Report { project: name, server, user, role, .. } = &report;
    let what = format!(
        "the project {name} on {server}, as {user} ({role}). That address has the team's dashboard"
    );
    let sync = doctor::team::check_sync(&membership, project, &report, true).into_iter().map(shown);
    Ok([Check::new("Server", Level::Ok, what)].into_iter().chain(sync).collect())
}

fn shown(doctor::Check { subject, level, what, fix }: doctor::Check) -> Check {
    let level = match level {
        doctor::Level::Ok => Level::Ok,
        doctor::Level::Note => Level::Note,
        doctor::Level::Problem => Level::Problem,
    };
    let (first, rest) = subject.split_at(1);
    Check { fix, ..Check::new(first.to_uppercase() + rest, level, what) }
}
