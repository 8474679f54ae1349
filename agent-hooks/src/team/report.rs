//! Where a project stands with its server.

use anyhow::Result;
use crosslore_memory::team::Refusal;
use crosslore_memory::team::wire::{Member, Role};
use crosslore_memory::{Fact, Project, Scope, Store};
use jiff::Timestamp;
use serde::Serialize;

use super::line::Line;
use super::{Attempt, Membership, Server};
use crate::home::Home;
use crate::terminal::{local_time, plural};

/// More of them are left to `--json`.
const MAX_REFUSALS_TOLD: usize = 10;

/// It asks the server nothing.
#[derive(Serialize)]
pub struct Report {
    pub server: Server,
    pub project: String,
    pub user: String,
    pub role: Role,
    /// Personal and global facts sync too.
    pub personal: bool,
    pub last_sync: Option<Timestamp>,
    pub last_error: Option<String>,
    /// Events that are yet to be sent.
    pub waiting: usize,
    /// Facts that wait for `review`.
    pub withheld: usize,
    /// Teammates' facts that the server has lost.
    pub lost: usize,
    pub refused: Vec<Refusal>,
    /// When the server's past was found changed, until that is acknowledged.
    pub rewritten_at: Option<Timestamp>,
}

impl Report {
    /// None if the project has joined nothing.
    pub fn of(home: &Home, store: &Store, project: &Project) -> Result<Option<Self>> {
        let Some(membership) = Membership::of(home, store, project)? else { return Ok(None) };
        let Attempt { succeeded_at, error, .. } = Attempt::last(home, &membership);
        let Member { project: name, user, role, .. } = membership.member.clone();
        let mut report = Self {
            server: membership.server.clone(),
            project: name,
            user,
            role,
            personal: membership.code.is_some(),
            last_sync: succeeded_at,
            last_error: error,
            waiting: 0,
            withheld: 0,
            lost: 0,
            refused: Vec::new(),
            rewritten_at: None,
        };
        for channel in membership.channels(home, store, project)? {
            let backlog = channel.backlog()?;
            report.waiting += backlog.events;
            report.withheld += if channel.may_send() { backlog.withheld.len() } else { 0 };
            report.lost += backlog.lost;
            report.refused.extend(channel.refusals()?);
            report.rewritten_at = report.rewritten_at.max(channel.rewritten_at()?);
        }
        Ok(Some(report))
    }

    /// What the person should know, a line each. The last error is not among them.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.waiting > 0 {
            let changes = plural(self.waiting, "change");
            remarks.push(match self.role {
                Role::Reader => {
                    format!("Kept on this machine, as your key may only read: {changes}.")
                }
                _ => format!("Waiting for the next sync: {changes}."),
            });
        }
        if self.withheld > 0 {
            let facts = plural(self.withheld, "fact");
            remarks
                .push(format!("Held back until you accept them in `crosslore review`: {facts}."));
        }
        remarks.extend(self.refused.iter().take(MAX_REFUSALS_TOLD).map(tell));
        if self.refused.len() > MAX_REFUSALS_TOLD {
            let all = self.refused.len();
            remarks.push(format!("`crosslore sync --json` lists all {all} refusals."));
        }
        remarks.extend(self.rewritten_at.map(|at| format!("Warning: {}.", rewritten(at))));
        if self.lost > 0 {
            remarks.push(format!(
                "The server has lost {} by teammates, to come back when they or an admin sync.",
                plural(self.lost, "fact")
            ));
        }
        remarks
    }
}

/// The facts that leave once their author accepts them.
pub fn withheld(home: &Home, store: &Store, project: &Project) -> Result<Vec<Fact>> {
    let Some(membership) = Membership::of(home, store, project)? else { return Ok(Vec::new()) };
    let channel = membership.channel(home, store, project, Scope::Project)?;
    let withholds = channel.terms.is_reviewed && channel.may_send();
    Ok(if withholds { channel.backlog()?.withheld } else { Vec::new() })
}

/// Empty if the server's past is the one that this machine saw, and has been ever since the last
/// change was acknowledged. It reads the whole of the server's chain.
pub fn past_faults(home: &Home, store: &Store, project: &Project) -> Result<Vec<String>> {
    let Some(membership) = Membership::of(home, store, project)? else { return Ok(Vec::new()) };
    let (client, mut faults) = (membership.client(), Vec::new());
    for channel in membership.channels(home, store, project)? {
        faults.extend(channel.rewritten_at()?.map(rewritten));
        if !Line::new(channel, &client, &membership)?.has_same_past()? {
            faults.push(format!(
                "the history on {} is not the one that this machine saw: it was restored from a \
                 backup, or rewritten",
                membership.server
            ));
        }
    }
    faults.dedup();
    Ok(faults)
}

fn rewritten(at: Timestamp) -> String {
    format!(
        "on {} the server's history was not the one that this machine had seen: it was restored \
         from a backup, or rewritten. Once its admin has told you why, run `crosslore sync \
         --acknowledge`",
        local_time(at)
    )
}

fn tell(Refusal { fact, by_server, is_erasure, reason }: &Refusal) -> String {
    let fact = fact.escape_debug();
    match (by_server, is_erasure) {
        (true, true) => format!("{fact} is erased here, and for the team only retired: {reason}."),
        (true, false) => format!("The server refused a change to {fact}: {reason}."),
        (false, _) => format!("A change to {fact} from the server was left out: {reason}."),
    }
}
