//! A node: one running server. All that it keeps beside the ledger can be thrown away.

mod convoy;
mod mirrors;

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};

use anyhow::{Context, Result};
use crosslore_encoder::Encoder;
use crosslore_memory::team::Mirror;
use crosslore_memory::team::wire::{Member, Receipt};
use crosslore_memory::{create_private_folder, private_file};

use super::ledger::{Ledger, Parcel, Space};
use super::lock;
use convoy::Convoy;
use mirrors::{Change, Mirrors};

type Pushes = Convoy<Parcel, Vec<Receipt>>;

pub struct Node {
    pub(super) ledger: Ledger,
    folder: PathBuf,
    /// Keeps other nodes on this machine out of `folder`.
    _claim: File,
    encoder: Option<Arc<dyn Encoder>>,
    /// By project id.
    mirrors: Mutex<HashMap<String, Arc<Mirrors>>>,
    pushes: Mutex<HashMap<Space, Arc<Pushes>>>,
}

impl Node {
    /// Mirrors go under `folder`. With no encoder, search goes by words alone.
    pub fn new(ledger: Ledger, folder: &Path, encoder: Option<Arc<dyn Encoder>>) -> Result<Self> {
        let (folder, _claim) = claim(&folder.join("mirrors"))
            .with_context(|| format!("could not write in {}", folder.display()))?;
        let (mirrors, pushes) = Default::default();
        Ok(Self { ledger, folder, _claim, encoder, mirrors, pushes })
    }

    pub(super) fn push(&self, space: &Space, parcel: Parcel) -> Result<Vec<Receipt>> {
        let erased_by = parcel.erases().then(|| parcel.member.clone());
        let pushes = Arc::clone(lock(&self.pushes).entry(space.clone()).or_default());
        let receipts = pushes.ride(parcel, |parcels| self.ledger.append(space, &parcels))?;
        // The erasure is safe whatever happens to the copies of its words.
        let _ = match erased_by {
            Some(member) if space.is_shared() => self.read(&member, |_| Ok(())),
            Some(_) => self.ledger.purge(),
            None => Ok(()),
        };
        Ok(receipts)
    }

    pub(super) fn read<T>(
        &self,
        member: &Member,
        work: impl FnOnce(&Mirror) -> Result<T>,
    ) -> Result<T> {
        self.mirrors_of(member)?.read(&self.ledger, work)
    }

    /// Runs `work` as `member`, and returns once the events that it wrote are durable.
    pub(super) fn change<T: Send + 'static>(
        &self,
        member: &Member,
        work: impl FnOnce(&Mirror) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, outcome) = mpsc::channel();
        let work = Box::new(move |mirror: &Mirror| work(mirror).map(|it| drop(sender.send(it))));
        self.mirrors_of(member)?.change(&self.ledger, Change { member: member.clone(), work })?;
        Ok(outcome.recv()?)
    }

    fn mirrors_of(&self, Member { project, project_id, .. }: &Member) -> Result<Arc<Mirrors>> {
        let mut all = lock(&self.mirrors);
        if !all.contains_key(project_id) {
            let (space, folder) = (Space::shared(project_id), self.folder.join(project_id));
            let mirrors = Mirrors::open(space, folder, project, self.encoder.clone())?;
            all.insert(project_id.clone(), mirrors.into());
        }
        Ok(Arc::clone(&all[project_id]))
    }
}

/// The first numbered folder that no other node holds.
fn claim(parent: &Path) -> std::io::Result<(PathBuf, File)> {
    let mut number = 0;
    loop {
        number += 1;
        let folder = parent.join(number.to_string());
        create_private_folder(&folder)?;
        let file = private_file().open(folder.join("lock"))?;
        match file.try_lock() {
            Err(std::fs::TryLockError::WouldBlock) => {}
            locked => return Ok(locked.map(|()| (folder, file))?),
        }
    }
}
