use std::collections::BTreeMap;

use anyhow::Result;
use crosslore_installer::{Machine, Target, agents};
use crosslore_memory::Status;
use serde::Serialize;
use serde_json::json;

use super::show::field;
use crate::config::Config;
use crate::encoder;
use crate::home::Home;
use crate::model::Report;
use crate::state::State;
use crate::team;
use crate::terminal::{local_time, plural, say_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Memory {
    name: String,
    paused: bool,
    facts: usize,
    candidates: usize,
    sessions: usize,
    turns: usize,
    /// How many of the sessions came from each other product.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    imported: BTreeMap<String, u32>,
}

#[derive(Serialize)]
struct Wired {
    name: &'static str,
    installed: bool,
    present: bool,
    problems: Vec<String>,
}

/// A store that cannot be read fails the command, but only after the rest is shown.
pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let (memory, wired, health) = (memory(home), wired(home)?, State::of(home).health());
    let failed_captures = health.failed_captures().len();
    let model = Report::of(home);
    let encoder = encoder::working(home, &Config::load(home));
    // A fault here is one for `doctor`.
    let team = home.here().and_then(|(store, project)| team::Report::of(home, &store, &project));
    let team = team.ok().flatten();
    if arguments.json {
        say_json(&json!({
            "home": home.folder(), "project": memory.as_ref().ok(), "agents": wired, "model": model, "team": team,
            "encoder": encoder.as_ref().ok(), "words_only": encoder.as_ref().err().map(ToString::to_string),
            "last_capture": health.last_capture, "last_error": health.failures.last(), "failed_captures": failed_captures,
        }))?;
        return memory.map(drop);
    }
    if let Ok(Memory { name, paused, facts, candidates, sessions, turns, imported }) = &memory {
        field("project", Some(&format!("{name}{}", if *paused { " (paused)" } else { "" })))?;
        field("facts", Some(&format!("{facts} active, {}", plural(*candidates, "candidate"))))?;
        field(
            "history",
            Some(&format!("{}, {}", plural(*sessions, "session"), plural(*turns, "turn"))),
        )?;
        let counts = imported.iter().map(|(source, count)| format!("{source} {count}"));
        field("imported", counts.reduce(|all, one| format!("{all}, {one}")).as_deref())?;
    }
    team.iter().try_for_each(print_team)?;
    field("store", Some(&home.folder().display().to_string()))?;
    let search = match encoder {
        Ok(name) => format!("by words and by meaning, with {name}"),
        Err(absent) => format!("by words only: {absent}"),
    };
    field("search", Some(&search))?;
    print_agents(&wired)?;
    field(
        "model",
        Some(&model.as_ref().map_or("no language model is on".into(), Report::summary)),
    )?;
    field(
        "model error",
        model.and_then(|model| model.problem).map(|it| it.to_string()).as_deref(),
    )?;
    field("last capture", Some(&health.last_capture.map_or("never".into(), local_time)))?;
    let last_error = health
        .failures
        .last()
        .map(|last| format!("{} ({}) {}", local_time(last.at), last.agent, last.error));
    field("last error", last_error.as_deref())?;
    let failing =
        format!("{} in a row; run `crosslore doctor`", plural(failed_captures, "capture"));
    field("failing", (failed_captures > 0).then_some(&failing))?;
    memory.map(drop)
}

fn print_team(report: &team::Report) -> Result<()> {
    let team::Report { project, server, user, role, .. } = report;
    field("team", Some(&format!("{project} on {server}, as {user} ({role})")))?;
    field("last sync", Some(&report.last_sync.map_or("never".into(), local_time)))?;
    field("sync error", report.last_error.as_deref())?;
    report.remarks().iter().try_for_each(|remark| field("", Some(remark)))
}

fn print_agents(wired: &[Wired]) -> Result<()> {
    let names = |is_listed: fn(&&Wired) -> bool| -> Vec<_> {
        wired.iter().filter(is_listed).map(|agent| agent.name).collect()
    };
    let installed = names(|agent| agent.installed).join(", ");
    field("installed in", Some(if installed.is_empty() { "no agent" } else { &installed }))?;
    let found = names(|agent| agent.present && !agent.installed);
    let offer = format!("{}; run `crosslore install --all`", found.join(", "));
    field("also found", (!found.is_empty()).then_some(&offer))?;
    for problem in wired.iter().filter_map(|agent| agent.problems.first()) {
        field("problem", Some(&format!("{problem}; see `crosslore doctor`")))?;
    }
    Ok(())
}

fn memory(home: &Home) -> Result<Memory> {
    let (store, project) = home.here()?;
    let (sessions, turns) = store.history_size(&project)?;
    let (facts, candidates) =
        (store.count(&project, Status::Active)?, store.count(&project, Status::Candidate)?);
    Ok(Memory {
        paused: project.is_paused(),
        imported: store.imports(&project)?,
        name: project.name,
        facts,
        candidates,
        sessions,
        turns,
    })
}

fn wired(home: &Home) -> Result<Vec<Wired>> {
    let (machine, target) = (Machine::current()?, Target::current(home.folder())?);
    let wired = agents().iter().map(|agent| {
        let wiring = agent.inspect(&machine, &target);
        let problems = wiring.problems.into_iter().map(|problem| problem.what).collect();
        Wired {
            name: agent.name,
            installed: wiring.installed,
            present: agent.is_present(&machine),
            problems,
        }
    });
    Ok(wired.collect())
}
