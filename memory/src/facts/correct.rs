//! Corrections: what a fact that arrives means for those that are known.
//!
//! `relate` judges the words. This decides who may replace whom: when in doubt both stay, and the
//! pair is flagged.

use anyhow::Result;
use jiff::Timestamp;

use super::{Destination, Fact};
use crate::lesson::reversed;
use crate::log::{Body, Standing};
use crate::relate::{Relation, Statement};
use crate::text::gist;
use crate::{Project, Scope, Status, Store, Trust};

/// One statement that is at odds with more facts than this was probably misread.
pub(crate) const MAX_CONFLICTS: usize = 3;

/// A new fact, or a new version of a known one, that is not yet written.
pub(crate) struct Arrival<'a> {
    pub destination: Destination<'a>,
    pub body: Body,
    /// When it was said.
    pub at: Timestamp,
    /// The turn that said it.
    pub turn: Option<i64>,
}

/// How an arrival bears on the known facts.
#[derive(Default)]
pub(crate) struct Bearing {
    /// A fact that says the same in other words.
    pub same: Option<Fact>,
    losers: Vec<Fact>,
    conflicts: Vec<Fact>,
    /// Projects' own facts that a global one is at odds with. It is doubted there alone.
    exceptions: Vec<Fact>,
    /// It says outright that a known fact has changed.
    pub is_announcement: bool,
    /// A fact that was said later replaces it.
    is_outdated: bool,
}

impl Bearing {
    /// Adds a fact that the arrival was meant to replace, whatever their words.
    pub fn aim_at(&mut self, target: Fact, may_replace: bool) {
        self.losers.retain(|fact| fact.id != target.id);
        self.conflicts.retain(|fact| fact.id != target.id);
        let may_replace = may_replace && target.filing.is_mine;
        if may_replace { &mut self.losers } else { &mut self.conflicts }.insert(0, target);
    }

    /// Flags what would have been replaced.
    pub fn sparing(mut self) -> Self {
        self.conflicts.append(&mut self.losers);
        self
    }

    pub fn sparing_those_said_at(mut self, at: Timestamp) -> Self {
        let is_peer = |fact: &mut Fact| fact.updated_at.as_second() == at.as_second();
        self.conflicts.extend(self.losers.extract_if(.., is_peer));
        self
    }
}

impl Store {
    pub(crate) fn bearing(&self, project: &Project, arrival: &Arrival) -> Result<Bearing> {
        let mut bearing = Bearing::default();
        let body = &arrival.body;
        // Two lessons about different commands look alike, and both hold. Only opposites cannot.
        if body.trust == Trust::Observed {
            let reverse = reversed(&body.text).filter(|_| body.status == Status::Active);
            if let Some(reverse) = reverse {
                for known in self.with_gist(project, gist(&reverse))? {
                    if known.filing.standing == Standing::Current && known.is_live() {
                        let is_later = arrival.at >= known.filing.upkeep.affirmed_at;
                        bearing.file(known, body, is_later);
                    }
                }
            }
            return Ok(bearing);
        }
        let said = Statement::new(&body.text, body.why.as_deref());
        let is_global = project.is_global(arrival.destination.space());
        for known in self.neighbours(&project.holds(), &said, arrival)? {
            let other = self.readings.of(&known);
            let is_later = arrival.at >= known.filing.upkeep.affirmed_at;
            let relation =
                if is_later { said.relation_to(&other) } else { other.relation_to(&said) };
            // What holds in one project is an exception to what holds in all, not its end.
            let has_same_reach = is_global == (known.scope == Scope::Global);
            let is_dated = !(known.filing.body.undated && known.trust == Trust::Imported);
            match relation {
                Relation::Independent => {}
                Relation::Same => {
                    let is_old_news =
                        known.status == Status::Retired && arrival.at <= self.changed_at(&known)?;
                    if (known.is_live() || is_old_news) && (has_same_reach || !is_global) {
                        bearing.same.get_or_insert(known);
                    }
                }
                Relation::Replaces { announced }
                    if !is_later && has_same_reach && known.trust >= body.trust && is_dated =>
                {
                    bearing.is_outdated |= announced || known.filing.body.status == Status::Active;
                }
                _ if !known.is_live() => {}
                Relation::Replaces { announced: true } if is_later => {
                    bearing.is_announcement |= known.status == Status::Active;
                    bearing.file(known, body, has_same_reach);
                }
                // Nobody contradicts themselves in one breath without saying so.
                _ if self.was_said_in(&known, arrival.turn)? => {}
                Relation::Replaces { .. } => {
                    let is_sure =
                        body.status == Status::Active || known.status == Status::Candidate;
                    bearing.file(known, body, is_later && has_same_reach && is_sure);
                }
                Relation::Conflicts => bearing.file(known, body, false),
            }
        }
        if is_global && (body.trust, body.status) == (Trust::Imported, Status::Active) {
            // An import is not made in any one project, so all the others are asked too.
            bearing.exceptions = self.at_odds(&format!("NOT {}", project.holds()), arrival)?;
        }
        Ok(bearing)
    }

    /// The active facts that cannot hold beside `arrival`. `among` is a condition for SQL.
    pub(crate) fn at_odds(&self, among: &str, arrival: &Arrival) -> Result<Vec<Fact>> {
        let said = &Statement::new(&arrival.body.text, arrival.body.why.as_deref());
        let mut facts = self.neighbours(among, said, arrival)?;
        facts.retain(|known| {
            let other = self.readings.of(known);
            let is_later = arrival.at >= known.filing.upkeep.affirmed_at;
            let relation =
                if is_later { said.relation_to(&other) } else { other.relation_to(said) };
            known.status == Status::Active
                && matches!(relation, Relation::Replaces { .. } | Relation::Conflicts)
        });
        Ok(facts)
    }

    /// Writes `arrival` with a put that names the facts that it replaces.
    pub(crate) fn admit(
        &self,
        project: &Project,
        arrival: Arrival,
        bearing: Bearing,
    ) -> Result<Fact> {
        let Arrival { destination, mut body, at, .. } = arrival;
        let Bearing { mut losers, mut conflicts, exceptions, is_announcement, is_outdated, .. } =
            bearing;
        if is_outdated {
            (body.status, losers, conflicts) = (Status::Retired, Vec::new(), Vec::new());
        } else if is_announcement && body.trust == Trust::Stated {
            body.status = Status::Active;
        } else if body.trust <= Trust::Agent
            && conflicts.iter().any(|known| known.trust > Trust::Agent)
        {
            body.status = Status::Candidate;
        }
        if body.trust == Trust::Stated {
            self.unmark_forgotten(project, &body.text)?;
        }
        conflicts.truncate(MAX_CONFLICTS);
        body.conflicts = conflicts.into_iter().chain(exceptions).map(|known| known.id).collect();
        let groups: Result<Vec<_>> =
            losers.iter().map(|loser| self.group(project, loser)).collect();
        let mut fact = self.put(destination, &body, at, &groups?.concat())?;
        self.appraise(project, [&mut fact])?;
        Ok(fact)
    }

    /// The active facts that `fact` replaced, and the one that replaced it.
    pub fn succession(&self, fact: &Fact) -> Result<(Vec<Fact>, Option<Fact>)> {
        self.read(|| Ok((self.replaced_by(fact)?, self.successor(fact)?)))
    }

    pub(crate) fn successor(&self, fact: &Fact) -> Result<Option<Fact>> {
        let condition = "fact IN (SELECT by_fact FROM replaced WHERE event = ? AND by_fact != ?)
                         AND standing = 'current'";
        Ok(self.select(condition, (&fact.filing.event, &fact.id))?.pop())
    }

    pub(crate) fn replaced_by(&self, fact: &Fact) -> Result<Vec<Fact>> {
        let condition = "event IN (SELECT event FROM replaced WHERE by_fact = ?1) AND fact != ?1
                         AND standing = 'current'";
        let mut losers = self.select(condition, [&fact.id])?;
        losers.retain(|loser| loser.filing.body.status == Status::Active);
        Ok(losers)
    }

    /// Retired ones too, since an old transcript may hold what they once replaced. `spaces` is a
    /// condition for SQL.
    fn neighbours(&self, spaces: &str, said: &Statement, arrival: &Arrival) -> Result<Vec<Fact>> {
        let mut words = said.neighbour_words();
        // Chats give these by the ten thousand, and ranking all that share a word is quadratic.
        if (arrival.body.trust, arrival.body.status) == (Trust::Imported, Status::Candidate) {
            words = self.rare_among(words)?;
        }
        let mut facts = self.sharing(&words, spaces)?;
        let is_by_hand = |body: &Body| body.agent.is_none() && body.trust == Trust::Stated;
        facts.retain(|known| {
            let is_itself =
                matches!(arrival.destination, Destination::Known(fact) if fact.id == known.id);
            let are_both_by_hand =
                known.filing.is_mine && is_by_hand(&arrival.body) && is_by_hand(&known.filing.body);
            // An agent's save that is held back has no say yet.
            let is_held = known.trust == Trust::Agent && known.status == Status::Candidate;
            let is_handoff = known.filing.body.expires.is_some();
            !(is_itself || are_both_by_hand || is_held || is_handoff || known.is_expired())
        });
        Ok(facts)
    }

    fn was_said_in(&self, fact: &Fact, turn: Option<i64>) -> Result<bool> {
        Ok(self
            .memory
            .count("SELECT 1 FROM sightings WHERE fact = ? AND turn = ?", (&fact.id, turn))?
            > 0)
    }
}

impl Bearing {
    fn file(&mut self, known: Fact, winner: &Body, is_sure: bool) {
        if is_sure && winner.trust >= known.trust && !known.is_guarded() {
            self.losers.push(known);
        } else if known.status == Status::Active {
            self.conflicts.push(known);
        }
    }
}
