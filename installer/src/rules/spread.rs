//! Brings an agent's instruction files in line with the rules.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Rules, RulesFile, block};
use crate::agent::Agent;
use crate::catalog::agents;
use crate::disk;
use crate::draft::{Draft, Drafts, Format};
use crate::git;
use crate::machine::Machine;

const LEFT_BEHIND: &str = "still has a block that you should delete";

/// How the rules reach an agent. Without a file, or with a hindrance, that is by its briefing.
#[derive(Debug, Default)]
pub struct Delivery {
    /// Those that hold the rules.
    pub files: Vec<PathBuf>,
    /// Why a file was left as it is, as clauses.
    pub hindrances: Vec<String>,
}

impl Delivery {
    pub fn is_by_briefing(&self) -> bool {
        self.files.is_empty() || !self.hindrances.is_empty()
    }
}

pub(crate) struct Spread<'a> {
    pub rules: &'a Rules,
    pub machine: &'a Machine,
    /// Once the plan has been applied.
    pub is_wired: &'a dyn Fn(&Agent) -> bool,
}

impl Spread<'_> {
    /// Adds, updates or removes the block in each of `agent`'s files.
    pub(crate) fn to(&self, agent: &Agent, drafts: &mut Drafts) -> Result<Delivery> {
        let mut delivery = Delivery::default();
        for file in agent.rules {
            let is_wanted =
                !self.rules.is_empty() && (self.is_wired)(agent) && file.is_read(self.machine);
            match self.edit(agent, file, is_wanted, drafts)? {
                Some(hindrance) => delivery.hindrances.push(hindrance),
                None => delivery.files.extend(is_wanted.then(|| file.path(self.machine))),
            }
        }
        Ok(delivery)
    }

    /// Returns what keeps the file from being as it should.
    fn edit(
        &self,
        agent: &Agent,
        file: &RulesFile,
        is_wanted: bool,
        drafts: &mut Drafts,
    ) -> Result<Option<String>> {
        let path = file.path(self.machine);
        let shown = path.display();
        if let Err(error) = disk::read(&path) {
            let reason = format!("{shown} cannot be edited: {error:#}");
            return Ok(match block::is_in(&path) {
                true => Some(format!("{reason}, and {LEFT_BEHIND}")),
                false => is_wanted.then_some(reason),
            });
        }
        let mut draft = drafts.open(path.clone(), Format::Markdown)?.clone();
        let old = block::body(&draft.text)
            .with_context(|| format!("the markers in {shown} are broken"))?;
        let mut hindrance = self.revise(&mut draft, old.as_deref())?;

        let is_changed = draft.text != drafts.open(path.clone(), Format::Markdown)?.text;
        if is_changed && let Some(reason) = self.protection(&path) {
            let is_current = |body: &String| self.rules.are_in(body, file.imports, self.machine);
            return Ok(match old {
                Some(body) if is_wanted && is_current(&body) => None,
                Some(_) => Some(format!("{reason}, and {LEFT_BEHIND}")),
                None => is_wanted.then_some(reason),
            });
        }
        if let Some(fallback) = &file.hides {
            let is_ours = draft.origin.as_ref().is_some_and(|origin| origin.was_missing);
            let protection = |settings: &Draft| self.protection(&disk::real_path(&settings.path));
            let settings = fallback.settings(agent.name, self.machine, drafts)?;
            if !(is_wanted && is_ours && fallback.is_on(self.machine)) {
                let is_added = settings.origin.as_ref().is_some_and(|origin| origin.added_fallback);
                // An uninstall edits the settings in any case.
                if is_added && (!(self.is_wired)(agent) || protection(settings).is_none()) {
                    fallback.remove(settings)?;
                }
            } else if fallback.position(settings)?.is_none() {
                match protection(settings) {
                    Some(reason) => {
                        return Ok(Some(format!(
                            "{shown} would hide {}, and {reason}",
                            fallback.path
                        )));
                    }
                    None => fallback.add(settings)?,
                }
            }
        }
        *drafts.open(path, Format::Markdown)? = draft;
        Ok(hindrance.take_if(|_| is_wanted))
    }

    /// Gives the file the block that suits all who read it. Returns why it has no room for one.
    fn revise(&self, draft: &mut Draft, old: Option<&str>) -> Result<Option<String>> {
        let readers = self.readers(&draft.path);
        let mut hindrance = None;
        if let Some(room) = readers.iter().map(|file| file.max_characters).min() {
            let body = &self.rules.body(readers.iter().all(|file| file.imports), self.machine);
            let mut revised = draft.clone();
            if old != Some(body) {
                block::put(&mut revised, body)?;
            }
            if revised.text.chars().count() <= room {
                revised.is_released = false;
                *draft = revised;
                return Ok(None);
            }
            hindrance = Some(format!("{} may have only {room} characters", draft.path.display()));
        }
        block::remove(draft)?;
        draft.is_released = true;
        Ok(hindrance)
    }

    /// What `path` is to each agent that should find the rules there.
    fn readers(&self, path: &Path) -> Vec<&'static RulesFile> {
        let files = agents().iter().filter(|_| !self.rules.is_empty()).flat_map(|agent| {
            agent.rules.iter().filter(move |file| {
                file.path(self.machine) == path
                    && file.is_read(self.machine)
                    && (self.is_wired)(agent)
            })
        });
        files.collect()
    }

    /// Why a file is not ours to change.
    fn protection(&self, path: &Path) -> Option<String> {
        if git::tracks(path, self.machine) {
            return Some(format!("{} is tracked by git", path.display()));
        }
        let is_read_only = path.metadata().is_ok_and(|file| file.permissions().readonly());
        is_read_only.then(|| format!("{} is read-only", path.display()))
    }
}
