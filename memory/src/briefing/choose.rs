//! Chooses the facts of a briefing.

use std::collections::HashSet;

use anyhow::Result;

use super::instructions::Instructions;
use super::occasion::Sections;
use super::render::{Entry, Room};
use super::{BriefingRequest, Occasion};
use crate::facts::one_of_each_group;
use crate::search::any_of;
use crate::{Fact, Place, Project, Status, Store};

/// A fact about the subfolder or the branch outweighs one that is about a month fresher.
const NEARBY: f64 = 1.7;
const STALE: f64 = 0.15;

impl Store {
    /// Best first, except that the newer fact of a conflict comes just before the older.
    pub(super) fn choose(
        &self,
        project: &Project,
        request: &BriefingRequest,
        sections: &Sections,
    ) -> Result<Vec<Entry>> {
        let instructions = Instructions::new(request.instructions);
        let is_told = |fact: &Fact| match fact.filing.body.expires {
            // A shared handoff, which the session may be given first-hand.
            Some(_) => {
                let first_hand = sections.handoff.as_ref().map(|handoff| &handoff.session);
                request.occasion == Occasion::Subagent || first_hand == fact.session.as_ref()
            }
            None => {
                instructions.already_say(fact)
                    || request.agent.is_some_and(|agent| self.is_known_to(fact, agent))
            }
        };
        // Enough for most briefings. Only a store whose best facts are left out or stale needs
        // more.
        let mut depth = request.tokens / 10;
        loop {
            let (ranked, is_all) = self.best_facts(project, depth)?;
            let ids: HashSet<_> = ranked.iter().map(|fact| fact.id.as_str()).collect();
            let mut conflicts = self.conflicts_of(project, |id| ids.contains(id))?;
            conflicts.retain(|pair| {
                pair.newer.status == Status::Active && pair.older.status == Status::Active
            });
            let (mut room, mut told) = (Room::new(request, sections), HashSet::new());
            let mut chosen = Vec::new();
            for fact in ranked.into_iter().filter(|fact| !is_told(fact)) {
                let mut entries = match conflicts
                    .iter()
                    .find(|pair| pair.newer.id == fact.id || pair.older.id == fact.id)
                {
                    Some(pair) => vec![
                        Entry::new(pair.newer.clone()),
                        Entry::after(pair.older.clone(), &pair.newer),
                    ],
                    None => vec![Entry::new(fact)],
                };
                entries.retain(|entry| !told.contains(&entry.fact.id));
                if entries.len() > 1 {
                    self.appraise(project, entries.iter_mut().map(|entry| &mut entry.fact))?;
                }
                if room.take(&entries) {
                    told.extend(entries.iter().map(|entry| entry.fact.id.clone()));
                    chosen.extend(entries);
                }
            }
            let is_good = room.is_nearly_full()
                && !chosen.iter().any(|entry| entry.fact.stale && !entry.fact.pinned);
            if is_all || is_good || depth > request.tokens {
                return Ok(chosen);
            }
            depth = depth * 4 + 1;
        }
    }

    /// The best `limit` by the index's rank and those about this place, by their true weight. Also
    /// says whether that is all of them.
    fn best_facts(&self, project: &Project, limit: usize) -> Result<(Vec<Fact>, bool)> {
        let active = format!("status = 'active' AND standing = 'current' AND {}", self.unexpired());
        let best = format!("ORDER BY rank DESC, seq DESC LIMIT {limit}");
        let (mut facts, mut is_all) = (Vec::new(), true);
        // One query for each space, since each can then stop early in its index.
        for space in project.spaces() {
            let found = self.select(&format!("space = ? AND {active} {best}"), [space])?;
            is_all &= found.len() < limit;
            facts.extend(found);
        }
        let (folder, branch) =
            (project.place.subfolder_name(), project.place.topic_branch().unwrap_or_default());
        if let Some(names) = any_of(&[&folder, branch]).filter(|_| !is_all) {
            let nearby = "SELECT seq FROM versions WHERE folder = ?1 UNION ALL SELECT seq
                          FROM versions WHERE branch = ?2
                          UNION ALL SELECT rowid FROM fact_words WHERE fact_words MATCH ?3";
            let condition =
                format!("seq IN ({nearby}) AND +{} AND {active} {best}", project.holds());
            facts.extend(self.select(&condition, (&folder, branch, names))?);
        }
        self.appraise(project, &mut facts)?;
        let now = self.now();
        let mut weighed: Vec<_> =
            facts.into_iter().map(|fact| (weight(&fact, &project.place, now), fact)).collect();
        weighed.sort_by(|(a_weight, a), (b_weight, b)| {
            (b.filing.body.leads().cmp(&a.filing.body.leads()))
                .then(b_weight.total_cmp(a_weight))
                .then(b.filing.seq.cmp(&a.filing.seq))
        });
        Ok((one_of_each_group(weighed.into_iter().map(|(_, fact)| fact).collect()), is_all))
    }
}

fn weight(fact: &Fact, place: &Place, now: jiff::Timestamp) -> f64 {
    let (body, here) = (&fact.filing.body, place.subfolder_name() + "/");
    let is_here = |path: &String| {
        let path = format!("{}/", path.trim_end_matches('/'));
        here != "/" && (path.starts_with(&here) || here.starts_with(&path))
    };
    let is_in_folder = body.folder.iter().chain(&body.paths).any(is_here);
    let is_on_branch = place
        .topic_branch()
        .is_some_and(|branch| body.branch.as_deref() == Some(branch) || body.text.contains(branch));
    let factors = [(is_in_folder, NEARBY), (is_on_branch, NEARBY), (fact.stale, STALE)];
    factors
        .iter()
        .filter(|factor| factor.0)
        .fold(fact.filing.upkeep.weight(body, now), |weight, factor| weight * factor.1)
}
