//! What a node does unasked. It keeps a mirror of every project in step with the ledger, so that an
//! erasure on any node leaves this one's files, and gives new facts their vectors.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use crosslore_memory::Fault;
use crosslore_memory::team::wire::Head;

use super::Node;
use crate::team::ledger::Progress;
use crate::team::lock;

pub struct Upkeep {
    node: Arc<Node>,
    /// By project id: the head at which nothing was left to do.
    settled: HashMap<String, Head>,
}

impl Upkeep {
    pub fn new(node: Arc<Node>) -> Self {
        Self { node, settled: HashMap::new() }
    }

    /// Says whether work is left. One project's failure holds up no other.
    pub fn run(&mut self) -> Result<bool> {
        let projects = self.node.ledger.progress()?;
        let (mut is_left, mut outcome) = (false, self.node.ledger.purge_if_soiled());
        for progress @ Progress { project_id: id, head, .. } in &projects {
            let is_wanted = lock(&self.node.mirrors).get(id).is_some_and(|it| it.wants_tending());
            if !is_wanted && self.settled.get(id) == Some(head) {
                continue;
            }
            self.settled.remove(id);
            match self.tend(progress).with_context(|| format!("project {id}")) {
                Ok(true) => is_left = true,
                Ok(false) => drop(self.settled.insert(id.clone(), head.clone())),
                Err(error) => outcome = Err(error),
            }
        }
        let ids: HashSet<_> = projects.iter().map(|project| project.project_id.as_str()).collect();
        self.settled.retain(|id, _| ids.contains(id.as_str()));
        // Held to the end, so that no mirror is opened in a folder that is being removed.
        let mut open = lock(&self.node.mirrors);
        open.retain(|_, mirrors| Arc::strong_count(mirrors) > 1 || !mirrors.is_idle());
        self.node.folder.sweep(|id| ids.contains(id) || open.contains_key(id))?;
        outcome.map(|()| is_left)
    }

    fn tend(&self, Progress { project_id: id, project, .. }: &Progress) -> Result<bool> {
        let node = &self.node;
        let mirrors = node.mirrors_of(id, project)?;
        let outcome = mirrors.tend(&node.ledger);
        if mirrors.is_damaged()
            || outcome.as_ref().err().and_then(Fault::of) == Some(Fault::Damaged)
        {
            let mut open = lock(&node.mirrors);
            open.remove(id);
            std::fs::remove_dir_all(node.folder.of(id))?;
            return Ok(true);
        }
        outcome
    }
}
