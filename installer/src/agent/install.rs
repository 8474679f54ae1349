//! The plans that install crosslore in an agent, and take it out again.

use anyhow::{Result, anyhow, bail, ensure};
use crosslore_memory::redact;

use super::Agent;
use crate::draft::Drafts;
use crate::machine::Machine;
use crate::parts::Setting;
use crate::plan::Plan;
use crate::receipt::Receipt;
use crate::remote::{self, Remote};
use crate::rules::{Rules, Spread};
use crate::target::{Target, as_text};
use crate::{disk, trust};

impl Agent {
    /// Fails, naming the file, if any of the agent's files cannot be edited.
    pub fn plan_install(&self, machine: &Machine, target: &Target) -> Result<Plan> {
        self.check_paths(target)?;
        self.plan_entries(
            machine,
            &Setting { agent: self.name, os: machine.os, target, remote: None },
        )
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

    /// The team server that serves its tools, if one does.
    fn remote(&self, machine: &Machine) -> Option<Remote> {
        self.files(machine).find_map(|file| {
            file.find_remote(&file.open_main(machine, &Receipt::default(), self.name).ok()?)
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

fn left_alone(error: anyhow::Error) -> anyhow::Error {
    anyhow!("{error:#}. Nothing was changed; correct that file and run the command again")
}
