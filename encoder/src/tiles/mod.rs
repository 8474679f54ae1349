//! The arithmetic of a transformer, on sixteen tokens at a time.
//!
//! A vector register holds one feature of many tokens. A weight is then a single number, read where
//! it lies in the file, so nothing is copied or packed before the first text. Lanes never mix
//! across texts, so a text has the same vector in any batch.

mod attention;
mod functions;
mod product;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16};

const LANES: usize = 16;

/// One feature of each token in a tile.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

impl Lanes {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, vector: f32x16<S>) {
        vector.store_array(&mut self.0);
    }
}

/// `width` features for each of some tokens.
pub struct Tiles {
    /// The vector instructions to use.
    level: Level,
    width: usize,
    lanes: Vec<Lanes>,
}

impl Tiles {
    pub fn zeros(level: Level, tokens: usize, width: usize) -> Self {
        Self { level, width, lanes: vec![Lanes::default(); tokens.div_ceil(LANES) * width] }
    }

    /// Zeros for the same tokens.
    pub fn with_width(&self, width: usize) -> Self {
        Self::zeros(self.level, self.lanes.len() / self.width * LANES, width)
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn token(&self, token: usize) -> impl Iterator<Item = f32> {
        let tile = &self.lanes[token / LANES * self.width..][..self.width];
        tile.iter().map(move |lanes| lanes.0[token % LANES])
    }

    pub fn add_to_token(&mut self, token: usize, features: &[f32]) {
        let tile = &mut self.lanes[token / LANES * self.width..][..self.width];
        tile.iter_mut().zip(features).for_each(|(lanes, value)| lanes.0[token % LANES] += value);
    }

    pub fn clear(&mut self) {
        self.lanes.fill(Lanes::default());
    }
}
