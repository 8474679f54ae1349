//! Checks a server from outside. What the key may read is checked here, and not taken on trust.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use crosslore_memory::team::Walk;
use crosslore_memory::team::admin::{Findings, MAX_ENTRIES};
use crosslore_memory::team::wire::{Head, Page, Role};

use super::Admin;
use crate::home::{Home, replace_file};
use crate::team::{Client, Membership, past_faults};

/// Also holds the server to what this machine has seen of it.
pub fn verify_joined(home: &Home, membership: &Membership) -> Result<Findings> {
    let mut findings = verify(&membership.client(), Some(&mark(home, membership)))?;
    let (store, project) = home.here()?;
    findings.faults.extend(past_faults(home, &store, &project)?);
    Ok(findings)
}

/// The next check takes the audit log as it finds it.
pub fn forget(home: &Home, membership: &Membership) {
    let _ = fs::remove_file(mark(home, membership));
}

/// The file that keeps the audit log's end from one check to the next.
fn mark(home: &Home, membership: &Membership) -> PathBuf {
    home.folder().join("state").join(format!("audit-{}.json", membership.id))
}

pub(super) fn verify(client: &Client, mark: Option<&Path>) -> Result<Findings> {
    let mut findings: Findings = client.get("/v1/verify")?;
    let mut faults = walk_events(client)?;
    if client.member()?.role >= Role::Admin {
        faults.extend(walk_audit(client, mark)?);
    }
    faults.retain(|fault| !findings.faults.contains(fault));
    findings.faults.extend(faults);
    Ok(findings)
}

fn walk_events(client: &Client) -> Result<Vec<String>> {
    let fetch = |after: i64| client.get::<Page>(&format!("/v1/events?after={after}"));
    let mut page = fetch(0)?;
    let (end, mut goal, mut after) = (page.head.clone(), 0, 0);
    let mut walk = Walk::new("event", &end);
    loop {
        // The erasure of a body that is missing here may have come after the end.
        if after <= end.seq {
            goal = page.head.seq;
        }
        page.events.iter().for_each(|event| drop(walk.event(event, false)));
        match page.events.last() {
            Some(last) if after < last.seq && last.seq < goal => after = last.seq,
            _ => return Ok(walk.finish()),
        }
        page = fetch(after)?;
    }
}

fn walk_audit(client: &Client, mark: Option<&Path>) -> Result<Vec<String>> {
    let seen = mark.and_then(|file| fs::read(file).ok());
    let seen: Head = seen.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
    let mut page = client.audit(None, 0, MAX_ENTRIES)?;
    let (end, mut after, mut is_held) = (page.head.clone(), 0, seen.seq == 0);
    let mut walk = Walk::new("audit row", &end);
    loop {
        for entry in &page.entries {
            walk.entry(entry);
            is_held |= (entry.seq, &entry.chain) == (seen.seq, &seen.chain);
        }
        match page.entries.last() {
            Some(last) if after < last.seq && last.seq < end.seq => after = last.seq,
            _ => break,
        }
        page = client.audit(None, after, MAX_ENTRIES)?;
    }
    if !is_held {
        walk.fault(
            seen.seq,
            "it is not the one that this machine saw, so the server rewrote its past. Once its \
             host has told you why, run `crosslore sync --acknowledge`",
        );
    }
    let faults = walk.finish();
    if let Some(file) = mark.filter(|_| faults.is_empty()) {
        replace_file(file, &serde_json::to_string(&end)?)?;
    }
    Ok(faults)
}
