//! The spaces, and their events in order.

use anyhow::Result;
use crosslore_memory::team::wire::{Head, MAX_EVENTS, MAX_REQUEST_BYTES, Member, Numbered};
use jiff::Timestamp;

use super::sql::{Row, values};
use super::{Ledger, chains};

const COLUMNS: &str = "seq, id, header, body, author, received_at, chain";

/// A project's shared space, or one of a member's own in that project.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Space {
    pub(super) name: String,
    pub(super) project: String,
}

impl Space {
    pub fn shared(project: &str) -> Self {
        Self { name: format!("events/{project}"), project: project.into() }
    }

    pub fn personal(member: &Member, tag: &str) -> Self {
        let project = member.project_id.clone();
        Self { name: format!("events/{project}/{}/{tag}", member.user), project }
    }

    pub fn is_shared(&self) -> bool {
        *self == Self::shared(&self.project)
    }
}

impl Ledger {
    /// Who has changed the project's facts, and when they last did. The latest first.
    pub(crate) fn last_writes(&self, project: &str) -> Result<Vec<(String, Timestamp)>> {
        let query = "SELECT author, max(received_at) FROM events WHERE space = $1
                     GROUP BY author ORDER BY 2 DESC LIMIT 100";
        let read = |row: &mut Row| Ok((row.text()?, super::timestamp(row.integer()?)));
        self.read(|sql| sql.rows(query, &values![&Space::shared(project).name], read))
    }

    pub(crate) fn head(&self, space: &Space) -> Result<Head> {
        self.read(|sql| chains::head(sql, &space.name))
    }

    /// The next events after `after`, and the head. None if the space's history does not hold
    /// `after`; one with no hash is taken on trust.
    pub(crate) fn page(
        &self,
        space: &Space,
        after: &Head,
    ) -> Result<Option<(Vec<Numbered>, Head)>> {
        let query = format!(
            "SELECT {COLUMNS} FROM events WHERE space = $1 AND seq >= $2 AND seq <= $3 ORDER BY seq"
        );
        let last = after.seq.saturating_add(MAX_EVENTS as i64);
        self.read(|sql| {
            let mut events = sql.rows(&query, &values![&space.name, after.seq, last], numbered)?;
            // Last, so that it includes every erasure that took a body from these.
            let head = chains::head(sql, &space.name)?;
            let seen = events.first().filter(|event| event.seq == after.seq).map(Numbered::head);
            let is_held = after.chain.is_empty() || seen.unwrap_or_default() == *after;
            let mut bytes = 0;
            events.retain(|event| {
                let fits = event.seq > after.seq && bytes < MAX_REQUEST_BYTES;
                bytes += event.header.len() + event.body.as_ref().map_or(0, String::len);
                fits
            });
            Ok((is_held && after.seq <= head.seq).then_some((events, head)))
        })
    }

    /// The tags of the member's own spaces.
    pub(crate) fn tags(&self, member: &Member) -> Result<Vec<String>> {
        let Space { name: prefix, .. } = Space::personal(member, "");
        let query = "SELECT name FROM chains WHERE substr(name, 1, length($1)) = $1 AND seq > 0";
        let tag = |row: &mut Row| Ok(row.text()?.split_off(prefix.len()));
        self.read(|sql| sql.rows(query, &values![&prefix], tag))
    }
}

pub(super) fn numbered(row: &mut Row) -> Result<Numbered> {
    Ok(Numbered {
        seq: row.integer()?,
        id: row.text()?,
        header: row.text()?,
        body: row.optional_text()?,
        author: row.text()?,
        received_at: row.integer()?,
        chain: row.text()?,
    })
}
