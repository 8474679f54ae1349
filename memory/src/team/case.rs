//! All that is known of one fact, here and on a channel's server.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::Channel;
use super::exchanged::{Record, State};
use crate::log::{self, Action, Entry};
use crate::{Fact, Status};

pub(super) struct Case {
    pub space: i64,
    /// Puts first, since the rest go only where they do.
    pub entries: Vec<Entry>,
    pub versions: Vec<Fact>,
    pub records: HashMap<String, Record>,
    /// The events that the server has had, or is about to.
    pub shared: HashSet<String>,
}

impl Channel<'_> {
    pub(super) fn case(&self, space: i64, fact: &str) -> Result<Case> {
        let mut entries = log::entries_of(&self.store.memory, space, fact)?;
        entries.sort_by_key(|entry| (entry.header.action != Action::Put, entry.seq));
        let versions = self.store.select("fact = ? AND +space = ?", (fact, space))?;
        let records = self.records(fact)?;
        let had = records.iter().filter(|(_, record)| record.author.is_some());
        let shared = had.map(|(id, _)| id.clone()).collect();
        Ok(Case { space, entries, versions, records, shared })
    }
}

impl Case {
    pub fn state(&self, entry: &Entry) -> Option<State> {
        self.records.get(&entry.id).map(|record| record.state)
    }

    pub fn active(&self, put: &Entry) -> Option<&Fact> {
        self.versions.iter().find(|it| it.filing.event == put.id && it.status == Status::Active)
    }

    pub fn follows_shared(&self, entry: &Entry) -> bool {
        entry.header.replaces.iter().any(|id| self.shared.contains(id))
    }

    /// The puts that a forbidden erasure retires. The team may bring the fact back with a later
    /// one, unless the server had once taken that erasure.
    pub fn retired_instead(&self, erasure: &Entry) -> impl Iterator<Item = (i64, String, String)> {
        let Record { since, author, .. } = &self.records[&erasure.id];
        let puts = self.entries.iter().filter(|entry| entry.header.action == Action::Put);
        puts.filter(move |put| author.is_some() || put.header.at.min(put.received_at) <= *since)
            .map(|put| (self.space, put.header.fact.clone(), put.id.clone()))
    }
}
