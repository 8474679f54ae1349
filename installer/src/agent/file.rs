//! An agent's config file, which may go by several names.

use std::path::PathBuf;

use anyhow::Result;

use crate::draft::{Draft, Format};
use crate::machine::{Folder, Machine, descend};
use crate::parts::{Found, Part};
use crate::receipt::Receipt;
use crate::remote::Remote;
use crate::wiring::Obstacle;

/// A file that holds entries of ours.
pub(crate) struct File {
    pub folder: Folder,
    pub name: &'static str,
    /// If it may have other names, all of them, the one that the agent ranks highest first.
    pub names: &'static [&'static str],
    /// Only some editions of the agent read it, and those have made its folder.
    pub needs_folder: bool,
    pub format: Format,
    pub parts: &'static [&'static dyn Part],
    pub obstacles: &'static [Obstacle],
}

impl File {
    pub(crate) const fn new(folder: Folder, name: &'static str, format: Format) -> Self {
        Self { folder, name, names: &[], needs_folder: false, format, parts: &[], obstacles: &[] }
    }

    pub(crate) fn find(&self, draft: &Draft, agent: &str) -> Vec<Found> {
        self.parts.iter().flat_map(|part| part.find(draft, agent)).collect()
    }

    pub(crate) fn find_remote(&self, draft: &Draft) -> Option<Remote> {
        self.parts.iter().find_map(|part| part.find_remote(draft))
    }

    pub(super) fn is_wired(&self, draft: &Draft, agent: &str) -> bool {
        !self.find(draft, agent).is_empty() || self.find_remote(draft).is_some()
    }

    pub(crate) fn parts(&self, only_remote: bool) -> impl Iterator<Item = &'static dyn Part> {
        self.parts.iter().copied().filter(move |part| !only_remote || part.suits_remote())
    }

    pub(super) fn paths(&self, machine: &Machine) -> Vec<PathBuf> {
        let names = if self.names.is_empty() { &[self.name] } else { self.names };
        names.iter().map(|name| descend(&machine.folder(self.folder), name)).collect()
    }

    pub(crate) fn open_all(&self, machine: &Machine, receipt: &Receipt) -> Result<Vec<Draft>> {
        self.paths(machine)
            .into_iter()
            .map(|path| Draft::open(path, self.format, receipt))
            .collect()
    }

    /// The file that has our entries, or else one that the user has, or else a new one.
    pub(crate) fn open_main(
        &self,
        machine: &Machine,
        receipt: &Receipt,
        agent: &str,
    ) -> Result<Draft> {
        let existing =
            self.open_all(machine, receipt)?.into_iter().filter(|draft| draft.before.is_some());
        match existing.min_by_key(|draft| !self.is_wired(draft, agent)) {
            Some(draft) => Ok(draft),
            None => {
                Draft::open(descend(&machine.folder(self.folder), self.name), self.format, receipt)
            }
        }
    }
}
