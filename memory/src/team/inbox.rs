//! Takes a server's events into the store, in one transaction with the cursor.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use super::Channel;
use super::erasures::Loss;
use super::wire::{Head, Numbered};
use crate::log::{self, Action, Entry, Event, Foreign, Header, ME};
use crate::store::timestamp;
use crate::{Fact, Scope, Trust};

#[derive(Clone, Copy, Debug, Default)]
pub struct Taken {
    /// Events that were not here before.
    pub events: usize,
    /// Facts whose words were here until now.
    pub erased: usize,
}

type Arrival<'a> = (&'a Numbered, Header);

impl Channel<'_> {
    /// Moves the cursor from `from` to `to`, and takes `events` from between them.
    pub fn take(&self, from: &Head, to: &Head, events: &[Numbered]) -> Result<Taken> {
        let (store, facts) = (self.store, by_fact(events));
        store.write(|| {
            ensure!(self.head()? == *from, "the store was replaced meanwhile; sync again");
            let (mut events, mut losses) = (0, Vec::new());
            for arrivals in &facts {
                events += self.take_fact(arrivals, &mut losses)?;
            }
            let erased = losses.len();
            self.mourn(losses)?;
            let sql = "UPDATE channels SET seq = ?, chain = ?, needs_purge = needs_purge OR ?
                       WHERE id = ?";
            store.memory.run(sql, (to.seq, &to.chain, erased > 0, self.id))?;
            Ok(Taken { events, erased })
        })
    }

    /// Returns how many events were new.
    fn take_fact(&self, arrivals: &[Arrival], losses: &mut Vec<Loss>) -> Result<usize> {
        let (store, fact) = (self.store, &arrivals[0].1.fact);
        let sql = format!("SELECT space FROM events WHERE fact = ? AND +{}", self.holds());
        let space = store.memory.value(&sql, [fact])?.unwrap_or(self.spaces[0]);
        let known = log::entries_of(&store.memory, space, fact)?;
        let erasure = arrivals.iter().find(|(_, header)| header.action == Action::Erase);
        let is_erased = erasure.is_some() || log::is_erased(&known);

        let mut events = if is_erased { self.take_bare(fact)? } else { Vec::new() };
        for (event, header) in arrivals {
            if event.body.is_none() && header.body_hash.is_some() && !is_erased {
                self.keep_bare(fact, &self.foreign(event))?;
            } else {
                events.push(self.foreign(event));
            }
        }
        let received = store.receive(space, fact, &events)?;

        for (event, header) in arrivals {
            let label = format!("event {:.8}: ", event.id);
            let flaw = received.refused.iter().find_map(|refusal| refusal.strip_prefix(&label));
            self.note_held(fact, event, flaw)?;
            if flaw.is_none() && self.spaces.len() > 1 {
                self.replace_beside(space, header)?;
            }
            // It reached the server by another way, so what was made of it here must follow.
            let bears = |it: &&Entry| it.id == event.id || it.header.action == Action::Erase;
            for entry in known.iter().filter(bears) {
                let sql = "UPDATE channels SET examined = ?1 - 1 WHERE id = ?2 AND examined >= ?1";
                store.memory.run(sql, (entry.seq, self.id))?;
            }
        }
        match erasure.filter(|_| received.is_erased) {
            Some((event, header)) => {
                self.settle_erased(fact)?;
                let (at, is_mine) = (header.at.min(store.now()), self.is_mine(event));
                let loss = Loss { versions: received.lost, at, is_mine };
                losses.extend(Some(loss).filter(|loss| !loss.versions.is_empty()));
            }
            None if received.new > 0 => self.heed_if_said_again(space, fact)?,
            None => {}
        }
        Ok(received.new)
    }

    fn is_mine(&self, event: &Numbered) -> bool {
        self.scope != Scope::Project || event.author == self.terms.member.user
    }

    fn foreign(&self, event: &Numbered) -> Foreign {
        let Numbered { id, header, body, author, received_at, .. } = event.clone();
        let author = if self.is_mine(event) { ME.into() } else { author };
        Foreign { id, header, body, author, received_at: timestamp(received_at) }
    }

    /// A put whose erasure is on a later page waits for it, since the log takes no put that has
    /// neither.
    fn keep_bare(&self, fact: &str, event: &Foreign) -> Result<()> {
        let sql = "INSERT INTO bare (channel, fact, event) VALUES (?, ?, ?)";
        self.store.memory.run(sql, (self.id, fact, serde_json::to_string(event)?)).map(drop)
    }

    fn take_bare(&self, fact: &str) -> Result<Vec<Foreign>> {
        let sql = "DELETE FROM bare WHERE channel = ? AND fact = ? RETURNING event";
        let events: Vec<String> = self.store.memory.rows(sql, (self.id, fact), |row| row.get(0))?;
        events.iter().map(|json| Ok(serde_json::from_str(json)?)).collect()
    }

    /// The server has one space where this store has several, and an event has no power outside
    /// its own.
    fn replace_beside(&self, space: i64, header: &Header) -> Result<()> {
        let condition = format!("event = ? AND +space != ? AND +{}", self.holds());
        for event in &header.replaces {
            for loser in
                self.store.select(&condition, (event, space))?.iter().filter(|it| it.is_live())
            {
                let (replaces, at) = (vec![event.clone()], header.at);
                let retract = Event::without_body(Action::Retract, &loser.id, replaces, at)?;
                self.store.append(loser.filing.space, &retract)?;
            }
        }
        Ok(())
    }

    /// A person who states a forgotten wording anew means it, on whichever machine.
    fn heed_if_said_again(&self, space: i64, fact: &str) -> Result<()> {
        let (store, condition) = (self.store, "fact = ? AND +space = ? AND standing = 'current'");
        let is_stated = |fact: &&Fact| fact.trust == Trust::Stated && fact.is_live();
        for fact in store.select(condition, (fact, space))?.iter().filter(is_stated) {
            if store.forgotten_at(self.project, &fact.text)?.is_some_and(|at| at < fact.updated_at)
            {
                store.unmark_forgotten(self.project, &fact.text)?;
            }
        }
        Ok(())
    }
}

/// In order of arrival. An event whose header cannot be read is of no fact, and spoils none.
fn by_fact(events: &[Numbered]) -> Vec<Vec<Arrival<'_>>> {
    let (mut facts, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for event in events {
        let Ok(header) = serde_json::from_str::<Header>(&event.header) else { continue };
        let place = *places.entry(header.fact.clone()).or_insert(facts.len());
        facts.resize_with(places.len(), Vec::new);
        facts[place].push((event, header));
    }
    facts
}
