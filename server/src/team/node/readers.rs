//! The connections that read one project's mirror, and give its facts their vectors.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use crosslore_encoder::Encoder;
use crosslore_memory::team::{Mirror, Use};
use crosslore_memory::{Corpus, Fault};
use jiff::Timestamp;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use crate::team::lock;

/// Reads wait for the vectors of this many new facts. More are left to upkeep.
const MAX_AWAITED: u32 = 256;

pub struct Readers {
    folder: PathBuf,
    name: String,
    encoder: Option<Arc<dyn Encoder>>,
    idle: Mutex<Vec<Mirror>>,
    /// One for each core, in order of arrival. More at once would only slow them all.
    turns: Semaphore,
    /// Two at once would embed the same facts.
    embedding: Mutex<()>,
    uses: Mutex<Vec<Use>>,
    met_damage: AtomicBool,
}

impl Readers {
    pub fn new(folder: PathBuf, name: &str, encoder: Option<Arc<dyn Encoder>>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (idle, embedding, uses, met_damage) = Default::default();
        let turns = Semaphore::new(cores.max(2));
        Self { folder, name: name.into(), encoder, idle, turns, embedding, uses, met_damage }
    }

    /// For a request's thread.
    pub fn read<T>(&self, work: impl FnOnce(&Mirror) -> Result<T>) -> Result<T> {
        let _turn = Handle::current().block_on(self.turns.acquire())?;
        self.with_one(work)
    }

    /// Says whether more may be left.
    pub fn embed(&self, most: u32) -> Result<bool> {
        let _alone = lock(&self.embedding);
        let embed = |reader: &Mirror| reader.store.embed(Corpus::Facts, most);
        Ok(self.encoder.is_some() && self.with_one(embed)? == most as usize)
    }

    /// So that a fact is found by its meaning as soon as it is saved. If this fails, its words
    /// still find it.
    pub fn embed_the_last_few(&self) {
        let Some(encoder) = &self.encoder else { return };
        let left =
            self.with_one(|it| it.store.unembedded(Corpus::Facts, encoder.id(), MAX_AWAITED + 1));
        if left.is_ok_and(|left| (1..=MAX_AWAITED as usize).contains(&left)) {
            let _ = self.embed(MAX_AWAITED);
        }
    }

    pub fn take_uses(&self) -> Vec<Use> {
        std::mem::take(&mut lock(&self.uses))
    }

    pub fn met_damage(&self) -> bool {
        self.met_damage.load(Ordering::Relaxed)
    }

    fn with_one<T>(&self, work: impl FnOnce(&Mirror) -> Result<T>) -> Result<T> {
        let Self { folder, name, encoder, .. } = self;
        let open = || Mirror::open_to_read(folder, name, encoder.clone(), Timestamp::now);
        let idle = lock(&self.idle).pop();
        let outcome = idle.map_or_else(open, Ok).and_then(|reader| {
            let outcome = work(&reader);
            lock(&self.uses).extend(reader.take_uses());
            lock(&self.idle).push(reader);
            outcome
        });
        outcome.inspect_err(|error| {
            self.met_damage.fetch_or(Fault::of(error) == Some(Fault::Damaged), Ordering::Relaxed);
        })
    }
}
