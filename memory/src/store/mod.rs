//! The store: `memory.db`, which is precious, and the index, which is made from it.
//!
//! A write locks `memory.db` and then the index, and commits them in the same order, so the index
//! can lag but never lead. Every read and write first brings its facts up to date.

mod backup;
mod database;
mod disk;
mod fault;
mod indexing;
mod time;

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use crosslore_encoder::Encoder;
use jiff::Timestamp;

pub(crate) use database::{Database, Hold, side_file};
pub use disk::{create_private_folder, private_file};
pub use fault::Fault;
pub(crate) use time::{believable, horizon, timestamp};

use crate::facts::Use;
use crate::index::{self, Index};
use crate::relate::Readings;
use crate::search::Findable;

const FILE: &str = "memory.db";
/// SQLite takes a shorter file for a new one.
const HEADER_BYTES: u64 = 100;
/// One step for each format version. A step may only add.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

/// What the caller can afford.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pace {
    /// Waits this long for a lock, and does not flush to disk: a write that a power cut undoes
    /// takes its cursor with it, and is read again from the transcript.
    Hook(Duration),
    /// Waits for locks, and flushes every write.
    Command,
    /// As a command, but flushes only now and then and at the end: for work that can be run again.
    Bulk,
}

impl Pace {
    fn patience(self) -> Duration {
        match self {
            Self::Hook(patience) => patience,
            Self::Command | Self::Bulk => Duration::from_secs(20),
        }
    }
}

/// Tells the time. A program passes [`Timestamp::now`].
pub type Clock = fn() -> Timestamp;

pub struct Store {
    pub(crate) memory: Database,
    pub(crate) index: Index,
    pub(crate) encoder: Option<Arc<dyn Encoder>>,
    /// The author of what is written: [`crate::log::ME`], but on a server each member in turn.
    pub(crate) me: RefCell<String>,
    /// Some if this store only looks on, while another on the same files does all the writing. It
    /// then leaves the index to that one, and keeps its uses here for it.
    pub(crate) unwritten: Option<RefCell<Vec<Use>>>,
    pub(crate) findable: Cell<Findable>,
    pub(crate) readings: Readings,
    indexing_deadline: Option<Instant>,
    clock: Clock,
}

impl Store {
    /// Opens the store in `folder`, and creates it if need be.
    pub fn open(folder: &Path, pace: Pace, clock: Clock) -> Result<Self> {
        Ok(Self::new(Self::open_memory(folder, pace)?, Index::open(folder, pace)?, clock))
    }

    fn open_memory(folder: &Path, pace: Pace) -> Result<Database> {
        let path = Self::file(folder);
        let is_blank = || path.metadata().map_or(true, |file| file.len() < HEADER_BYTES);
        // A new store would empty the index, which then holds the only copy of the facts. The
        // second look is for a store that another process has just begun.
        if is_blank() && index::has_spares(folder, pace) && is_blank() {
            return Err(Fault::Damaged.at(&path));
        }
        if !path.exists() {
            disk::make_private(folder).with_context(|| {
                format!(
                    "could not create {}; check its permissions, or set CROSSLORE_HOME",
                    folder.display()
                )
            })?;
        }
        let memory = Database::open(&path, pace)?;
        memory.migrate(MIGRATIONS).map(|()| memory)
    }

    fn new(memory: Database, index: Index, clock: Clock) -> Self {
        let (me, findable) = (RefCell::new(crate::log::ME.into()), Cell::default());
        let (encoder, unwritten, readings, indexing_deadline) = Default::default();
        Self { memory, index, encoder, me, unwritten, findable, readings, indexing_deadline, clock }
    }

    /// A copy of the store in `folder` that vanishes with its changes, for dry runs.
    pub fn rehearsal(folder: &Path, clock: Clock) -> Result<Self> {
        let mut memory = Database::scratch()?;
        let path = Self::file(folder);
        if path.exists() {
            Database::open(&path, Pace::Command)?.copy_into(&mut memory)?;
        }
        memory.migrate(MIGRATIONS)?;
        Ok(Self::new(memory, Index::scratch()?, clock))
    }

    /// Lets search and recall go by meaning too.
    pub fn set_encoder(&mut self, encoder: Box<dyn Encoder>) {
        self.encoder = Some(encoder.into());
    }

    /// The one file of a store that cannot be made again.
    pub fn file(folder: &Path) -> PathBuf {
        folder.join(FILE)
    }

    /// Fails as a write would, and changes nothing.
    pub fn try_writing(&self) -> Result<()> {
        let _rolled_back = self.memory.begin()?;
        self.memory.script("UPDATE spaces SET chain = chain WHERE 0")
    }

    pub(crate) fn now(&self) -> Timestamp {
        (self.clock)()
    }

    pub(crate) fn read<T>(&self, query: impl Fn() -> Result<T>) -> Result<T> {
        self.mending_index(&|| self.catch_up().and_then(|()| query()))
    }

    /// Makes the reads that follow see one moment, the same in `memory.db` and in the index.
    pub(crate) fn snapshot(&self) -> Result<[Hold<'_>; 2]> {
        for _ in 0..1000 {
            self.index_facts()?;
            let holds = [self.index.hold()?, self.memory.hold()?];
            if self.index.has_all_events(&self.memory)? {
                return Ok(holds);
            }
        }
        bail!("the store is being written without a break; try again when that has finished")
    }

    /// Runs `change` in one transaction. It may run twice, if the first run meets a damaged index.
    pub(crate) fn write<T>(&self, change: impl Fn() -> Result<T>) -> Result<T> {
        self.read(|| self.write_once(&change))
    }

    /// As [`Self::write`], for a change that can run only once. No other writer comes between the
    /// calls that it makes.
    #[doc(hidden)]
    pub fn write_once<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        let memory = self.memory.begin()?;
        let index = self.index.begin()?;
        self.index.follow_events(&self.memory)?;
        let outcome = change()?;
        memory.commit()?;
        // The change is safe, and an index that missed it catches up.
        let _ = index.commit();
        Ok(outcome)
    }

    /// Runs `change` for each item, unless that would mean waiting or failing. It is for the notes
    /// that a reader takes, which the next reader can take as well.
    pub(crate) fn write_in_passing<T, R>(&self, items: &[T], change: impl Fn(&T) -> Result<R>) {
        if !items.is_empty() {
            let _ = self
                .memory
                .without_waiting(|| items.iter().try_for_each(|item| change(item).map(drop)));
        }
    }
}
