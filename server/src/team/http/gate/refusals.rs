//! Puts refusals in the audit log. Of a flood, the first get a row each and the rest are counted,
//! so that nobody can fill the disk by being refused.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Mutex;

use anyhow::Result;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use crate::team::ledger::{Actor, Deed, Ledger, Trail};
use crate::team::lock;

const ROWS_AT_FIRST: NonZeroU32 = NonZeroU32::new(100).unwrap();
const ROWS_A_MINUTE: NonZeroU32 = NonZeroU32::MIN;

/// Who was refused, and why. All who have no known key count as one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Refusal {
    pub trail: Trail,
    pub actor: Actor,
    pub code: &'static str,
}

pub struct Refusals {
    rows: DefaultKeyedRateLimiter<Refusal>,
    counted: Mutex<HashMap<Refusal, u64>>,
}

impl Refusals {
    pub fn new() -> Self {
        let quota = Quota::per_minute(ROWS_A_MINUTE).allow_burst(ROWS_AT_FIRST);
        Self { rows: RateLimiter::keyed(quota), counted: Mutex::default() }
    }

    /// Whether it gets a row of its own. If not, it is counted.
    pub fn is_notable(&self, refusal: &Refusal) -> bool {
        self.rows.check_key(refusal).inspect_err(|_| self.count(refusal.clone(), 1)).is_ok()
    }

    /// One that the ledger cannot take now is counted.
    pub fn record(&self, ledger: &Ledger, refusal: Refusal, route: &str) {
        if write(ledger, &refusal, route).is_err() {
            self.count(refusal, 1);
        }
    }

    pub fn record_counts(&self, ledger: &Ledger) -> Result<()> {
        self.rows.retain_recent();
        let (counted, mut outcome) = (std::mem::take(&mut *lock(&self.counted)), Ok(()));
        for (refusal, count) in counted {
            outcome = outcome.and_then(|()| write(ledger, &refusal, &format!("{count} more")));
            if outcome.is_err() {
                self.count(refusal, count);
            }
        }
        outcome
    }

    fn count(&self, refusal: Refusal, count: u64) {
        *lock(&self.counted).entry(refusal).or_default() += count;
    }
}

fn write(ledger: &Ledger, Refusal { trail, actor, code }: &Refusal, what: &str) -> Result<()> {
    let subject = format!("{what}: {code}");
    ledger.record(trail, &[Deed { actor: actor.clone(), action: "refused", subject }])
}
