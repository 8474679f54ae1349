//! An agent described as data, and the plans that follow from the description.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};

use crate::draft::{Draft, Format};
use crate::machine::{Folder, Machine, descend};
use crate::parts::{Found, Part, Setting};
use crate::plan::Plan;
use crate::receipt::Receipt;
use crate::target::{Target, as_text};
use crate::trust;
use crate::wiring::{self, Obstacle, Wiring};

/// A coding agent that crosslore can be wired into.
pub struct Agent {
    /// As typed on the command line; also the name of its executable.
    pub name: &'static str,
    pub title: &'static str,
    pub(crate) config: Folder,
    pub(crate) files: &'static [File],
    pub(crate) history: History,
    /// What opens a variable in its config, which a path of ours must not contain.
    pub(crate) expands: &'static [&'static str],
    /// Whether the user must trust each hook before it runs.
    pub(crate) reviews_hooks: bool,
    /// What to say on installing if this is missing from the config folder.
    pub(crate) note_without: Option<(&'static str, &'static str)>,
}

/// A file that holds entries of ours.
pub(crate) struct File {
    pub folder: Folder,
    /// The names that it may have, the one that the agent ranks highest first.
    pub names: &'static [&'static str],
    /// The name for a new file.
    pub create: &'static str,
    pub format: Format,
    pub parts: &'static [&'static dyn Part],
    pub obstacles: &'static [Obstacle],
}

/// Where an agent keeps its transcripts.
pub(crate) struct History {
    pub folder: Folder,
    /// A variable that names one more, from that folder.
    pub variable: Option<&'static str>,
    /// A `*` stands for any text.
    pub names: &'static [&'static str],
}

impl Agent {
    /// Whether its config folder or its executable is found.
    pub fn is_present(&self, machine: &Machine) -> bool {
        self.config_folder(machine).is_dir() || !machine.executables(self.name.as_ref()).is_empty()
    }

    pub fn config_folder(&self, machine: &Machine) -> PathBuf {
        machine.folder(self.config)
    }

    /// The existing folders and files that hold its transcripts, the one in use first.
    pub fn history(&self, machine: &Machine) -> Vec<PathBuf> {
        let folder = machine.folder(self.history.folder);
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut present: Vec<_> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        present.sort();
        let listed = self.history.names.iter().flat_map(|pattern| {
            present.iter().filter(move |name| match pattern.split_once('*') {
                Some((start, end)) => name.starts_with(start) && name.ends_with(end),
                None => name == pattern,
            })
        });
        let chosen = self
            .history
            .variable
            .and_then(|name| machine.variable(name))
            .map(|path| folder.join(path));
        let others =
            listed.map(|name| folder.join(name)).filter(|path| Some(path) != chosen.as_ref());
        chosen.clone().into_iter().chain(others).filter(|path| path.exists()).collect()
    }

    /// Fails, naming the file, if any of the agent's files cannot be edited.
    pub fn plan_install(&self, machine: &Machine, target: &Target) -> Result<Plan> {
        self.check_paths(target)?;
        let receipt = Receipt::load(&target.store);
        let setting = Setting { agent: self.name, os: machine.os, target };
        let (mut drafts, mut notes) = (Vec::new(), Vec::new());
        for file in self.files {
            let mut draft = file.open_main(machine, &receipt, self.name).map_err(left_alone)?;
            if file.find(&draft, self.name).is_empty() {
                draft.mark_origin();
            }
            file.parts
                .iter()
                .try_for_each(|part| part.install(&mut draft, &setting))
                .map_err(left_alone)?;
            notes.extend(file.obstacles.iter().filter_map(|obstacle| obstacle.check(&draft, self)));
            drafts.push(draft);
        }
        notes.extend(trust::problems(self, &drafts));
        let mut notes: Vec<_> = notes
            .iter()
            .map(|problem| format!("{}. To fix it, {}.", problem.what, problem.fix))
            .collect();
        if let Some((missing, note)) = self.note_without {
            let is_news = drafts.iter().any(|draft| draft.is_new_to_us);
            notes.extend(
                (is_news && !self.config_folder(machine).join(missing).exists())
                    .then(|| note.to_owned()),
            );
        }
        Ok(Plan::new(drafts, false, &target.store, notes))
    }

    /// Removes our entries whichever binary and store they name; `target` only locates the receipt.
    pub fn plan_uninstall(&self, machine: &Machine, target: &Target) -> Result<Plan> {
        let receipt = Receipt::load(&target.store);
        let (mut drafts, mut notes) = (Vec::new(), Vec::new());
        for file in self.files {
            for mut draft in file.open_all(machine, &receipt).map_err(left_alone)? {
                let others = trust::positions_of_others(self, &draft);
                file.parts
                    .iter()
                    .rev()
                    .try_for_each(|part| part.uninstall(&mut draft, self.name))
                    .map_err(left_alone)?;
                if others != trust::positions_of_others(self, &draft) {
                    notes.push(trust::shift_note(self, &draft));
                }
                drafts.push(draft);
            }
        }
        Ok(Plan::new(drafts, true, &target.store, notes))
    }

    /// Reads the agent's files and reports what keeps crosslore from working there.
    pub fn inspect(&self, machine: &Machine, target: &Target) -> Wiring {
        wiring::inspect(self, machine, target)
    }

    fn check_paths(&self, target: &Target) -> Result<()> {
        for path in [as_text(&target.binary)?, as_text(&target.store)?] {
            for opener in self.expands {
                ensure!(
                    !path.contains(opener),
                    "{} would read the `{opener}` in {path} as a variable; choose a folder without it",
                    self.title
                );
            }
        }
        Ok(())
    }
}

impl File {
    pub(crate) fn find(&self, draft: &Draft, agent: &str) -> Vec<Found> {
        self.parts.iter().flat_map(|part| part.find(draft, agent)).collect()
    }

    fn open_all(&self, machine: &Machine, receipt: &Receipt) -> Result<Vec<Draft>> {
        self.names.iter().map(|name| self.open(name, machine, receipt)).collect()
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
        match existing.min_by_key(|draft| self.find(draft, agent).is_empty()) {
            Some(draft) => Ok(draft),
            None => self.open(self.create, machine, receipt),
        }
    }

    fn open(&self, name: &str, machine: &Machine, receipt: &Receipt) -> Result<Draft> {
        Draft::open(descend(&machine.folder(self.folder), name), self.format, receipt)
    }
}

fn left_alone(error: anyhow::Error) -> anyhow::Error {
    anyhow!("{error:#}. Nothing was changed; correct that file and run the command again")
}
