//! How facts fade, and the order in which they earn a place in the briefing.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::Fact;
use crate::log::Body;
use crate::{Kind, Status, Store, Trust};

const DAY: i64 = 24 * 3600;
const HALF_LIFE_DAYS: f64 = 30.0;
const LONGEST_HALF_LIFE_DAYS: f64 = 360.0;
/// The share of its weight that a fact keeps however old it is.
const FLOOR: f64 = 0.25;
/// How long a candidate or an agent's fact lasts unused.
const SHELF_LIFE: SignedDuration = SignedDuration::from_hours(28 * 24);

/// What keeps a fact strong. To be in a briefing is none of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Upkeep {
    /// When it was last said, edited or confirmed.
    pub affirmed_at: Timestamp,
    /// When a search last found it.
    pub used_at: Timestamp,
    pub repeats: u32,
    pub uses: u32,
}

impl Upkeep {
    /// Trust and importance, times a strength that halves with age. The age is in whole days, so
    /// that a briefing keeps its bytes from one session to the next.
    pub fn weight(&self, body: &Body, now: Timestamp) -> f64 {
        let end_of_day = (now.as_second().div_euclid(DAY) + 1) * DAY;
        let age_days = (end_of_day - self.refreshed_at()).max(0) as f64 / DAY as f64;
        self.worth(body) * (FLOOR + (1.0 - FLOOR) * 0.5_f64.powf(age_days / self.half_life_days()))
    }

    /// Close to the order of [`Self::weight`], as a shifted date that needs no clock. The index
    /// holds it, so that a briefing need only weigh the best few of many facts.
    pub fn rank(&self, body: &Body) -> i64 {
        let shift_days = self.worth(body).log2() * 2.0 * HALF_LIFE_DAYS + self.half_life_days();
        self.refreshed_at() + (shift_days * DAY as f64) as i64 + (i64::from(body.leads()) << 40)
    }

    /// `arrived_at` is when this store last heard of the fact, which for an import is the day of
    /// the import. What the person stated or pinned never expires.
    pub fn expires_at(
        &self,
        body: &Body,
        status: Status,
        arrived_at: Timestamp,
    ) -> Option<Timestamp> {
        let is_perishable = status == Status::Candidate || body.trust == Trust::Agent;
        let unused = arrived_at.max(self.used_at).checked_add(SHELF_LIFE).ok();
        let end = body.expires.or(unused.filter(|_| is_perishable));
        end.filter(|_| !body.pinned && !matches!(status, Status::Retired | Status::Filed))
    }

    fn worth(&self, body: &Body) -> f64 {
        let trust = match body.trust {
            Trust::Stated => 1.0,
            Trust::Observed => 0.55,
            Trust::Agent => 0.3,
            Trust::Imported => 0.2,
        };
        let importance = match body.kind {
            Kind::Convention | Kind::Command | Kind::Gotcha => 1.0,
            Kind::Decision | Kind::Preference => 0.9,
            Kind::Environment => 0.8,
        };
        trust * importance * (1.0 + 0.25 * (1.0 + self.care()).log2())
    }

    fn half_life_days(&self) -> f64 {
        (HALF_LIFE_DAYS * (1.0 + self.care())).min(LONGEST_HALF_LIFE_DAYS)
    }

    /// A search says less about a fact than a person who repeats it.
    fn care(&self) -> f64 {
        f64::from(self.repeats) + 0.5 * f64::from(self.uses)
    }

    fn refreshed_at(&self) -> i64 {
        self.affirmed_at.max(self.used_at).as_second()
    }
}

/// A search found this fact.
#[derive(Debug)]
pub struct Use {
    fact: String,
    space: i64,
    count: u32,
    at: Timestamp,
}

impl Store {
    /// Counts a retrieval of each fact, at most once a day.
    pub(crate) fn note_uses<'a>(&self, facts: impl Iterator<Item = &'a Fact>) {
        let (day, at) = (|at: Timestamp| at.as_second().div_euclid(DAY), self.now());
        let due = facts.filter(|fact| day(fact.filing.upkeep.used_at) < day(at));
        let uses = due.map(|Fact { id, filing, .. }| Use {
            fact: id.clone(),
            space: filing.space,
            count: filing.upkeep.uses + 1,
            at,
        });
        match &self.unwritten {
            Some(unwritten) => unwritten.borrow_mut().extend(uses),
            None => self.write_in_passing(&uses.collect::<Vec<_>>(), |it| self.write_use(it)),
        }
    }

    pub(crate) fn write_use(&self, Use { fact, space, count, at }: &Use) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO uses (fact, space, count, at) VALUES (?, ?, ?, ?)";
        self.memory.run(sql, (fact, space, count, at.as_millisecond())).map(drop)
    }
}
