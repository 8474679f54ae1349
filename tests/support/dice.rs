//! Numbers that are the same in every run.

use std::env;
use std::ops::Range;
use std::sync::Mutex;

/// A linear congruential generator.
pub struct Dice(Mutex<u64>);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed.into())
    }

    pub fn below(&self, end: usize) -> usize {
        let mut state = self.0.lock().unwrap();
        *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (*state >> 33) as usize % end
    }
}

/// From a variable such as `3..20`.
pub fn seeds(variable: &str) -> Option<Range<u64>> {
    let range = env::var(variable).ok()?;
    let (first, end) = range.split_once("..").unwrap_or_else(|| panic!("{variable} is a range"));
    Some(first.parse().unwrap()..end.parse().unwrap())
}
