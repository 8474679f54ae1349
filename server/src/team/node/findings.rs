//! The latest check of each project's chains. To walk them takes as long as they are, so a page
//! that shows the verdict waits only for a short one.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::Result;
use crosslore_memory::team::admin::Findings;
use jiff::{SignedDuration, Timestamp};

use super::Node;
use crate::team::lock;

/// A chain of up to this many audit rows is walked for every page.
const SHORT: usize = 1000;
const FRESH: SignedDuration = SignedDuration::from_mins(5);

/// By project id, with the time of the check.
pub type Checked = Mutex<HashMap<String, (Findings, Timestamp)>>;

impl Node {
    pub(in crate::team) fn recent_findings(&self, project: &str) -> Result<(Findings, Timestamp)> {
        // Held throughout, so that checks take turns.
        let (mut checked, now) = (lock(&self.checked), Timestamp::now());
        let stands = |(findings, at): &(Findings, Timestamp)| {
            findings.audit_rows > SHORT && now.duration_since(*at).abs() < FRESH
        };
        if !checked.get(project).is_some_and(stands) {
            checked.insert(project.into(), (self.ledger.verify_project(project)?, now));
        }
        Ok(checked[project].clone())
    }
}
