//! Keeps an agent reading the file that it fell back on until we created its own.
//!
//! The file is named in the agent's settings and not copied, so that later edits of it count.

use anyhow::Result;
use serde_json::json;

use crate::agent::File;
use crate::draft::{Draft, Drafts};
use crate::machine::Machine;

pub(crate) struct Fallback {
    /// As the agent's settings spell it.
    pub path: &'static str,
    /// With one of these variables set, the agent does not fall back.
    pub unless: &'static [&'static str],
    pub settings: &'static File,
    /// The list of further instruction files there.
    pub list: &'static str,
}

impl Fallback {
    pub(super) fn is_on(&self, machine: &Machine) -> bool {
        let is_set = |name: &&str| {
            machine.variable(name).is_some_and(|value| {
                ["1", "true"].iter().any(|yes| value.as_os_str().eq_ignore_ascii_case(yes))
            })
        };
        !self.unless.iter().any(is_set)
    }

    /// Of several settings files, the one whose list counts, for a second list would replace it.
    pub(super) fn settings<'a>(
        &self,
        agent: &str,
        machine: &Machine,
        drafts: &'a mut Drafts,
    ) -> Result<&'a mut Draft> {
        let all = self.settings.open_all(machine, drafts.receipt)?;
        let path = match all.into_iter().find(|draft| draft.get(&[self.list]).is_some()) {
            Some(draft) => draft.path,
            None => self.settings.open_main(machine, drafts.receipt, agent)?.path,
        };
        drafts.open(path, self.settings.format)
    }

    pub(super) fn position(&self, settings: &Draft) -> Result<Option<usize>> {
        Ok(settings.list(&[self.list])?.iter().rposition(|path| path == self.path))
    }

    pub(super) fn add(&self, settings: &mut Draft) -> Result<()> {
        if self.position(settings)?.is_none() {
            settings.push(&[self.list], &json!(self.path))?;
            settings.origin.get_or_insert_default().added_fallback = true;
        }
        Ok(())
    }

    pub(super) fn remove(&self, settings: &mut Draft) -> Result<()> {
        settings.origin.get_or_insert_default().added_fallback = false;
        if let Some(index) = self.position(settings)? {
            settings.remove(&[self.list, &index.to_string()])?;
        }
        Ok(())
    }
}
