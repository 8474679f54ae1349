//! A node: one running server. All that it keeps beside the ledger can be thrown away.

mod convoy;
mod findings;
mod folder;
mod mirrors;
mod readers;
mod upkeep;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};

use anyhow::{Context, Result};
use crosslore_encoder::Encoder;
use crosslore_memory::Store;
use crosslore_memory::team::Mirror;
use crosslore_memory::team::wire::{Member, Receipt};

use super::ledger::{Ledger, Space, Submission};
use super::lock;
use convoy::Convoy;
use folder::Folder;
use mirrors::{Change, Mirrors};
pub use upkeep::Upkeep;

type Pushes = Convoy<Submission, Vec<Receipt>>;

pub struct Node {
    pub(super) ledger: Ledger,
    folder: Folder,
    encoder: Option<Arc<dyn Encoder>>,
    /// By project id.
    mirrors: Mutex<HashMap<String, Arc<Mirrors>>>,
    pushes: Mutex<HashMap<Space, Arc<Pushes>>>,
    checked: findings::Checked,
}

impl Node {
    /// Mirrors go under `folder`. With no encoder, search goes by words alone.
    pub fn new(ledger: Ledger, folder: &Path, encoder: Option<Arc<dyn Encoder>>) -> Result<Self> {
        let folder = Folder::claim(&folder.join("mirrors"))
            .with_context(|| format!("could not write in {}", folder.display()))?;
        let (mirrors, pushes, checked) = Default::default();
        Ok(Self { ledger, folder, encoder, mirrors, pushes, checked })
    }

    pub(super) fn has_encoder(&self) -> bool {
        self.encoder.is_some()
    }

    pub(super) fn push(&self, space: &Space, submission: Submission) -> Result<Vec<Receipt>> {
        let erased_by = submission.erases().then(|| submission.member.clone());
        let pushes = Arc::clone(lock(&self.pushes).entry(space.clone()).or_default());
        let receipts =
            pushes.ride(submission, |submissions| self.ledger.append(space, &submissions))?;
        // The erasure is safe already, and upkeep takes the copies that this leaves.
        if let Some(member) = erased_by {
            let _ = self.ledger.purge();
            let _ = space.is_shared().then(|| self.read(&member, |_| Ok(())));
        }
        Ok(receipts)
    }

    pub(super) fn read<T>(
        &self,
        member: &Member,
        work: impl FnOnce(&Mirror) -> Result<T>,
    ) -> Result<T> {
        self.mirrors_of(&member.project_id, &member.project)?.read(&self.ledger, work)
    }

    /// Runs `work` as `member`, and returns once the events that it wrote are durable.
    pub(super) fn change<T: Send + 'static>(
        &self,
        member: &Member,
        work: impl FnOnce(&Mirror) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, outcome) = mpsc::channel();
        let work = Box::new(move |mirror: &Mirror| work(mirror).map(|it| drop(sender.send(it))));
        self.mirrors_of(&member.project_id, &member.project)?
            .change(&self.ledger, Change { member: member.clone(), work })?;
        Ok(outcome.recv()?)
    }

    fn mirrors_of(&self, project_id: &str, project: &str) -> Result<Arc<Mirrors>> {
        let mut all = lock(&self.mirrors);
        let folder = self.folder.of(project_id);
        // An open mirror would go on writing to files that were removed.
        if !all.contains_key(project_id) || !Store::file(&folder).exists() {
            let space = Space::shared(project_id);
            let mirrors = Mirrors::open(space, folder, project, self.encoder.clone())?;
            all.insert(project_id.into(), mirrors.into());
        }
        Ok(Arc::clone(&all[project_id]))
    }
}
