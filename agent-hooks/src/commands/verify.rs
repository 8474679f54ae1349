use anyhow::{Context, Result, ensure};
use crosslore_memory::team::admin::Findings;
use serde::Serialize;
use serde_json::json;

use crate::admin::{Admin, Target, joined_here, witness};
use crate::home::Home;
use crate::terminal::{describe, plural, printable, say, say_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// Check this machine's own log, and no server
    #[arg(long, conflicts_with_all = ["server", "db"])]
    local: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize)]
struct Server {
    name: String,
    #[serde(flatten)]
    findings: Findings,
}

pub fn run(home: &Home, Arguments { local, json, target }: Arguments) -> Result<()> {
    let integrity = home.store()?.verify()?;
    let mut servers = Vec::new();
    let reached = if local { Ok(()) } else { check_servers(home, &target, &mut servers) };
    if json {
        let mut faults = integrity.faults.clone();
        faults.extend(servers.iter().flat_map(Server::faults));
        faults.extend(reached.as_ref().err().map(describe));
        say_json(&json!({"events": integrity.events, "faults": faults, "servers": servers}))?;
    } else {
        match &integrity.faults[..] {
            [] => say!("The log is intact: {}.", plural(integrity.events, "event")),
            faults => say!("{}", faults.join("\n")),
        }
        servers.iter().try_for_each(Server::print)?;
    }
    ensure!(
        integrity.faults.is_empty(),
        "the log is not as it was written; `crosslore doctor` says how to recover"
    );
    ensure!(
        servers.iter().all(|server| server.findings.faults.is_empty()),
        "the server's data is not as it was written; its host should keep a copy of the database, \
         and find out who changed it"
    );
    reached
}

/// The one that is named; or else the one that is hosted here, and this project's.
fn check_servers(home: &Home, target: &Target, servers: &mut Vec<Server>) -> Result<()> {
    if let Some(client) = target.remote()? {
        servers.push(Server { name: "The server".into(), findings: client.verify()? });
        return Ok(());
    }
    if let Some(hosted) = target.hosted(home)? {
        servers.push(Server { name: "The server's database".into(), findings: hosted.verify()? });
    }
    if let Some(membership) = joined_here(home)?.filter(|_| *target == Target::default()) {
        let findings = witness::verify_joined(home, &membership)
            .context("the team's server was not checked (--local leaves it out)")?;
        servers.push(Server { name: membership.server.to_string(), findings });
    }
    Ok(())
}

impl Server {
    fn faults(&self) -> impl Iterator<Item = String> {
        self.findings.faults.iter().map(|fault| printable(&format!("{}: {fault}", self.name)))
    }

    fn print(&self) -> Result<()> {
        let Findings { events, audit_rows, faults } = &self.findings;
        if faults.is_empty() {
            let (events, rows) = (plural(*events, "event"), plural(*audit_rows, "audit row"));
            say!("{} is intact: {events} and {rows}.", self.name);
        }
        for fault in self.faults() {
            say!("{fault}");
        }
        Ok(())
    }
}
