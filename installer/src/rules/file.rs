//! An agent's global instruction file, described as data.

use std::path::PathBuf;

use super::{Fallback, block};
use crate::disk;
use crate::machine::{Folder, Machine, descend};

pub(crate) struct RulesFile {
    pub folder: Folder,
    pub name: &'static str,
    /// The agent follows a line of `@path`.
    pub imports: bool,
    /// While the user has text in it, it is read in place of the agent's other file.
    pub overrides: bool,
    /// The agent reads no further.
    pub max_characters: usize,
    /// What the agent reads only while this file is missing.
    pub hides: Option<Fallback>,
}

impl RulesFile {
    pub(crate) const fn new(folder: Folder, name: &'static str) -> Self {
        Self {
            folder,
            name,
            imports: false,
            overrides: false,
            max_characters: usize::MAX,
            hides: None,
        }
    }

    /// Past all links, since people link the files of several agents to one.
    pub(super) fn path(&self, machine: &Machine) -> PathBuf {
        disk::real_path(&descend(&machine.folder(self.folder), self.name))
    }

    /// Empty if it cannot be read.
    pub(super) fn text(&self, machine: &Machine) -> String {
        disk::read(&self.path(machine)).ok().flatten().unwrap_or_default()
    }

    pub(super) fn is_read(&self, machine: &Machine) -> bool {
        !self.overrides
            || disk::read(&self.path(machine))
                .map_or(true, |text| text.is_some_and(|text| block::has_other_text(&text)))
    }
}
