//! What is yet to be sent. It is a query over the log, so there is no queue to lose.

use anyhow::{Context, Result};

use super::Channel;
use super::plan::Plan;
use super::wire::{Offer, Role};
use crate::Fact;
use crate::log::{self, Action, Event};

#[derive(Debug, Default)]
pub struct Backlog {
    /// How many events would be sent.
    pub events: usize,
    /// The active facts among them, as they would read.
    pub facts: Vec<Fact>,
    /// Facts that wait for their author to accept them.
    pub withheld: Vec<Fact>,
    /// How many of teammates' facts the server has lost, and only they or an admin can give back
    /// under their name.
    pub lost: usize,
}

impl Channel<'_> {
    /// It writes nothing.
    pub fn backlog(&self) -> Result<Backlog> {
        let Plan { sent, cleaned, bridges, mut facts, withheld, lost, .. } = self.plan(0)?;
        let events = sent.len() + cleaned.len() + bridges.len();
        for (mut fact, _, body) in cleaned {
            (fact.text, fact.why) = (body.text, body.why);
            facts.push(fact);
        }
        Ok(Backlog { events, facts, withheld, lost })
    }

    /// The events to send, oldest first. Call it after a whole pull, and again until it gives none.
    pub fn outbox(&self) -> Result<Vec<Offer>> {
        let memory = &self.store.memory;
        let examined = self.examined()?;
        let last = self.store.last_event()?;
        let mut plan = if self.may_send() { self.plan(examined)? } else { Plan::default() };
        if self.flag_crossings(&plan)? {
            plan = self.plan(examined)?;
        }
        if !(plan.cleaned.is_empty() && plan.bridges.is_empty()) {
            self.store.write(|| self.write_stand_ins(&plan))?;
            plan = self.plan(examined)?;
        } else if plan.sent.is_empty() && last != examined {
            let sql = "UPDATE channels SET examined = ? WHERE id = ?";
            self.store.write(|| memory.run(sql, (last, self.id)))?;
        }
        let mut sent: Vec<_> = plan.sent.into_values().collect();
        sent.sort();
        let offer = |(seq, author): (i64, Option<String>)| {
            let sql = "SELECT id, header, body FROM events WHERE seq = ?";
            let offer = memory.row(sql, [seq], |row| {
                Ok(Offer { id: row.get(0)?, header: row.get(1)?, body: row.get(2)?, author })
            });
            offer?.context("the store was replaced meanwhile; sync again")
        };
        sent.into_iter().map(offer).collect()
    }

    /// No event up to this one is to be sent. New terms have all of them looked at again.
    fn examined(&self) -> Result<i64> {
        let (memory, role) = (&self.store.memory, self.terms.member.role);
        let terms = format!("{role} {} {:?}", self.terms.is_reviewed, self.spaces);
        let sql = "SELECT examined FROM channels WHERE id = ? AND terms = ?";
        if let Some(examined) = memory.value(sql, (self.id, &terms))? {
            return Ok(examined);
        }
        self.store.write(|| {
            if role == Role::Admin {
                self.retry_forbidden()?;
            }
            memory
                .run("UPDATE channels SET examined = 0, terms = ? WHERE id = ?", (&terms, self.id))
        })?;
        Ok(0)
    }

    /// An event cannot be edited, so what must not leave as it is gets a new one to go in its place.
    fn write_stand_ins(&self, plan: &Plan) -> Result<()> {
        let store = self.store;
        let append = |space, event| log::append(&store.memory, space, &event, log::ME, store.now());
        for (version, replaces, body) in &plan.cleaned {
            let replaces = replaces.iter().chain([&version.filing.event]).cloned().collect();
            append(
                version.filing.space,
                Event::put(&version.id, replaces, version.updated_at, body)?,
            )?;
        }
        for ((space, fact), replaces) in &plan.bridges {
            let replaces = replaces.iter().cloned().collect();
            append(*space, Event::without_body(Action::Retract, fact, replaces, store.now())?)?;
        }
        store.index.follow_events(&store.memory)
    }
}
