//! The audit log: who did what, in a chain for each project. It holds ids, never a fact's words.

use anyhow::Result;
use crosslore_memory::team::admin::{AuditPage, Entry, MAX_ENTRIES};
use crosslore_memory::team::wire::Member;

use super::sql::{Sql, values};
use super::{Authority, Ledger, chains, now, timestamp};
use crate::problem::Problem;

/// One chain of the audit log.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Trail(pub(super) String);

impl Trail {
    pub fn of_project(id: &str) -> Self {
        Self(format!("audit/{id}"))
    }

    /// For what belongs to no project, such as a request with no key.
    pub fn of_server() -> Self {
        Self("audit".into())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Actor {
    name: String,
    key: String,
}

impl Actor {
    /// Whoever can open the database. No member's name has brackets.
    pub fn host() -> Self {
        Self { name: "(host)".into(), key: String::new() }
    }

    pub fn stranger() -> Self {
        Self { name: "(unknown)".into(), key: String::new() }
    }
}

impl From<&Member> for Actor {
    fn from(member: &Member) -> Self {
        Self { name: member.user.clone(), key: member.key.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Deed {
    pub actor: Actor,
    pub action: &'static str,
    pub subject: String,
}

impl Ledger {
    pub(crate) fn record(&self, trail: &Trail, deeds: &[Deed]) -> Result<()> {
        self.write(|sql| record(sql, trail, deeds))
    }

    /// The rows after `after` in a project's log, which is named by its id. With none it is an
    /// admin's own, or for the host the log of what belongs to no project.
    pub fn audit(
        &self,
        authority: &Authority,
        project: Option<&str>,
        after: i64,
        limit: usize,
    ) -> Result<AuditPage> {
        self.read(|sql| {
            let trail = match (project, authority.member()) {
                (None, None) => Trail::of_server(),
                (None, Some(admin)) => Trail::of_project(&admin.project_id),
                (Some(id), _) if authority.projects(sql)?.iter().any(|it| it.id == id) => {
                    Trail::of_project(id)
                }
                _ => {
                    let message = "this workspace has no project with that id";
                    return Err(Problem::not_found(message).about("project").into());
                }
            };
            let entries = entries(sql, &trail, after, limit.min(MAX_ENTRIES))?;
            Ok(AuditPage { entries, head: chains::head(sql, &trail.0)? })
        })
    }
}

pub(super) fn record(sql: &mut dyn Sql, Trail(trail): &Trail, deeds: &[Deed]) -> Result<()> {
    if deeds.is_empty() {
        return Ok(());
    }
    let (mut head, at, mut rows) = (chains::lock(sql, trail)?, now(), Vec::new());
    for Deed { actor: Actor { name, key }, action, subject } in deeds {
        head = head.next(&Entry::digest(key, action, subject), name, at);
        rows.push(values![trail, head.seq, at, name, key, *action, subject, &head.chain]);
    }
    sql.insert("audit (trail, seq, at, actor, key_id, action, subject, chain)", &rows)?;
    chains::advance(sql, trail, &head)
}

pub(super) fn entries(
    sql: &mut dyn Sql,
    Trail(trail): &Trail,
    after: i64,
    limit: usize,
) -> Result<Vec<Entry>> {
    // The cast lets a time that was given the wrong type be reported like any other edit.
    let query = "SELECT seq, CAST(at AS BIGINT), actor, key_id, action, subject, chain FROM audit
                 WHERE trail = $1 AND seq > $2 ORDER BY seq LIMIT $3";
    sql.rows(query, &values![trail, after, limit as i64], |row| {
        Ok(Entry {
            seq: row.integer()?,
            at: timestamp(row.integer()?),
            actor: row.text()?,
            key: row.text()?,
            action: row.text()?,
            subject: row.text()?,
            chain: row.text()?,
        })
    })
}
