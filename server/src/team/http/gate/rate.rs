//! How often each sender may ask.

use std::hash::Hash;
use std::num::NonZeroU32;

use axum::http::StatusCode;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use crate::problem::Problem;

pub struct Rate<Sender: Clone + Eq + Hash> {
    limiter: DefaultKeyedRateLimiter<Sender>,
    refusal: Problem,
}

impl<Sender: Clone + Eq + Hash> Rate<Sender> {
    /// A second's worth may come at once. `whose` ends the refusal's "N requests a second".
    pub fn new(per_second: NonZeroU32, whose: &str) -> Self {
        let message = format!("the limit is {per_second} requests a second {whose}; wait a second");
        let refusal = Problem::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", message);
        Self {
            limiter: RateLimiter::keyed(Quota::per_second(per_second)),
            refusal: Problem { retry_after: Some(1), ..refusal },
        }
    }

    pub fn check(&self, sender: &Sender) -> Result<(), Problem> {
        self.limiter.check_key(sender).map_err(|_| self.refusal.clone())
    }

    pub fn forget_the_quiet(&self) {
        self.limiter.retain_recent();
    }
}
