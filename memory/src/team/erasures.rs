//! Makes an erasure from another machine as thorough as a `forget` on this one.

use anyhow::Result;
use jiff::Timestamp;

use super::Channel;
use crate::log::{Action, Event};
use crate::{Fact, Status};

/// The versions that a received erasure took.
pub(super) struct Loss {
    pub versions: Vec<Fact>,
    pub at: Timestamp,
    /// The same person erased it, on another machine.
    pub is_mine: bool,
}

impl Channel<'_> {
    /// It must share a transaction with the erasures, after which the words are not known.
    pub(super) fn mourn(&self, mut losses: Vec<Loss>) -> Result<()> {
        let (store, mut forgotten) = (self.store, Vec::new());
        losses.iter_mut().try_for_each(|loss| self.end_twins(loss))?;
        for Loss { versions, at, .. } in losses {
            for version in versions {
                // An agent's copy is erased when it is merged into a fact that says the same.
                let twins = store.with_gist(self.project, version.filing.gist)?;
                if !twins.iter().any(|twin| twin.status == Status::Active) {
                    store.mark_forgotten(&version, at)?;
                    forgotten.push(version);
                }
            }
        }
        if !forgotten.is_empty() {
            store.scrub_remains(self.project, &forgotten, &store.remains_of(&forgotten)?)?;
        }
        Ok(())
    }

    /// The same words under another id, which the server never had, would bring the fact back.
    /// They end as they would have if the eraser had seen them.
    fn end_twins(&self, loss: &mut Loss) -> Result<()> {
        let store = self.store;
        let condition = format!("gist = ? AND +{} AND standing = 'current'", self.holds());
        for gist in loss.versions.iter().map(|it| it.filing.gist).collect::<Vec<_>>() {
            for twin in store.select(&condition, [gist])? {
                let is_older = twin.filing.upkeep.affirmed_at <= loss.at;
                if !(is_older && twin.filing.is_mine && self.records(&twin.id)?.is_empty()) {
                    continue;
                }
                if loss.is_mine {
                    loss.versions.extend(store.versions_of(&twin)?);
                    let erasure =
                        Event::without_body(Action::Erase, &twin.id, Vec::new(), loss.at)?;
                    store.append(twin.filing.space, &erasure)?;
                } else {
                    store.retract(&twin)?;
                }
            }
        }
        Ok(())
    }
}
