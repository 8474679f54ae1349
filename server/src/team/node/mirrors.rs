//! One project's mirror on this node: a connection that writes, and some that read.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use crosslore_encoder::Encoder;
use crosslore_memory::Fault;
use crosslore_memory::team::Mirror;
use crosslore_memory::team::wire::{Head, Member, Outcome, Receipt};
use jiff::Timestamp;

use super::convoy::Convoy;
use super::readers::Readers;
use crate::problem::Problem;
use crate::team::ledger::{Ledger, Space, Submission};
use crate::team::lock;

/// After so long unused, a mirror's files are closed.
const IDLE: Duration = Duration::from_secs(60);
const EMBEDDED_AT_ONCE: u32 = 32;
const USES_AT_ONCE: usize = 200;

pub struct Change {
    pub member: Member,
    pub work: Work,
}

type Work = Box<dyn FnOnce(&Mirror) -> Result<()> + Send>;

pub struct Mirrors {
    space: Space,
    writer: Mutex<Mirror>,
    readers: Readers,
    used_at: Mutex<Instant>,
    /// What readers can see.
    head: Mutex<Head>,
    /// The files may hold something that was erased.
    is_soiled: AtomicBool,
    /// It was read since upkeep last came.
    wants_tending: AtomicBool,
    changes: Convoy<Change, Result<()>>,
    catch_ups: Convoy<(), ()>,
}

impl Mirrors {
    pub fn open(
        space: Space,
        folder: PathBuf,
        name: &str,
        encoder: Option<Arc<dyn Encoder>>,
    ) -> Result<Self> {
        let open = || Mirror::open(&folder, name, Timestamp::now);
        let writer = open().or_else(|error| match Fault::of(&error) {
            Some(Fault::Damaged) => std::fs::remove_dir_all(&folder).map(|()| open())?,
            _ => Err(error),
        })?;
        Ok(Self {
            space,
            head: writer.head()?.into(),
            writer: writer.into(),
            readers: Readers::new(folder, name, encoder),
            used_at: Instant::now().into(),
            is_soiled: true.into(),
            wants_tending: false.into(),
            changes: Convoy::default(),
            catch_ups: Convoy::default(),
        })
    }

    /// `work` sees every write that any node has acknowledged.
    pub fn read<T>(&self, ledger: &Ledger, work: impl FnOnce(&Mirror) -> Result<T>) -> Result<T> {
        self.catch_ups.ride((), |riders| {
            self.catch_up(ledger)?;
            self.readers.embed_the_last_few();
            Ok(riders)
        })?;
        let outcome = self.readers.read(work);
        self.wants_tending.store(true, Ordering::Relaxed);
        outcome
    }

    /// Follows the ledger, purges, counts uses and embeds a little. Says whether more is left.
    pub fn tend(&self, ledger: &Ledger) -> Result<bool> {
        self.wants_tending.store(false, Ordering::Relaxed);
        self.catch_up(ledger)?;
        if self.is_soiled.load(Ordering::Relaxed) {
            self.purge(&lock(&self.writer))?;
        }
        let uses = self.readers.take_uses();
        uses.chunks(USES_AT_ONCE).try_for_each(|uses| lock(&self.writer).write_uses(uses))?;
        self.readers.embed(EMBEDDED_AT_ONCE)
    }

    pub fn wants_tending(&self) -> bool {
        self.wants_tending.load(Ordering::Relaxed)
    }

    pub fn is_damaged(&self) -> bool {
        self.readers.met_damage()
    }

    pub fn is_idle(&self) -> bool {
        lock(&self.used_at).elapsed() > IDLE
    }

    fn catch_up(&self, ledger: &Ledger) -> Result<()> {
        *lock(&self.used_at) = Instant::now();
        let wanted = ledger.head(&self.space)?;
        if *lock(&self.head) != wanted {
            let writer = lock(&self.writer);
            if *lock(&self.head) != wanted {
                self.follow(ledger, &writer)?;
            }
        }
        Ok(())
    }

    /// Its events are in the ledger, and on disk, when this returns.
    pub fn change(&self, ledger: &Ledger, change: Change) -> Result<()> {
        self.changes.ride(change, |changes| self.commit(ledger, changes))?
    }

    /// The mirror commits after the ledger, so it never holds what the ledger lacks.
    fn commit(&self, ledger: &Ledger, changes: Vec<Change>) -> Result<Vec<Result<()>>> {
        let writer = lock(&self.writer);
        self.follow(ledger, &writer)?;
        let mut answers = None;
        let kept = writer.batch(|| {
            let (mut submissions, mut outcomes) = (Vec::new(), Vec::new());
            for Change { member, work } in changes {
                let mut events = Vec::new();
                let acted = writer.act(&member.user, || work(&writer));
                outcomes.push(acted.map(|written| events.extend(written.into_iter().map(Ok))));
                submissions.push(Submission { member, events });
            }
            let receipts = ledger.append(&self.space, &submissions)?;
            let verdicts: Vec<_> = receipts.iter().map(|receipts| verdict(receipts)).collect();
            let is_whole = verdicts.iter().all(Result::is_ok);
            answers = Some(outcomes.into_iter().zip(verdicts).map(|it| it.0.and(it.1)).collect());
            if !is_whole {
                bail!("the ledger refused an event, so the mirror takes the rest from it");
            }
            Ok(())
        });
        let Some(answers) = answers else { return kept.map(|()| Vec::new()) };
        // The writes are safe whatever happens now, and the next reader tries again.
        let _ = self.follow(ledger, &writer);
        Ok(answers)
    }

    fn follow(&self, ledger: &Ledger, writer: &Mirror) -> Result<()> {
        // Only as far as the ledger had come at first, or a busy one would keep it here.
        let mut goal = None;
        loop {
            let Some((events, head)) = ledger.page(&self.space, &writer.head()?)? else {
                self.is_soiled.store(true, Ordering::Relaxed);
                writer.clear()?;
                continue;
            };
            self.is_soiled.fetch_or(writer.follow(&events)?, Ordering::Relaxed);
            let goal = *goal.get_or_insert(head.seq);
            if events.last().is_none_or(|last| last.seq >= goal) {
                break;
            }
        }
        if self.is_soiled.load(Ordering::Relaxed) {
            // Upkeep tries again, and logs why.
            let _ = (ledger.purge(), self.purge(writer));
        }
        // Last, so that an erasure is not answered while another thread still purges it.
        *lock(&self.head) = writer.head()?;
        Ok(())
    }

    fn purge(&self, writer: &Mirror) -> Result<()> {
        writer.purge().map(|()| self.is_soiled.store(false, Ordering::Relaxed))
    }
}

fn verdict(receipts: &[Receipt]) -> Result<()> {
    match receipts.iter().find(|it| !matches!(it.status, Outcome::Stored | Outcome::Known)) {
        Some(refused) => {
            Err(Problem::forbidden(refused.reason.as_deref().unwrap_or_default()).into())
        }
        None => Ok(()),
    }
}
