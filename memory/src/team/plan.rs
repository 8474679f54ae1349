//! Decides which events leave this machine.
//!
//! A fact leaves once it is active, without its earlier versions. From then on its active versions,
//! retracts, confirms and erasure follow. Where an event that stays has replaced one that the server
//! holds, a retract bridges the gap, so that the fold agrees everywhere.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use jiff::SignedDuration;

use super::Channel;
use super::case::Case;
use super::exchanged::{Record, State, UNSETTLED};
use super::local_paths::LocalPaths;
use super::wire::Role;
use crate::log::{self, Action, Body, Entry, ME};
use crate::{Fact, Scope, Status, Trust};

/// After this, whoever has a lost event gives it back under their own name.
const WAIT_FOR_AUTHOR: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Default)]
pub(super) struct Plan {
    /// By their ids: each event's `seq`, and its author if an admin gives it back.
    pub sent: HashMap<String, (i64, Option<String>)>,
    /// Versions that need a cleaner one, with what they replaced and the new body.
    pub cleaned: Vec<(Fact, Vec<String>, Body)>,
    /// What a retract must name, by space and fact.
    pub bridges: BTreeMap<(i64, String), BTreeSet<String>>,
    pub facts: Vec<Fact>,
    pub withheld: Vec<Fact>,
    pub lost: usize,
    /// Versions that are no longer true here, with their spaces and facts.
    outdated: BTreeSet<(i64, String, String)>,
}

impl Channel<'_> {
    /// For the events after `examined`, and for those that were lost or refused.
    pub(super) fn plan(&self, examined: i64) -> Result<Plan> {
        let (store, holds) = (self.store, self.holds());
        let sql = format!(
            "SELECT space, fact FROM events WHERE seq > ?2 AND +{holds} AND NOT EXISTS (
                 SELECT 1 FROM exchanged WHERE channel = ?1 AND exchanged.fact = events.fact
                 AND event = events.id AND state = 'held')
             UNION SELECT space, fact FROM events WHERE +{holds} AND fact IN (
                 SELECT fact FROM exchanged INDEXED BY unsettled WHERE channel = ?1 AND {UNSETTLED})"
        );
        let _snapshot = store.snapshot()?;
        let paths = store.local_paths(self.project, self.terms.home.as_deref())?;
        let facts: Vec<(i64, String)> =
            store.memory.rows(&sql, (self.id, examined), |row| row.try_into())?;
        let mut plan = Plan::default();
        for (space, fact) in facts {
            self.plan_fact(self.case(space, &fact)?, &paths, &mut plan)?;
        }
        for (space, fact, event) in std::mem::take(&mut plan.outdated) {
            if self.is_live_on_server(space, &fact, &event, &plan)? {
                plan.bridges.entry((space, fact)).or_default().insert(event);
            }
        }
        Ok(plan)
    }

    fn plan_fact(&self, mut case: Case, paths: &LocalPaths, plan: &mut Plan) -> Result<()> {
        let is_erased = log::is_erased(&case.entries);
        let is_erased_there = case.entries.iter().any(|entry| {
            entry.header.action == Action::Erase && case.state(entry) == Some(State::Held)
        });
        let put_off = plan.cleaned.len() + plan.withheld.len();
        let mut unsent = Vec::new();
        for entry in &case.entries {
            let record = case.records.get(&entry.id);
            let leaves = match (case.state(entry), entry.header.action) {
                (Some(State::Held), _) => continue,
                (Some(State::Forbidden), Action::Erase) => {
                    plan.outdated.extend(case.retired_instead(entry));
                    false
                }
                (Some(State::Forbidden | State::Invalid), _) => false,
                (_, Action::Erase) => !case.shared.is_empty() && !is_erased_there,
                (Some(State::Lost), Action::Retract) => !is_erased_there,
                (None, Action::Retract) => !is_erased_there && case.follows_shared(entry),
                _ if is_erased => false,
                (Some(State::Lost), _) => {
                    let leaves = record.is_some_and(|record| self.may_give_back(record));
                    plan.lost += usize::from(!leaves && case.active(entry).is_some());
                    leaves
                }
                (None, _) if entry.author != ME => false,
                (None, Action::Put) => self.lets_go(&case, entry, paths, plan)?,
                (None, action) => action == Action::Confirm && !case.shared.is_empty(),
            };
            if leaves {
                let author = record.and_then(|it| it.author.clone()).filter(|_| self.is_admin());
                plan.sent.insert(entry.id.clone(), (entry.seq, author));
                plan.facts.extend(case.active(entry).cloned());
                case.shared.insert(entry.id.clone());
            } else {
                unsent.extend(&entry.header.replaces);
            }
        }
        // A version that leaves later will say itself what it replaces.
        if plan.cleaned.len() + plan.withheld.len() == put_off {
            for event in unsent {
                let sql = "SELECT fact FROM versions WHERE event = ? AND space = ?";
                let fact = self.store.index.value(sql, (event, case.space))?;
                plan.outdated.extend(fact.map(|fact| (case.space, fact, event.clone())));
            }
        }
        Ok(())
    }

    /// Of a put of the person's that the server has never seen.
    fn lets_go(
        &self,
        case: &Case,
        put: &Entry,
        paths: &LocalPaths,
        plan: &mut Plan,
    ) -> Result<bool> {
        let active = case.active(put);
        let Some(body) = put.body.as_ref().filter(|body| body.status == Status::Active) else {
            return Ok(false);
        };
        if active.is_none() && !case.follows_shared(put) {
            return Ok(false);
        }
        if self.scope != Scope::Project {
            return Ok(true);
        }
        // It came from another team, and to pin or edit it does not make it the person's to give.
        if case.shared.is_empty() && case.entries[0].author != ME {
            return Ok(false);
        }
        let clean = paths.shareable(body);
        if self.terms.is_reviewed && !self.is_accepted(case, &clean, paths)? {
            plan.withheld.extend(active.cloned());
            return Ok(false);
        }
        let is_clean = clean == *body;
        if let Some(version) = active.filter(|_| !is_clean) {
            plan.cleaned.push((version.clone(), put.header.replaces.clone(), clean));
        }
        Ok(is_clean)
    }

    /// The person wrote these words by hand, shared them as a handoff or accepted them, or the team
    /// has them already.
    fn is_accepted(&self, case: &Case, clean: &Body, paths: &LocalPaths) -> Result<bool> {
        for version in &case.versions {
            let (event, body) = (&version.filing.event, paths.shareable(&version.filing.body));
            let sql = "SELECT 1 FROM accepted WHERE event = ?";
            if (&body.text, &body.why) == (&clean.text, &clean.why)
                && (body.agent.is_none() && body.trust == Trust::Stated
                    || body.expires.is_some()
                    || case.shared.contains(event)
                    || self.store.memory.count(sql, [event])? > 0)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_admin(&self) -> bool {
        self.scope == Scope::Project && self.terms.member.role == Role::Admin
    }

    /// The server stamps whoever sends an event, and takes another name only from an admin.
    fn may_give_back(&self, lost: &Record) -> bool {
        self.is_admin()
            || lost.author.as_ref().is_none_or(|author| *author == self.terms.member.user)
            || self.store.now().duration_since(lost.since) > WAIT_FOR_AUTHOR
    }

    /// Once `plan` is carried out. A retract that was refused is not tried again.
    fn is_live_on_server(&self, space: i64, fact: &str, event: &str, plan: &Plan) -> Result<bool> {
        let is_held = self.records(fact)?.get(event).is_some_and(|it| it.state == State::Held);
        if !is_held && !plan.sent.contains_key(event) {
            return Ok(false);
        }
        let sql = "SELECT DISTINCT by_fact FROM replaced WHERE event = ? AND space = ?";
        for by_fact in self.store.index.rows(sql, (event, space), |row| row.get::<_, String>(0))? {
            let case = self.case(space, &by_fact)?;
            let is_told = |entry: &Entry| match case.state(entry) {
                Some(State::Held) => true,
                Some(State::Forbidden | State::Invalid) => entry.header.action == Action::Retract,
                _ => plan.sent.contains_key(&entry.id),
            };
            if case
                .entries
                .iter()
                .any(|it| it.header.replaces.iter().any(|id| id == event) && is_told(it))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
