//! Facts that crossed: each was said on a machine that had not heard of the other.

use anyhow::Result;

use super::Channel;
use super::plan::Plan;
use crate::facts::{Arrival, Destination, MAX_CONFLICTS};
use crate::{Fact, Trust};

/// The newest ones. Each takes a search, and a first sync may have thousands.
const MAX_COMPARED: usize = 200;

impl Channel<'_> {
    /// Flags each fact that is about to leave against those that came since it was said. None is
    /// retired, as neither speaker meant to correct the other. Says whether any was flagged.
    pub(super) fn flag_crossings(&self, plan: &Plan) -> Result<bool> {
        let mut leaving: Vec<_> =
            plan.facts.iter().chain(plan.cleaned.iter().map(|it| &it.0)).collect();
        leaving.retain(|fact| fact.filing.is_mine && fact.trust != Trust::Observed);
        leaving.sort_by_key(|fact| fact.updated_at);
        let mut is_any_flagged = false;
        for fact in leaving.into_iter().rev().take(MAX_COMPARED) {
            let crossed = self.store.read(|| self.crossed_by(fact))?;
            if !crossed.is_empty() {
                is_any_flagged = true;
                self.store.write(|| self.flag(fact, &crossed))?;
            }
        }
        Ok(is_any_flagged)
    }

    fn crossed_by(&self, fact: &Fact) -> Result<Vec<String>> {
        let (destination, at) = (Destination::Known(fact), fact.updated_at);
        let said = Arrival { destination, body: fact.body(), at, turn: None };
        let since = format!("{} AND seq > {}", self.holds(), fact.filing.seq);
        let mut crossed = Vec::new();
        for other in self.store.at_odds(&since, &said)? {
            let is_flagged = said.body.conflicts.contains(&other.id)
                || other.filing.body.conflicts.contains(&fact.id);
            if !is_flagged && self.records(&other.id)?.contains_key(&other.filing.event) {
                crossed.push(other.id);
            }
        }
        Ok(crossed)
    }

    fn flag(&self, fact: &Fact, crossed: &[String]) -> Result<()> {
        let is_unchanged = |now: &Fact| now.filing.event == fact.filing.event && now.is_live();
        if !self.store.fact_at(fact.filing.seq)?.as_ref().is_some_and(is_unchanged) {
            return Ok(());
        }
        let mut body = fact.body();
        body.conflicts.extend(crossed.iter().take(MAX_CONFLICTS).cloned());
        self.store.revise(fact, &body, fact.updated_at).map(drop)
    }
}
