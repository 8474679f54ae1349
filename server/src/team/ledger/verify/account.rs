//! What a project's audit log says that the other tables should hold.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use crosslore_memory::team::admin::Entry;
use crosslore_memory::team::wire::Numbered;

use crate::team::ledger::sql::{Sql, values};
use crate::team::ledger::{keys, projects, rules};

const HASH_DIGITS: usize = 64;

#[derive(Default)]
pub struct Account {
    /// By an event's id and author, the rows that record it: one for each space that has it.
    events: HashMap<(String, String), Vec<i64>>,
    /// The rest is subjects; these with their rows.
    created_keys: BTreeMap<String, i64>,
    revoked_keys: HashSet<String>,
    project: Option<String>,
    origin: Option<String>,
    rules: Option<String>,
}

impl Account {
    pub fn enter(&mut self, Entry { seq, actor, action, subject, .. }: Entry) {
        match action.as_str() {
            keys::CREATE => drop(self.created_keys.insert(subject, seq)),
            keys::REVOKE => drop(self.revoked_keys.insert(subject)),
            projects::CREATE | projects::MOVE => self.project = Some(subject),
            keys::ORIGIN => self.origin = Some(subject),
            rules::SET => self.rules = Some(subject),
            _ => {
                if let Some(event) = event_in(&subject) {
                    let (id, author) = event.split_once(" for ").unwrap_or((event, &actor));
                    self.events.entry((id.into(), author.into())).or_default().push(seq);
                }
            }
        }
    }

    /// Whether a row records it. That row is then used up.
    pub fn match_event(&mut self, event: &Numbered) -> bool {
        self.events.get_mut(&(event.id.clone(), event.author.clone())).and_then(Vec::pop).is_some()
    }

    pub fn unmatched_rows(&self) -> impl Iterator<Item = i64> {
        self.events.values().flatten().copied()
    }

    /// The faults in the project's keys, its workspace and its rules.
    pub fn check_tables(mut self, sql: &mut dyn Sql, project: &str) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        let query = "SELECT id, hash, person, role, CAST(revoked_at AS BIGINT) FROM keys
                     WHERE project = $1 ORDER BY id";
        for mut row in sql.query(query, &values![project])? {
            let (id, hash) = (row.text()?, row.text()?);
            let subject = keys::subject(&id, &row.text()?, &row.text()?);
            let is_its_hash = hash.len() == HASH_DIGITS && hash.starts_with(&id);
            if self.created_keys.remove(&subject).is_none() || !is_its_hash {
                faults.push(format!("key {id}: no audit row made it as it is now"));
            } else if row.optional_integer()?.is_some() != self.revoked_keys.contains(&subject) {
                faults.push(format!("key {id}: the audit log disagrees on whether it is revoked"));
            }
        }
        let lost = self.created_keys.values();
        faults.extend(lost.map(|seq| format!("audit row {seq}: the key that it records is gone")));

        let query = "SELECT projects.name, workspace, rules FROM projects
                     JOIN workspaces ON workspaces.name = workspace WHERE id = $1";
        let (place, rules) = sql
            .row(query, &values![project], |row| {
                Ok((projects::subject(&row.text()?, &row.text()?), rules::subject(&row.text()?)))
            })?
            .unzip();
        if place != self.project {
            faults.push("its name or workspace: the audit log records another".into());
        } else if rules != self.rules.or(Some(rules::subject(""))) {
            faults.push("its workspace's rules: the audit log records others".into());
        }
        let query = "SELECT origin FROM projects WHERE id = $1";
        if sql.row(query, &values![project], |row| row.optional_text())?.flatten() != self.origin {
            faults.push("its remote: the audit log records another".into());
        }
        Ok(faults)
    }
}

/// What follows `fact ID event ` or `personal event `.
fn event_in(subject: &str) -> Option<&str> {
    let after_fact = || Some(subject.strip_prefix("fact ")?.split_once(' ')?.1);
    subject.strip_prefix("personal ").or_else(after_fact)?.strip_prefix("event ")
}
