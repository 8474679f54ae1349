//! Checks one of a server's chains, row by row. The server and its members use the same words.

use std::collections::HashMap;

use super::Effect;
use super::admin::Entry;
use super::wire::{Head, Numbered};
use crate::id::sha256_hex;
use crate::log::Header;

pub struct Walk {
    /// What a row is called.
    noun: String,
    /// As the server gave it when the walk began. Rows may have been added since.
    end: Head,
    last: Head,
    faults: Vec<(i64, String)>,
    /// Each version's number and fact, and whether it has its body.
    versions: Vec<(i64, String, bool)>,
    /// The number of each fact's first erasure.
    erasures: HashMap<String, i64>,
}

impl Walk {
    pub fn new(noun: &str, end: &Head) -> Self {
        let (last, faults, versions, erasures) = Default::default();
        Self { noun: noun.into(), end: end.clone(), last, faults, versions, erasures }
    }

    pub fn entry(&mut self, entry: &Entry) {
        let Entry { seq, at, actor, key, action, subject, chain } = entry;
        let link = Head { seq: *seq, chain: chain.clone() };
        self.step(link, &Entry::digest(key, action, subject), actor, at.as_millisecond());
    }

    /// Gives the event's fact and effect, if its header is whole. A sealed body has no hash.
    pub fn event(&mut self, event: &Numbered, is_sealed: bool) -> Option<(String, Effect)> {
        let Numbered { seq, id, header, body, author, received_at, .. } = event;
        self.step(event.head(), id, author, *received_at);
        let parsed = serde_json::from_str::<Header>(header).ok();
        let Some(header) = parsed.filter(|_| sha256_hex(header.as_bytes()) == *id) else {
            self.fault(*seq, "its header was edited");
            return None;
        };
        let hash = body.as_ref().filter(|_| !is_sealed).map(|body| sha256_hex(body.as_bytes()));
        if hash.is_some() && hash != header.body_hash {
            self.fault(*seq, "its body was edited");
        }
        let effect = Effect::of(header.action);
        match effect {
            Effect::Put => self.versions.push((*seq, header.fact.clone(), body.is_some())),
            Effect::Erase => drop(self.erasures.entry(header.fact.clone()).or_insert(*seq)),
            _ => {}
        }
        Some((header.fact, effect))
    }

    pub fn fault(&mut self, seq: i64, what: &str) {
        self.faults.push((seq, format!("{} {seq}: {what}", self.noun)));
    }

    /// The faults, in the order of their rows.
    pub fn finish(mut self) -> Vec<String> {
        self.miss_through(self.end.seq);
        for (seq, fact, has_body) in std::mem::take(&mut self.versions) {
            // What came after the end may have been read only in part.
            match self.erasures.get(&fact) {
                None if !has_body && seq <= self.end.seq => {
                    self.fault(seq, "its body is gone, and nobody erased its fact");
                }
                Some(&erasure) if has_body && erasure <= self.end.seq => {
                    self.fault(seq, "its body was kept after an erasure");
                }
                _ => {}
            }
        }
        self.faults.sort_by_key(|(seq, _)| *seq);
        self.faults.into_iter().map(|(_, fault)| fault).collect()
    }

    fn step(&mut self, link: Head, id: &str, author: &str, at: i64) {
        if link.seq <= self.last.seq {
            return self.fault(link.seq, "it is out of order");
        }
        if link.seq - 1 > self.last.seq {
            self.miss_through(link.seq - 1);
        } else if self.last.next(id, author, at) != link {
            self.fault(link.seq, "the chain breaks here; a row was edited or reordered");
        } else if link.seq == self.end.seq && link != self.end {
            self.fault(link.seq, "the chain was recorded to end with another row");
        }
        self.last = link;
    }

    fn miss_through(&mut self, seq: i64) {
        if seq > self.last.seq {
            let first = self.last.seq + 1;
            let others = if seq > first { format!(", as are all up to {seq}") } else { "".into() };
            self.fault(first, &format!("it is missing{others}"));
        }
    }
}
