use anyhow::{Context, Result, ensure};
use crosslore_memory::team::wire::Role;
use crosslore_memory::{Project, Scope, Store};
use serde::Serialize;

use crate::admin::witness;
use crate::home::Home;
use crate::team::{self, Membership, Report, Tally};
use crate::terminal::{hint, plural, say, say_json};
use crate::worker;

const NOT_JOINED: &str = "this project has joined no server; run `crosslore join URL`";

#[derive(clap::Args)]
pub struct Arguments {
    /// Stop warning that the server's history has changed
    #[arg(long)]
    acknowledge: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Synced {
    #[serde(flatten)]
    tally: Tally,
    #[serde(flatten)]
    report: Report,
}

pub fn run(home: &Home, Arguments { acknowledge, json }: Arguments) -> Result<()> {
    let (store, project) = super::caught_up(home)?;
    let memberships = Membership::all_of(home, &store, &project)?;
    ensure!(!memberships.is_empty(), NOT_JOINED);
    for membership in &memberships {
        let tally = team::sync(home, &store, &project, membership)
            .context("could not sync, and your changes wait on this machine")?;
        if acknowledge {
            let channels = membership.channels(home, &store, &project)?;
            channels.iter().try_for_each(|channel| channel.acknowledge_rewrite())?;
            witness::forget(home, membership);
        }
        tell(home, &store, &project, tally, json)?;
    }
    Ok(())
}

pub fn tell(home: &Home, store: &Store, project: &Project, tally: Tally, json: bool) -> Result<()> {
    let report = Report::of(home, store, project)?.context(NOT_JOINED)?;
    let remarks = report.remarks();
    if json {
        say_json(&Synced { tally, report })?;
    } else {
        let changes = |count| plural(count, "change");
        match (tally.sent, tally.received) {
            (0, 0) => say!("Up to date with {}.", report.server),
            (sent, 0) => say!("Sent {}.", changes(sent)),
            (0, received) => say!("Received {}.", changes(received)),
            (sent, received) => say!("Sent {}, and received {received}.", changes(sent)),
        }
        if tally.erased > 0 {
            say!("Erased here as well: {}.", plural(tally.erased, "forgotten fact"));
        }
    }
    remarks.iter().for_each(|remark| hint!("{remark}"));
    Ok(())
}

/// For after a command that may have changed facts. What fails here, the next sync reports.
pub fn pass_on(home: &Home) {
    if is_kept_for_reader(home).unwrap_or(false) {
        hint!("Your key may only read, so your changes to the team's facts stay on this machine.");
    }
    worker::wake_for_sync(home);
}

fn is_kept_for_reader(home: &Home) -> Result<bool> {
    let is_reader = |membership: &Membership| membership.member.role == Role::Reader;
    if !Membership::all(home)?.iter().any(is_reader) {
        return Ok(false);
    }
    let (store, project) = home.here()?;
    Membership::of(home, &store, &project)?
        .filter(is_reader)
        .map_or(Ok(false), |membership| store.awaits_sync(&membership.id, Scope::Project))
}
