//! An agent described as data, and what its files show of it.

mod file;
mod history;
mod install;

use std::path::{Path, PathBuf};

pub(crate) use self::file::File;
pub(crate) use self::history::History;
use crate::machine::{Folder, Machine};
use crate::own_memory::OwnMemory;
use crate::receipt::Receipt;
use crate::rules::RulesFile;
use crate::target::Target;
use crate::wiring::{self, Wiring};

/// A coding agent that crosslore can be wired into.
pub struct Agent {
    /// As typed on the command line.
    pub name: &'static str,
    pub title: &'static str,
    /// What else people call it.
    pub(crate) aliases: &'static [&'static str],
    pub(crate) executables: &'static [&'static str],
    /// Those that show that it is present, its config folder first.
    pub(crate) folders: &'static [Folder],
    pub(crate) files: &'static [File],
    /// Its global instruction files. With none, it gets the rules in its briefing.
    pub(crate) rules: &'static [RulesFile],
    pub(crate) history: &'static [History],
    pub(crate) memory: Option<OwnMemory>,
    /// What opens a variable in its config, which a path of ours must not contain.
    pub(crate) expands: &'static [&'static str],
    /// Whether the user must trust each hook before it runs.
    pub(crate) reviews_hooks: bool,
    /// What to say on installing if this is missing from the config folder.
    pub(crate) note_without: Option<(&'static str, &'static str)>,
}

impl Agent {
    /// What the catalog's entries start from.
    pub(crate) const PLAIN: Self = Self {
        name: "",
        title: "",
        aliases: &[],
        executables: &[],
        folders: &[],
        files: &[],
        rules: &[],
        history: &[],
        memory: None,
        expands: &[],
        reviews_hooks: false,
        note_without: None,
    };

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.name, self.title]
            .into_iter()
            .chain(self.aliases.iter().chain(self.executables).copied())
    }

    /// Whether a folder or an executable of its is found.
    pub fn is_present(&self, machine: &Machine) -> bool {
        self.folders.iter().any(|&folder| machine.folder(folder).is_dir())
            || self.executables.iter().any(|name| !machine.executables(name.as_ref()).is_empty())
    }

    pub fn config_folder(&self, machine: &Machine) -> PathBuf {
        machine.folder(self.folders[0])
    }

    /// The existing folders and files that hold its transcripts, the one in use first.
    pub fn history(&self, machine: &Machine) -> Vec<PathBuf> {
        self.history.iter().flat_map(|history| history.paths(machine)).collect()
    }

    pub(crate) fn files(&self, machine: &Machine) -> impl Iterator<Item = &'static File> {
        self.files.iter().filter(|file| !file.needs_folder || machine.folder(file.folder).is_dir())
    }

    /// Whether it can call a team server's tools.
    pub fn takes_remote(&self) -> bool {
        self.files.iter().flat_map(|file| file.parts).any(|part| part.suits_remote())
    }

    /// Reads the agent's files and reports what keeps crosslore from working there.
    pub fn inspect(&self, machine: &Machine, target: &Target) -> Wiring {
        wiring::inspect(self, machine, target)
    }

    /// Whether its own config runs our hooks. A hook may ask, so other files are not read.
    #[doc(hidden)]
    pub fn runs_hooks(&self, machine: &Machine) -> bool {
        let holds_hooks = |file: &&File| file.parts.iter().any(|part| part.title() == "hooks");
        self.files(machine).filter(holds_hooks).any(|file| {
            let draft = file.open_main(machine, &Receipt::default(), self.name);
            draft.is_ok_and(|draft| file.find(&draft, self.name).iter().any(|it| it.hook.is_some()))
        })
    }

    /// A remote entry names no store, so it counts for any.
    pub(crate) fn is_wired_to(&self, store: &Path, machine: &Machine) -> bool {
        self.files(machine).any(|file| {
            file.open_main(machine, &Receipt::default(), self.name).is_ok_and(|draft| {
                let found = file.find(&draft, self.name);
                found.iter().any(|found| wiring::is_same(&found.target.store, store))
                    || file.find_remote(&draft).is_some()
            })
        })
    }
}
