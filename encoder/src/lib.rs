//! Turns text into vectors, so that texts with the same meaning lie close together.

mod bert;
mod files;
#[cfg(feature = "fastembed")]
mod onnx;
mod tiles;
mod usage;

use anyhow::Result;

pub use bert::Bert;
#[cfg(feature = "fastembed")]
pub use onnx::{Fastembed, OnnxModel, OnnxRuntime};

/// Bounds the time for a text that is all spaces, or one endless word.
const MAX_CHARS_PER_TOKEN: usize = 128;

/// Some models are told which side of a search a text is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Query,
    Document,
}

pub trait Encoder: Send + Sync {
    /// Names the vectors that it gives: two encoders with one id may share them.
    fn id(&self) -> &str;

    /// A vector of length 1 for each text, from its first `max_tokens` tokens, or as many as the
    /// model takes.
    fn encode(&self, texts: &[&str], side: Side, max_tokens: usize) -> Result<Vec<Vec<f32>>>;
}

/// Scales `vector` to length 1.
fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|value| *value /= length.max(f32::MIN_POSITIVE));
    vector
}
