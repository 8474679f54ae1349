//! Folds the events of a fact into its versions.
//!
//! A put is live unless some event names it in `replaces` or its fact is erased. The result depends
//! on which events are present, never on their order.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::{Action, Body, Entry, is_erased};
use crate::Status;
use crate::vocabulary::vocabulary;

vocabulary! {
    /// Where a version stands among those of its fact.
    pub(crate) Standing as "standing" {
        /// The one that is shown: the newest live version, or the newest of all if none is live.
        Current = "current",
        /// Live too, after concurrent edits.
        Rival = "rival",
        Past = "past",
    }
}

pub(crate) struct Folded<'a> {
    pub versions: Vec<Version<'a>>,
    pub created_at: Timestamp,
    /// When the fact was last written or confirmed.
    pub affirmed_at: Timestamp,
    pub confirmations: u32,
}

pub(crate) struct Version<'a> {
    pub entry: &'a Entry,
    pub body: &'a Body,
    /// Whose words these are. To pin or relabel a fact does not make them one's own.
    pub author: &'a str,
    pub standing: Standing,
    pub status: Status,
}

/// `replaced` holds the ids that any event of the space names. An erased fact folds to nothing.
pub(crate) fn fold<'a>(entries: &'a [Entry], replaced: &BTreeSet<&str>) -> Option<Folded<'a>> {
    if is_erased(entries) {
        return None;
    }
    let with_action = |action| entries.iter().filter(move |entry| entry.header.action == action);
    let is_live = |entry: &Entry| !replaced.contains(entry.id.as_str());
    let puts = || with_action(Action::Put).filter_map(|entry| Some((entry, entry.body.as_ref()?)));
    let (current, _) =
        puts().max_by_key(|(entry, _)| (is_live(entry), entry.header.at, &entry.id))?;

    // Whoever brings back words that were retired answers for them.
    let mut unretired: BTreeMap<_, _> = puts().map(|put| (&put.0.id, put)).collect();
    for id in with_action(Action::Retract).flat_map(|entry| &entry.header.replaces) {
        unretired.remove(id);
    }
    let versions = puts().map(|(entry, body)| {
        let standing = match (entry.id == current.id, is_live(entry)) {
            (true, _) => Standing::Current,
            (false, true) => Standing::Rival,
            (false, false) => Standing::Past,
        };
        Version {
            entry,
            body,
            author: &first_to_say(entry, body, &unretired).author,
            standing,
            status: if is_live(entry) { body.status } else { Status::Retired },
        }
    });
    let weeks: BTreeSet<_> =
        with_action(Action::Confirm).map(|entry| (&entry.author, week(entry.header.at))).collect();
    Some(Folded {
        versions: versions.collect(),
        created_at: puts().map(|(entry, _)| entry.header.at).min()?,
        affirmed_at: with_action(Action::Confirm)
            .map(|entry| entry.header.at)
            .fold(current.header.at, Ord::max),
        confirmations: weeks.len() as u32,
    })
}

/// Goes back from `entry` through the `versions` that have its words.
fn first_to_say<'a>(
    entry: &'a Entry,
    body: &Body,
    versions: &BTreeMap<&String, (&'a Entry, &Body)>,
) -> &'a Entry {
    let earlier = |later: &&Entry| {
        let mut replaced = later.header.replaces.iter().filter_map(|id| versions.get(id));
        replaced.find(|(_, old)| old.text == body.text && old.why == body.why).map(|put| put.0)
    };
    // The bound is for a damaged log, whose events could name each other.
    std::iter::successors(Some(entry), earlier).take(versions.len() + 1).last().unwrap_or(entry)
}

/// A person confirms a fact at most once in each of these.
pub(crate) fn week(at: Timestamp) -> i64 {
    at.as_second().div_euclid(7 * 24 * 3600)
}
