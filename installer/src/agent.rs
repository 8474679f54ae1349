//! An agent described as data, and the plans that follow from the description.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use crosslore_memory::redact;

use crate::draft::{Draft, Drafts, Format};
use crate::machine::{Folder, Machine, descend};
use crate::own_memory::OwnMemory;
use crate::parts::{Found, Part, Setting};
use crate::plan::Plan;
use crate::receipt::Receipt;
use crate::remote::{self, Remote};
use crate::rules::{Rules, RulesFile, Spread};
use crate::target::{Target, as_text};
use crate::wiring::{self, Obstacle, Wiring};
use crate::{disk, trust};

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

/// Where an agent keeps its transcripts.
pub(crate) struct History {
    pub folder: Folder,
    /// A variable that names one more, from that folder.
    pub variable: Option<&'static str>,
    /// A `*` stands for any text.
    pub names: &'static [&'static str],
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

    /// Fails, naming the file, if any of the agent's files cannot be edited.
    pub fn plan_install(&self, machine: &Machine, target: &Target) -> Result<Plan> {
        self.check_paths(target)?;
        self.plan_entries(
            machine,
            &Setting { agent: self.name, os: machine.os, target, remote: None },
        )
    }

    /// Whether it can call a team server's tools.
    pub fn takes_remote(&self) -> bool {
        self.files.iter().flat_map(|file| file.parts).any(|part| part.suits_remote())
    }

    /// Points the tools at a team server. Hooks are neither added nor removed.
    pub fn plan_remote(&self, machine: &Machine, target: &Target, remote: &Remote) -> Result<Plan> {
        ensure!(
            self.takes_remote(),
            "its config cannot name a server by URL; run `crosslore join URL` in the project, and \
             then `crosslore install {}` without --remote",
            self.name
        );
        let remote = Some(remote);
        self.plan_entries(machine, &Setting { agent: self.name, os: machine.os, target, remote })
    }

    fn plan_entries(&self, machine: &Machine, setting: &Setting) -> Result<Plan> {
        let (target, is_remote) = (setting.target, setting.remote.is_some());
        let (receipt, old_remote) = (Receipt::load(&target.store), self.remote(machine));
        let (mut drafts, mut notes, mut closed) = (Vec::new(), Vec::new(), Vec::new());
        for file in self.files(machine).filter(|file| file.parts(is_remote).next().is_some()) {
            let mut draft = file.open_main(machine, &receipt, self.name).map_err(left_alone)?;
            // A file that a remote install gave only a permission has its record already.
            let is_recorded = draft.origin.as_ref().is_some_and(|it| it.added_permission.is_some())
                && old_remote.is_some();
            if !file.is_wired(&draft, self.name) && !is_recorded {
                draft.mark_origin();
            }
            file.parts(is_remote)
                .try_for_each(|part| part.install(&mut draft, setting))
                .map_err(left_alone)?;
            if draft.holds_key {
                if let Some(risk) = remote::risk_of_commit(&draft.path, machine) {
                    bail!("{}; {}", risk.what, risk.fix);
                }
                closed.extend(disk::is_shared(&draft.path).then(|| draft.path.clone()));
            }
            notes.extend(file.obstacles.iter().filter_map(|obstacle| obstacle.check(&draft, self)));
            drafts.push(draft);
        }
        notes.extend(trust::problems(self, &drafts));
        let mut notes: Vec<_> = notes
            .iter()
            .map(|problem| format!("{}. To fix it, {}.", problem.what, problem.fix))
            .collect();
        notes.extend(closed.iter().map(|path| {
            format!("With the key in it, {} is made readable by you alone.", path.display())
        }));
        notes.extend(old_remote.filter(|_| !is_remote).map(|Remote { url, .. }| {
            format!("Without --remote, its tools no longer go to {}.", redact(&url))
        }));
        if let Some((missing, note)) = self.note_without.filter(|_| !is_remote) {
            let is_news = drafts.iter().any(|draft| draft.is_new_to_us);
            notes.extend(
                (is_news && !self.config_folder(machine).join(missing).exists())
                    .then(|| note.to_owned()),
            );
        }
        let mut drafts = Drafts { receipt: &receipt, all: drafts };
        let rules = Rules::load(&target.store).map_err(left_alone)?;
        if !rules.is_empty() {
            let is_wired =
                |agent: &Self| agent.name == self.name || agent.is_wired_to(&target.store, machine);
            let spread = Spread { rules: &rules, machine, is_wired: &is_wired };
            let hindrances = spread.to(self, &mut drafts).map_err(left_alone)?.hindrances;
            let outcome = if is_remote {
                "may not get your rules"
            } else {
                "gets your rules in its briefing"
            };
            notes.extend(hindrances.iter().map(|why| format!("It {outcome}, because {why}.")));
        }
        Ok(Plan::new(drafts, &target.store, notes))
    }

    /// Removes our entries whichever binary and store they name; `target` only locates the receipt.
    pub fn plan_uninstall(&self, machine: &Machine, target: &Target) -> Result<Plan> {
        let receipt = Receipt::load(&target.store);
        let mut drafts = Drafts::new(&receipt);
        let rules = Rules::load(&target.store).unwrap_or_else(|_| Rules::none(&target.store));
        let is_wired =
            |agent: &Self| agent.name != self.name && agent.is_wired_to(&target.store, machine);
        let spread = Spread { rules: &rules, machine, is_wired: &is_wired };
        let hindrances = spread.to(self, &mut drafts).map_err(left_alone)?.hindrances;
        let mut notes: Vec<_> = hindrances.iter().map(|what| format!("{what}.")).collect();
        for file in self.files(machine) {
            for path in file.paths(machine) {
                let draft = drafts.open(path, file.format).map_err(left_alone)?;
                draft.is_released = true;
                let others = trust::positions_of_others(self, draft);
                file.parts
                    .iter()
                    .rev()
                    .try_for_each(|part| part.uninstall(draft, self.name))
                    .map_err(left_alone)?;
                if others != trust::positions_of_others(self, draft) {
                    notes.push(trust::shift_note(self, draft));
                }
            }
        }
        Ok(Plan::new(drafts, &target.store, notes))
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

    /// The team server that serves its tools, if one does.
    fn remote(&self, machine: &Machine) -> Option<Remote> {
        self.files(machine).find_map(|file| {
            file.find_remote(&file.open_main(machine, &Receipt::default(), self.name).ok()?)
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

impl History {
    fn paths(&self, machine: &Machine) -> Vec<PathBuf> {
        let folder = machine.folder(self.folder);
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut present: Vec<_> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        present.sort();
        let listed = self.names.iter().flat_map(|pattern| {
            present.iter().filter(move |name| match pattern.split_once('*') {
                Some((start, end)) => name.starts_with(start) && name.ends_with(end),
                None => name == pattern,
            })
        });
        let chosen =
            self.variable.and_then(|name| machine.variable(name)).map(|path| folder.join(path));
        let others =
            listed.map(|name| folder.join(name)).filter(|path| Some(path) != chosen.as_ref());
        chosen.clone().into_iter().chain(others).filter(|path| path.exists()).collect()
    }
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

    fn is_wired(&self, draft: &Draft, agent: &str) -> bool {
        !self.find(draft, agent).is_empty() || self.find_remote(draft).is_some()
    }

    pub(crate) fn parts(&self, only_remote: bool) -> impl Iterator<Item = &'static dyn Part> {
        self.parts.iter().copied().filter(move |part| !only_remote || part.suits_remote())
    }

    fn paths(&self, machine: &Machine) -> Vec<PathBuf> {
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

fn left_alone(error: anyhow::Error) -> anyhow::Error {
    anyhow!("{error:#}. Nothing was changed; correct that file and run the command again")
}
