//! Events come in and are numbered. Roles are checked here, whatever the route.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use crosslore_memory::team::wire::{Head, MAX_EVENTS, Member, Outcome, Receipt, Role};
use crosslore_memory::team::{Checked, Effect};

use super::sql::{Sql, Value, tuple, values};
use super::{Deed, Ledger, Space, Trail, audit, chains, now};

/// What one member offers at once. An event that failed its check has its receipt already.
pub struct Submission {
    pub member: Member,
    pub events: Vec<Result<Checked, Receipt>>,
}

impl Submission {
    pub fn erases(&self) -> bool {
        self.events.iter().flatten().any(|event| event.effect == Effect::Erase)
    }
}

/// What a space holds of one fact.
#[derive(Default)]
struct Held {
    ids: HashSet<String>,
    /// Of its first version.
    author: Option<String>,
    is_erased: bool,
}

impl Ledger {
    /// Stores what may be stored, in one transaction, and gives each submission's receipts.
    pub(crate) fn append(
        &self,
        space: &Space,
        submissions: &[Submission],
    ) -> Result<Vec<Vec<Receipt>>> {
        if submissions.iter().all(|submission| submission.events.is_empty()) {
            return Ok(submissions.iter().map(|_| Vec::new()).collect());
        }
        self.write(|sql| {
            let head = chains::lock(sql, &space.name)?;
            let facts = held(sql, space, submissions)?;
            let (rows, deeds, erased) = Default::default();
            let mut intake = Intake { space, head, at: now(), facts, rows, deeds, erased };
            let receipts = submissions.iter().map(|submission| intake.take(submission)).collect();
            intake.store(sql).map(|()| receipts)
        })
    }
}

fn held(
    sql: &mut dyn Sql,
    space: &Space,
    submissions: &[Submission],
) -> Result<HashMap<String, Held>> {
    let events = submissions.iter().flat_map(|submission| submission.events.iter().flatten());
    let wanted: HashSet<_> = events.map(|event| &event.fact).collect();
    let mut rows = Vec::new();
    for facts in wanted.into_iter().map(Value::from).collect::<Vec<_>>().chunks(MAX_EVENTS) {
        // With the space in the condition, a planner may walk the whole of it.
        let query = format!(
            "SELECT seq, space, fact, id, effect, author FROM events WHERE fact IN {}",
            tuple(0, facts.len())
        );
        rows.extend(sql.rows(&query, facts, |row| {
            Ok((row.integer()?, [row.text()?, row.text()?, row.text()?, row.text()?, row.text()?]))
        })?);
    }
    rows.sort();
    let mut facts = HashMap::<_, Held>::new();
    for (_, [_, fact, id, effect, author]) in rows.into_iter().filter(|row| row.1[0] == space.name)
    {
        let held = facts.entry(fact).or_default();
        held.ids.insert(id);
        held.is_erased |= effect == Effect::Erase.as_str();
        if effect == Effect::Put.as_str() {
            held.author.get_or_insert(author);
        }
    }
    Ok(facts)
}

/// The submissions of one transaction, on their way in.
struct Intake<'a> {
    space: &'a Space,
    head: Head,
    at: i64,
    facts: HashMap<String, Held>,
    rows: Vec<[Value; 10]>,
    deeds: Vec<Deed>,
    erased: Vec<&'a str>,
}

impl<'a> Intake<'a> {
    fn take(&mut self, Submission { member, events }: &'a Submission) -> Vec<Receipt> {
        // Erasures count first, so that a body that comes with its own is never written.
        for event in events.iter().flatten().filter(|event| event.effect == Effect::Erase) {
            if self.refusal(member, event).is_none() {
                self.facts.entry(event.fact.clone()).or_default().is_erased = true;
            }
        }
        let receipts: Vec<_> = events
            .iter()
            .map(|event| event.as_ref().map_or_else(Receipt::clone, |it| self.admit(member, it)))
            .collect();
        for outcome in [Outcome::Forbidden, Outcome::Invalid] {
            let refused = receipts.iter().filter(|receipt| receipt.status == outcome).count();
            if refused > 0 {
                let subject = format!("{refused} of {} events: {outcome}", receipts.len());
                self.deeds.push(Deed { actor: member.into(), action: "refused", subject });
            }
        }
        receipts
    }

    fn admit(&mut self, member: &Member, event: &'a Checked) -> Receipt {
        let Checked { offer, fact, effect } = event;
        let receipt = |status, reason| Receipt { id: offer.id.clone(), status, reason };
        if self.facts.get(fact).is_some_and(|held| held.ids.contains(&offer.id)) {
            return receipt(Outcome::Known, None);
        }
        if let Some((status, reason)) = self.refusal(member, event) {
            return receipt(status, Some(reason));
        }
        let author = offer.author.as_ref().unwrap_or(&member.user);
        let held = self.facts.entry(fact.clone()).or_default();
        held.ids.insert(offer.id.clone());
        match effect {
            Effect::Put => drop(held.author.get_or_insert_with(|| author.clone())),
            Effect::Erase => self.erased.push(fact),
            _ => {}
        }
        let body = offer.body.as_deref().filter(|_| !(held.is_erased && has_words(*effect)));
        self.head = self.head.next(&offer.id, author, self.at);
        let Head { seq, chain } = &self.head;
        let (space, id, header) = (&self.space.name, &offer.id, &offer.header);
        let action = effect.as_str();
        self.rows
            .push(values![space, *seq, id, fact, action, header, body, author, self.at, chain]);
        let mut subject = format!("fact {fact} event {id}");
        if !self.space.is_shared() {
            subject = format!("personal event {id}");
        } else if *author != member.user {
            subject += &format!(" for {author}");
        }
        self.deeds.push(Deed { actor: member.into(), action, subject });
        receipt(Outcome::Stored, None)
    }

    fn refusal(&self, member: &Member, event: &Checked) -> Option<(Outcome, String)> {
        let held = self.facts.get(&event.fact);
        let is_anothers = |author: &&String| **author != member.user;
        let is_admin = member.role == Role::Admin && self.space.is_shared();
        let forbidden = |reason| Some((Outcome::Forbidden, reason));
        if self.space.is_shared() && member.role < Role::Writer {
            return forbidden("this key may only read".into());
        }
        if event.offer.author.as_ref().filter(is_anothers).is_some() && !is_admin {
            return forbidden("only an admin may send another's event".into());
        }
        match (event.effect, held.and_then(|held| held.author.as_ref()).filter(is_anothers)) {
            (Effect::Erase, Some(author)) if !is_admin => {
                forbidden(format!("the fact is {author}'s, so only they or an admin may erase it"))
            }
            (Effect::Put, _)
                if event.offer.body.is_none() && !held.is_some_and(|it| it.is_erased) =>
            {
                Some((Outcome::Invalid, "its body is missing".into()))
            }
            _ => None,
        }
    }

    fn store(self, sql: &mut dyn Sql) -> Result<()> {
        let Self { space, head, rows, deeds, erased, .. } = self;
        let into =
            "events (space, seq, id, fact, effect, header, body, author, received_at, chain)";
        sql.insert(into, &rows)?;
        for fact in erased {
            let query = "UPDATE events SET body = NULL WHERE fact = $1 AND space || '' = $2
                         AND effect IN ('put', 'other') AND body IS NOT NULL";
            sql.run(query, &values![fact, &space.name])?;
        }
        chains::advance(sql, &space.name, &head)?;
        audit::record(sql, &Trail::of_project(&space.project), &deeds)
    }
}

/// The others have a body only in a personal space, where it is a bare seal.
fn has_words(effect: Effect) -> bool {
    matches!(effect, Effect::Put | Effect::Other)
}
