use anyhow::Result;
use crosslore_encoder::{Encoder, Side};

use crate::support::Dice;

const DIMENSIONS: usize = 384;

/// Gives random vectors in the name of a real encoder.
pub struct StandIn {
    pub id: String,
    pub dice: Dice,
}

impl Encoder for StandIn {
    fn id(&self) -> &str {
        &self.id
    }

    fn encode(&self, texts: &[&str], _: Side, _: usize) -> Result<Vec<Vec<f32>>> {
        let number = |_| self.dice.below(2001) as f32 / 1e4 - 0.1;
        Ok(texts.iter().map(|_| (0..DIMENSIONS).map(number).collect()).collect())
    }
}
