//! Checks that the ledger is as it was written.
//!
//! Each chain is walked to its recorded end. Then the tables are held against the audit log, so
//! that to cut one chain short, or to write it anew, still shows in the other.

mod account;

use anyhow::Result;
use crosslore_memory::team::Walk;
use crosslore_memory::team::admin::{Findings, MAX_ENTRIES};
use crosslore_memory::team::wire::MAX_EVENTS;

use super::sql::{Sql, values};
use super::{Authority, Ledger, Space, Trail, audit, chains, events};
use account::Account;

/// For one project. The first ones say enough.
const MAX_FAULTS: usize = 200;
const PAST_THE_END: &str = "it lies past the chain's recorded end";

impl Ledger {
    /// Every project, and the log of what belongs to none.
    pub fn verify(&self) -> Result<Findings> {
        let mut all = Findings::default();
        let (walk, _) = self.snapshot(|sql| walk_trail(sql, &Trail::of_server(), &mut all))?;
        all.faults.extend(capped(walk.finish()).iter().map(|it| format!("the server's own {it}")));
        let query = "SELECT id FROM projects UNION SELECT project FROM keys
                     UNION SELECT substr(name, 7) FROM chains WHERE name LIKE 'audit/%' ORDER BY 1";
        let ids = self.read(|sql| sql.rows(query, &[], |row| row.text()))?;
        let projects = self.projects(&Authority::HOST)?;
        for id in ids {
            let Findings { events, audit_rows, faults } = self.verify_project(&id)?;
            let name = projects.iter().find(|it| it.id == id).map_or(&id, |it| &it.name);
            all.events += events;
            all.audit_rows += audit_rows;
            all.faults.extend(faults.iter().map(|fault| format!("project {name}, {fault}")));
        }
        let query =
            "SELECT DISTINCT space FROM events WHERE space NOT IN (SELECT name FROM chains)";
        let strays = self.read(|sql| sql.rows(query, &[], |row| row.text()))?;
        all.faults
            .extend(capped(strays).iter().map(|it| format!("events of {it:?}: no chain has them")));
        Ok(all)
    }

    /// Its faults name rows, and nothing that a reader may not know.
    pub(crate) fn verify_project(&self, id: &str) -> Result<Findings> {
        self.snapshot(|sql| {
            let mut findings = Findings::default();
            let (mut trail, mut account) = walk_trail(sql, &Trail::of_project(id), &mut findings)?;
            let shared = Space::shared(id);
            let query = "SELECT name FROM chains WHERE substr(name, 1, length($1)) = $1 ORDER BY 1";
            let personal = sql.rows(query, &values![&format!("{}/", shared.name)], |row| {
                Ok(Space { name: row.text()?, project: id.into() })
            })?;
            for space in [shared].iter().chain(&personal) {
                walk_space(sql, space, &mut account, &mut findings)?;
            }
            for seq in account.unmatched_rows() {
                trail.fault(seq, "the event that it records is gone");
            }
            let faults = [findings.faults, trail.finish(), account.check_tables(sql, id)?].concat();
            Ok(Findings { faults: capped(faults), ..findings })
        })
    }
}

fn walk_trail(
    sql: &mut dyn Sql,
    trail: &Trail,
    findings: &mut Findings,
) -> Result<(Walk, Account)> {
    let end = chains::head(sql, &trail.0)?;
    let (mut walk, mut account) = (Walk::new("audit row", &end), Account::default());
    let mut after = i64::MIN;
    loop {
        let entries = audit::entries(sql, trail, after, MAX_ENTRIES)?;
        let Some(last) = entries.last() else { return Ok((walk, account)) };
        after = last.seq;
        findings.audit_rows += entries.len();
        for entry in entries {
            walk.entry(&entry);
            if entry.seq > end.seq {
                walk.fault(entry.seq, PAST_THE_END);
            }
            account.enter(entry);
        }
    }
}

fn walk_space(
    sql: &mut dyn Sql,
    space: &Space,
    account: &mut Account,
    findings: &mut Findings,
) -> Result<()> {
    let query =
        "SELECT seq, id, header, body, author, CAST(received_at AS BIGINT), chain, fact, effect
                 FROM events WHERE space = $1 AND seq > $2 ORDER BY seq LIMIT $3";
    let noun = match space.name.rsplit('/').next() {
        Some(tag) if !space.is_shared() => format!("personal space {tag:.8}, event"),
        _ => "event".into(),
    };
    let end = chains::head(sql, &space.name)?;
    let (mut walk, mut after) = (Walk::new(&noun, &end), i64::MIN);
    loop {
        let rows = sql.rows(query, &values![&space.name, after, MAX_EVENTS as i64], |row| {
            Ok((events::numbered(row)?, row.text()?, row.text()?))
        })?;
        let Some((last, ..)) = rows.last() else { break };
        after = last.seq;
        findings.events += rows.len();
        for (event, fact, effect) in rows {
            let told = walk.event(&event, !space.is_shared());
            if told.is_some_and(|told| told.0 != fact || told.1.as_str() != effect) {
                walk.fault(event.seq, "its fact or effect was edited");
            }
            if event.seq > end.seq {
                walk.fault(event.seq, PAST_THE_END);
            }
            if !account.match_event(&event) {
                walk.fault(event.seq, "no audit row records it, with this author");
            }
        }
    }
    findings.faults.extend(walk.finish());
    Ok(())
}

fn capped(mut faults: Vec<String>) -> Vec<String> {
    if faults.len() > MAX_FAULTS {
        let more = faults.split_off(MAX_FAULTS).len();
        faults.push(format!("rows: {more} more have faults"));
    }
    faults
}
