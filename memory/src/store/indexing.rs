//! Keeps the index level with the log, and does without it while it is made anew.

use std::path::Path;
use std::thread;
use std::time::Instant;

use anyhow::Result;

use super::{Clock, Fault, Pace, Store};
use crate::index::{BREATHER, Index};
use crate::{Place, Project};

/// About 40 ms of work. Each step is kept, so hooks alone can finish an index.
const EVENTS_PER_STEP: u32 = 500;

impl Store {
    /// From then on, a call that would have to build much of the index fails with
    /// [`Fault::Indexing`].
    #[doc(hidden)]
    pub fn stop_indexing_at(&mut self, deadline: Instant) {
        self.indexing_deadline = Some(deadline);
    }

    /// For a briefing that cannot wait for the index. It knows only the pinned and the latest facts
    /// of the project at `place`, so nothing may be learnt through it.
    #[doc(hidden)]
    pub fn stand_in(
        folder: &Path,
        pace: Pace,
        clock: Clock,
        place: &Place,
    ) -> Result<(Self, Project)> {
        let store = Self::new(Self::open_memory(folder, pace)?, Index::scratch()?, clock);
        store.index.skip_events(&store.memory)?;
        let project = store.project(place)?;
        store.index.fold_the_latest(&store.memory, &project.holds())?;
        Ok((store, project))
    }

    #[doc(hidden)]
    pub fn has_indexed_facts(&self) -> Result<bool> {
        self.mending_index(&|| self.index.has_all_events(&self.memory))
    }

    #[doc(hidden)]
    pub fn index_facts(&self) -> Result<()> {
        self.read(|| Ok(()))
    }

    pub(super) fn catch_up(&self) -> Result<()> {
        if self.unwritten.is_some() {
            return Ok(());
        }
        while !self.index.has_all_events(&self.memory)? {
            let transaction = self.index.begin()?;
            let is_done = self.index.follow_some_events(&self.memory, EVENTS_PER_STEP)?;
            transaction.commit()?;
            if is_done {
                break;
            }
            if self.indexing_deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(Fault::Indexing.at(self.index.path()));
            }
            thread::sleep(BREATHER);
        }
        Ok(())
    }

    /// Through `dyn`, or each caller's work would be compiled twice.
    #[inline(never)]
    pub(super) fn mending_index<T>(&self, work: &dyn Fn() -> Result<T>) -> Result<T> {
        match work() {
            Err(_) if self.index.is_damaged() && self.unwritten.is_none() => {
                self.index.clear().and_then(|()| work())
            }
            outcome => outcome,
        }
    }
}
