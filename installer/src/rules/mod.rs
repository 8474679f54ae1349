//! One text of the user's, kept in the global instruction file of every installed agent.
//!
//! Nothing records which agent has it. An agent whose file lacks the current block, for whatever
//! reason, is told the rules in its briefing.

mod block;
mod fallback;
mod file;
mod spread;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub(crate) use fallback::Fallback;
pub(crate) use file::RulesFile;
pub use spread::Delivery;
pub(crate) use spread::Spread;

use crate::agent::Agent;
use crate::catalog::agents;
use crate::disk;
use crate::draft::{Drafts, Format};
use crate::machine::Machine;
use crate::plan::Plan;
use crate::receipt::Receipt;

/// Some 16,000 tokens, in every request of every agent.
const MAX_KIB: usize = 64;

/// The user's rules, which may be empty.
pub struct Rules {
    /// With `\n` between lines, and none at the end.
    text: String,
    /// Those of the user's teams that they chose to have in the files too, after their own.
    team: String,
    store: PathBuf,
}

impl Rules {
    /// Where a store keeps them.
    pub fn file(store: &Path) -> PathBuf {
        store.join("rules.md")
    }

    pub fn team_file(store: &Path) -> PathBuf {
        store.join("team-rules.md")
    }

    pub fn new(store: &Path, text: &str) -> Result<Self> {
        ensure!(text.len() <= MAX_KIB << 10, "the rules are over {MAX_KIB} KiB; shorten them");
        let lines = text.trim_start_matches('\u{feff}').trim_end().lines();
        let lines: Vec<_> = lines.skip_while(|line| line.trim().is_empty()).collect();
        if let Some(marker) = text.lines().position(block::is_marker) {
            anyhow::bail!(
                "line {} is one of crosslore's own markers; take the markers out of the rules",
                marker + 1
            );
        }
        let team = std::fs::read_to_string(Self::team_file(store)).unwrap_or_default();
        let team: Vec<_> = team.trim().lines().filter(|line| !block::is_marker(line)).collect();
        Ok(Self { text: lines.join("\n"), team: team.join("\n"), store: store.into() })
    }

    pub fn load(store: &Path) -> Result<Self> {
        let file = Self::file(store);
        if !file.exists() {
            return Self::new(store, "");
        }
        disk::read(&file)
            .and_then(|text| Self::new(store, &text.unwrap_or_default()))
            .with_context(|| format!("could not use {}", file.display()))
    }

    pub(crate) fn none(store: &Path) -> Self {
        Self { text: String::new(), team: String::new(), store: store.into() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn team_text(&self) -> &str {
        &self.team
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.team.is_empty()
    }

    /// Whether `agent` reads them by itself. It takes a look at its files and no more.
    pub fn are_read_by(&self, agent: &Agent, machine: &Machine) -> bool {
        !agent.rules.is_empty()
            && agent.rules.iter().filter(|file| file.is_read(machine)).all(|file| {
                let body = block::body(&file.text(machine)).ok().flatten();
                body.is_some_and(|body| self.are_in(&body, file.imports, machine))
            })
    }

    /// Saves them, in the store and in the files of the agents that are wired to it.
    pub fn plan(&self, machine: &Machine) -> Result<(Plan, Vec<(&'static Agent, Delivery)>)> {
        let receipt = Receipt::load(&self.store);
        let mut drafts = Drafts::new(&receipt);
        let own = drafts.open(Self::file(&self.store), Format::Markdown)?;
        if !own.text.lines().eq(self.text.lines()) {
            own.text = self.text.lines().flat_map(|line| [line, "\n"]).collect();
            own.edits.push("~ the rules".into());
        }
        let (mut wired, others): (Vec<_>, Vec<_>) =
            agents().iter().partition(|agent| agent.is_wired_to(&self.store, machine));
        // An agent whose config is broken for now still reads the block that it was given.
        let paths = |agent: &'static Agent| agent.rules.iter().map(|file| file.path(machine));
        let covered: Vec<_> = wired.iter().flat_map(|agent| paths(agent)).collect();
        let is_left = |path: PathBuf| {
            receipt.files.contains_key(&path) && !covered.contains(&path) && block::is_in(&path)
        };
        wired.extend(others.into_iter().filter(|agent| paths(agent).any(is_left)));
        let is_wired = |agent: &Agent| wired.iter().any(|wired| wired.name == agent.name);
        let spread = Spread { rules: self, machine, is_wired: &is_wired };
        let deliveries = wired.iter().map(|&agent| Ok((agent, spread.to(agent, &mut drafts)?)));
        let deliveries = deliveries.collect::<Result<_>>()?;
        Ok((Plan::new(drafts, &self.store, Vec::new()), deliveries))
    }

    fn are_in(&self, body: &str, imports: bool, machine: &Machine) -> bool {
        [false, imports].into_iter().any(|imports| body == self.body(imports, machine))
    }

    /// What stands between the markers.
    fn body(&self, imports: bool, machine: &Machine) -> String {
        let import = self.import(machine).filter(|_| imports && !self.text.is_empty());
        let parts = [import.as_deref().unwrap_or(&self.text), &self.team];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    /// The line that has Claude Code load them, unless Markdown would garble their path.
    fn import(&self, machine: &Machine) -> Option<String> {
        let file = Self::file(&self.store);
        let (start, way) = file.strip_prefix(&machine.home).map_or(("", &*file), |way| ("~/", way));
        let way = way.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        let is_plain = way.chars().all(|c| c.is_alphanumeric() || "/.-_: ".contains(c));
        (is_plain && !way.contains("/_")).then(|| format!("@{start}{}", way.replace(' ', "\\ ")))
    }
}
