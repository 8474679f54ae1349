//! A channel ties one scope of a project to one of a server's chains, and remembers what has
//! passed through it.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;

use super::wire::{Head, Member, Role};
use crate::store::timestamp;
use crate::{Place, Project, Scope, Store};

/// What decides which events leave.
#[derive(Clone)]
pub struct Terms {
    pub member: Member,
    /// Only what the person wrote by hand, or has accepted, goes to the team.
    pub is_reviewed: bool,
    /// The person's home folder, which no shared fact names.
    pub home: Option<PathBuf>,
}

pub struct Channel<'a> {
    pub(super) store: &'a Store,
    pub(super) project: &'a Project,
    /// Zero until it is opened, and then nothing has passed through it.
    pub(super) id: i64,
    /// Oldest first. There are several after projects have turned out to be one.
    pub(super) spaces: Vec<i64>,
    membership: String,
    pub scope: Scope,
    pub terms: Terms,
}

impl<'a> Channel<'a> {
    /// It writes nothing, so it serves a preview too.
    pub fn find(
        store: &'a Store,
        project: &'a Project,
        membership: &str,
        scope: Scope,
        terms: Terms,
    ) -> Result<Self> {
        let sql = "SELECT id FROM channels WHERE membership = ? AND scope = ?";
        let id = store.memory.value(sql, (membership, scope))?.unwrap_or(0);
        let spaces = project.spaces_of(scope).collect();
        Ok(Self { store, project, id, spaces, membership: membership.into(), scope, terms })
    }

    pub fn open(self) -> Result<Self> {
        if self.id != 0 {
            return Ok(self);
        }
        let Self { store, project, membership, scope, terms, .. } = self;
        let sql = "INSERT OR IGNORE INTO channels (membership, scope, space) VALUES (?, ?, ?)";
        store
            .write(|| store.memory.run(sql, (&membership, scope, project.space(Scope::Project))))?;
        Self::find(store, project, &membership, scope, terms)
    }

    /// How far it has pulled.
    pub fn head(&self) -> Result<Head> {
        let sql = "SELECT seq, chain FROM channels WHERE id = ?";
        let read = |row: &rusqlite::Row| Ok(Head { seq: row.get(0)?, chain: row.get(1)? });
        Ok(self.store.memory.row(sql, [self.id], read)?.unwrap_or_default())
    }

    /// For a server whose past has changed: all that it held is lost until it is pulled again.
    pub fn rewind(&self) -> Result<()> {
        let (memory, row) = (&self.store.memory, (self.id, self.store.now().as_millisecond()));
        self.store.write(|| {
            memory.run("DELETE FROM bare WHERE channel = ?", [self.id])?;
            let sql = "UPDATE exchanged SET state = 'lost', since = ?2, reason = NULL
                       WHERE channel = ?1 AND state = 'held'";
            memory.run(sql, row)?;
            let sql = "UPDATE channels SET seq = 0, chain = '', examined = 0, rewritten_at = ?2
                       WHERE id = ?1";
            memory.run(sql, row).map(drop)
        })
    }

    /// When the server's past was last found changed, unless that is acknowledged.
    pub fn rewritten_at(&self) -> Result<Option<Timestamp>> {
        let sql = "SELECT rewritten_at FROM channels WHERE id = ?";
        Ok(self.store.memory.value(sql, [self.id])?.map(timestamp))
    }

    pub fn acknowledge_rewrite(&self) -> Result<()> {
        self.set("rewritten_at = NULL")
    }

    /// Takes what received erasures took out of the files too. It waits for readers.
    pub fn purge(&self) -> Result<()> {
        let sql = "SELECT needs_purge FROM channels WHERE id = ?";
        if self.store.memory.value(sql, [self.id])? == Some(true) {
            self.store.purge()?;
            self.set("needs_purge = 0")?;
        }
        Ok(())
    }

    /// A reader has personal spaces on the server like anyone.
    pub fn may_send(&self) -> bool {
        self.scope != Scope::Project || self.terms.member.role >= Role::Writer
    }

    /// A condition for SQL: the row is in one of its spaces.
    pub(super) fn holds(&self) -> String {
        let spaces: Vec<_> = self.spaces.iter().map(i64::to_string).collect();
        format!("space IN ({})", spaces.join(", "))
    }

    fn set(&self, assignment: &str) -> Result<()> {
        let sql = format!("UPDATE channels SET {assignment} WHERE id = ?");
        self.store.write(|| self.store.memory.run(&sql, [self.id]).map(drop))
    }
}

impl Store {
    /// Whether `membership` is of `project`, if this store knows it at all.
    pub fn is_member(&self, project: &Project, membership: &str) -> Result<Option<bool>> {
        Ok(self.joined(membership)?.map(|id| id == project.id))
    }

    /// The project that has `membership`, as seen from `place`.
    pub fn joined_project(&self, membership: &str, place: &Place) -> Result<Option<Project>> {
        self.joined(membership)?.map(|id| self.load_project(id, place)).transpose()
    }

    /// Whether a channel may have something to send or to purge. Hooks ask, so it is quick.
    pub fn awaits_sync(&self, membership: &str, scope: Scope) -> Result<bool> {
        let sql = "SELECT needs_purge OR EXISTS (
                       SELECT 1 FROM events CROSS JOIN spaces ON spaces.id = events.space
                       WHERE events.seq > examined AND spaces.scope = ?2
                       AND ifnull(spaces.project = own.project, 1))
                   FROM channels JOIN spaces AS own ON own.id = channels.space
                   WHERE membership = ?1 AND channels.scope = ?2";
        Ok(self.memory.value(sql, (membership, scope))?.unwrap_or(true))
    }

    /// It grows with each event of any project.
    pub fn last_event(&self) -> Result<i64> {
        Ok(self.memory.value("SELECT max(seq) FROM events", ())?.unwrap_or(0))
    }

    /// Drops what is known of the server. The facts stay.
    pub fn close_channels(&self, membership: &str) -> Result<()> {
        self.write(|| {
            for table in ["exchanged", "bare"] {
                let sql = format!(
                    "DELETE FROM {table}
                     WHERE channel IN (SELECT id FROM channels WHERE membership = ?)"
                );
                self.memory.run(&sql, [membership])?;
            }
            self.memory.run("DELETE FROM channels WHERE membership = ?", [membership]).map(drop)
        })
    }

    fn joined(&self, membership: &str) -> Result<Option<i64>> {
        let sql = "SELECT project FROM channels JOIN spaces ON spaces.id = space
                   WHERE membership = ?";
        self.memory.value(sql, [membership])
    }
}
