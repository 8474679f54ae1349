//! Numbers and vectors that are the same in every run.

use std::sync::Mutex;

use anyhow::Result;
use crosslore_encoder::{Encoder, Side};

const DIMENSIONS: usize = 384;

/// A linear congruential generator.
pub struct Random(Mutex<u64>);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed.into())
    }

    pub fn below(&self, end: usize) -> usize {
        let mut state = self.0.lock().unwrap();
        *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (*state >> 32) as usize % end
    }
}

/// Gives random vectors in the name of a real encoder.
pub struct StandIn {
    pub id: String,
    pub random: Random,
}

impl Encoder for StandIn {
    fn id(&self) -> &str {
        &self.id
    }

    fn encode(&self, texts: &[&str], _: Side, _: usize) -> Result<Vec<Vec<f32>>> {
        let number = |_| self.random.below(2001) as f32 / 1e4 - 0.1;
        Ok(texts.iter().map(|_| (0..DIMENSIONS).map(number).collect()).collect())
    }
}
