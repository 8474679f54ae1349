//! The audit log: who did what, in a chain for each project. It holds ids, never a fact's words.

use anyhow::Result;
use crosslore_memory::team::wire::Member;

use super::sql::{Sql, values};
use super::{Ledger, chains, now, sha256_hex};

/// One chain of the audit log.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Trail(String);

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
}

pub(super) fn record(sql: &mut dyn Sql, Trail(trail): &Trail, deeds: &[Deed]) -> Result<()> {
    if deeds.is_empty() {
        return Ok(());
    }
    let (mut head, at, mut rows) = (chains::lock(sql, trail)?, now(), Vec::new());
    for Deed { actor: Actor { name, key }, action, subject } in deeds {
        head = head.next(&digest(key, action, subject), name, at);
        rows.push(values![trail, head.seq, at, name, key, *action, subject, &head.chain]);
    }
    sql.insert("audit (trail, seq, at, actor, key_id, action, subject, chain)", &rows)?;
    chains::advance(sql, trail, &head)
}

/// It stands in the chain where an event's id does. Only the subject can hold a line break.
fn digest(key: &str, action: &str, subject: &str) -> String {
    sha256_hex(&format!("{key}\n{action}\n{subject}"))
}
