//! A node's copy of a project's shared space. It is an ordinary store, so that search, corrections
//! and the briefing are the same as on a laptop, and it can always be made again.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use crosslore_encoder::Encoder;

use super::Checked;
use super::wire::{Head, Numbered, Offer, Role};
use crate::facts::{Remains, Use};
use crate::log::{self, Action, Event};
use crate::store::timestamp;
use crate::{Clock, Erasure, Fact, Pace, Place, Project, Scope, Store};

pub struct Mirror {
    pub store: Store,
    /// It has no checkout, and its one space takes facts of every scope.
    pub project: Project,
}

impl Mirror {
    /// The one that writes. A folder has no other.
    pub fn open(folder: &Path, name: &str, clock: Clock) -> Result<Self> {
        let mirror = Self::connect(folder, name, clock)?;
        mirror.store.index_facts().map(|()| mirror)
    }

    /// One that only reads, and so never waits for the one that writes.
    pub fn open_to_read(
        folder: &Path,
        name: &str,
        encoder: Option<Arc<dyn Encoder>>,
        clock: Clock,
    ) -> Result<Self> {
        ensure!(Store::file(folder).exists(), "the mirror in {} is gone", folder.display());
        let mut mirror = Self::connect(folder, name, clock)?;
        (mirror.store.encoder, mirror.store.unwritten) = (encoder, Some(Default::default()));
        Ok(mirror)
    }

    fn connect(folder: &Path, name: &str, clock: Clock) -> Result<Self> {
        let store = Store::open(folder, Pace::Hook(Duration::from_secs(20)), clock)?;
        ensure!(!store.index.is_scratch(), "could not write an index in {}", folder.display());
        store.memory.script(
            "PRAGMA temp_store = MEMORY;
             CREATE TABLE IF NOT EXISTS mirrored (
                 one INTEGER PRIMARY KEY, seq INTEGER NOT NULL, chain TEXT NOT NULL)",
        )?;
        // Each write empties the other connections' caches, and a map spares them reading again.
        store.index.script("PRAGMA temp_store = MEMORY; PRAGMA mmap_size = 1000000000")?;
        // No such folder exists, so no fact is ever held against the server's own files.
        let nowhere = Place::plain(Path::new("/dev/null/project"));
        let mut project = store.project(&nowhere)?.shared_only();
        project.name = name.into();
        Ok(Self { store, project })
    }

    /// How far it has followed the ledger.
    pub fn head(&self) -> Result<Head> {
        let read = |row: &rusqlite::Row| Ok(Head { seq: row.get(0)?, chain: row.get(1)? });
        Ok(self.store.memory.row("SELECT seq, chain FROM mirrored", (), read)?.unwrap_or_default())
    }

    /// Takes the events after its head, and says whether one is an erasure. The ledger has checked
    /// them.
    pub fn follow(&self, events: &[Numbered]) -> Result<bool> {
        let Self { store, project } = self;
        // Readers rely on the index, and a write does not fail when only the index missed it.
        let indexed = |erases| store.read(|| Ok(erases));
        let Some(last) = events.last() else { return indexed(false) };
        let space = project.space(Scope::Project);
        store
            .write(|| {
                let mut erases = false;
                for Numbered { header, body, author, received_at, .. } in events {
                    let event = Event { header: header.clone(), body: body.clone() };
                    // A row that was tampered with is for `verify` to find, and spoils no other.
                    let Ok(header) = event.parse_header() else { continue };
                    if header.action == Action::Erase {
                        erases = true;
                        for version in store.select("fact = ?", [&header.fact])? {
                            store.mark_forgotten(&version, header.at)?;
                        }
                    }
                    log::append(&store.memory, space, &event, author, timestamp(*received_at))?;
                }
                let sql = "INSERT OR REPLACE INTO mirrored VALUES (1, ?, ?)";
                store.memory.run(sql, (last.seq, &last.chain))?;
                store.index.follow_events(&store.memory).map(|()| erases)
            })
            .and_then(indexed)
    }

    /// The uses that its searches have noted, which are for the one that writes.
    pub fn take_uses(&self) -> Vec<Use> {
        self.store.unwritten.as_ref().map(RefCell::take).unwrap_or_default()
    }

    pub fn write_uses(&self, uses: &[Use]) -> Result<()> {
        let store = &self.store;
        store.write(|| {
            uses.iter().try_for_each(|it| store.write_use(it))?;
            store.index.follow_events(&store.memory)
        })
    }

    /// Starts again, for a ledger that was put back to an earlier state.
    pub fn clear(&self) -> Result<()> {
        let sql = "DELETE FROM events; DELETE FROM mirrored; DELETE FROM forgotten;
                   DELETE FROM uses; DELETE FROM unchecked; UPDATE spaces SET chain = NULL";
        self.store.write(|| self.store.memory.script(sql))?;
        self.store.index.clear()
    }

    /// Runs `work` in one transaction.
    pub fn batch<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.store.write_once(work)
    }

    /// Runs `change` as `author`, and gives the events that it wrote. If it fails, only it is
    /// undone.
    pub fn act(&self, author: &str, change: impl FnOnce() -> Result<()>) -> Result<Vec<Checked>> {
        let memory = &self.store.memory;
        self.store.me.replace(author.into());
        self.store.write_once(|| {
            let before: i64 = memory.value("SELECT max(seq) FROM events", ())?.unwrap_or(0);
            change()?;
            let sql = "SELECT id, header, body FROM events WHERE seq > ? ORDER BY seq";
            let offers = memory.rows(sql, [before], |row| {
                Ok(Offer { id: row.get(0)?, header: row.get(1)?, body: row.get(2)?, author: None })
            })?;
            offers.into_iter().map(Offer::checked).collect()
        })
    }

    /// As [`Store::forget_as`], inside [`Self::act`].
    pub fn erase(&self, role: Role, fact: &Fact) -> Result<Erasure> {
        self.store.erase(role, &self.project, fact, &Remains::default())
    }

    /// Takes what was erased out of the files. It waits for readers.
    pub fn purge(&self) -> Result<()> {
        self.store.purge()
    }
}
