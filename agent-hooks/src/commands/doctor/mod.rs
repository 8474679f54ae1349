mod agents;
mod store;
pub mod team;

use anyhow::{Result, ensure};
use console::style;
use crosslore_installer::{Machine, Rules, Target};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::config::Config;
use crate::encoder::{self, Cause};
use crate::home::Home;
use crate::hook;
use crate::model::Report;
use crate::state::State;
use crate::terminal::{Reported, describe, local_time, plural, say, say_json};

const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_RECENT_FAILURES: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// First salvage the store if it is damaged, and keep the damaged files
    #[arg(long)]
    repair: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
pub struct Check {
    pub subject: &'static str,
    pub level: Level,
    pub what: String,
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    Note,
    Problem,
}

impl Check {
    fn ok(subject: &'static str, what: String) -> Self {
        Self { subject, level: Level::Ok, what, fix: None }
    }

    fn note(subject: &'static str, what: String) -> Self {
        Self { subject, level: Level::Note, what, fix: None }
    }

    fn problem(subject: &'static str, what: String, fix: impl Into<String>) -> Self {
        Self { subject, level: Level::Problem, what, fix: Some(fix.into()) }
    }
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let (machine, target) = (Machine::current()?, Target::current(home.folder())?);
    let mut checks = if arguments.repair { store::repair(home)? } else { Vec::new() };
    checks.push(store::check(home));
    checks.extend(check_settings(Config::load(home)));
    if hook::is_turned_off() {
        checks.push(Check::note(
            "hooks",
            "CROSSLORE=off silences the hooks of agents started from this shell".into(),
        ));
    }
    checks.extend(agents::check(&machine, &target));
    checks.extend(check_rules(home, &machine));
    checks.extend(check_capture(home));
    checks.extend(team::check(home));
    checks.push(check_encoder(home));
    checks.extend(check_model(home));

    if arguments.json {
        say_json(&checks)?;
    } else {
        checks.iter().try_for_each(print)?;
    }
    ensure!(checks.iter().all(|check| check.level != Level::Problem), Reported);
    Ok(())
}

fn print(check: &Check) -> Result<()> {
    let level = match check.level {
        Level::Ok => style("ok").green(),
        Level::Note => style("note").yellow(),
        Level::Problem => style("problem").red(),
    };
    say!("{level:<7}  {}: {}", check.subject, check.what);
    if let Some(fix) = &check.fix {
        say!("         fix: {fix}");
    }
    Ok(())
}

pub fn check_settings(config: Config) -> Vec<Check> {
    let fix = "correct that line; until then the default applies";
    config.faults.into_iter().map(|fault| Check::problem("settings", fault, fix)).collect()
}

pub fn check_model(home: &Home) -> Vec<Check> {
    let check = |model: Report| match &model.problem {
        Some(problem) => {
            Check::problem("model", format!("{}; {}", model.summary(), problem.what), &problem.fix)
        }
        None => Check::ok("model", model.summary()),
    };
    Report::of(home).map(check).into_iter().collect()
}

/// Having no encoder is a choice; having one that does not work is a problem.
fn check_encoder(home: &Home) -> Check {
    match encoder::verified(home, &Config::load(home)) {
        Ok(name) => Check::ok("search", format!("by words and by meaning, with {name}")),
        Err(absent) if matches!(absent.cause, Cause::Off | Cause::NotDownloaded) => {
            Check::note("search", format!("by words only: {absent}"))
        }
        Err(absent) => {
            Check::problem("search", format!("by words only: {}", absent.what), absent.fix)
        }
    }
}

fn check_rules(home: &Home, machine: &Machine) -> Vec<Check> {
    let file = Rules::file(home.folder());
    let sources = [file.clone(), Rules::team_file(home.folder())];
    let Some(source) = sources.iter().find(|source| source.exists()) else { return Vec::new() };
    let (plan, deliveries) = match Rules::load(home.folder()).and_then(|rules| rules.plan(machine))
    {
        Ok(planned) => planned,
        Err(error) => return vec![Check::problem("rules", describe(&error), "correct that file")],
    };
    let stale = plan.files().into_iter().map(|(path, _)| path).filter(|path| *path != file);
    let stale: Vec<_> = stale.map(|path| path.display().to_string()).collect();
    let mut checks = vec![match &stale[..] {
        [] => Check::ok("rules", format!("as in {}", source.display())),
        _ => Check::problem(
            "rules",
            format!("missing, outdated or edited in {}", stale.join(", ")),
            "run `crosslore rules edit`, which writes them anew; first copy any edit that you want to keep",
        ),
    }];
    for (agent, delivery) in deliveries {
        let note = |why| {
            Check::note("rules", format!("{} is briefed on them, because {why}", agent.title))
        };
        checks.extend(delivery.hindrances.iter().map(note));
    }
    checks
}

pub fn check_capture(home: &Home) -> Vec<Check> {
    let health = State::of(home).health();
    let failed = health.failed_captures();
    let mut checks = vec![match (failed.last(), health.last_capture) {
        (Some(last), _) => Check::problem(
            "capture",
            format!(
                "failed {} in a row, last at {}: {}",
                plural(failed.len(), "time"),
                local_time(last.at),
                last.error
            ),
            "remove that cause; the unread turns arrive at the next session, or with `crosslore brief`",
        ),
        (None, Some(at)) => Check::ok("capture", format!("last worked at {}", local_time(at))),
        (None, None) => Check::note("capture", "no session has been captured yet".into()),
    }];
    let mut recent: Vec<_> = health
        .failures
        .iter()
        .filter(|failure| Timestamp::now().duration_since(failure.at) < RECENT)
        .collect();
    recent.retain(|failure| failed.last().is_none_or(|last| last.error != failure.error));
    recent.reverse();
    recent.dedup_by_key(|failure| &failure.error);
    checks.extend(recent.iter().take(MAX_RECENT_FAILURES).map(|failure| {
        Check::note(
            "recent failure",
            format!("{} ({}) {}", local_time(failure.at), failure.agent, failure.error),
        )
    }));
    checks
}
