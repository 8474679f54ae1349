//! What is done to each token by itself.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use super::{Lanes, Tiles};

impl Tiles {
    pub fn add_bias(&mut self, bias: &[f32]) {
        dispatch!(self.level, simd => for tile in self.lanes.chunks_mut(self.width) {
            for (lanes, &bias) in tile.iter_mut().zip(bias) {
                lanes.store(lanes.load(simd) + bias);
            }
        });
    }

    /// Layer normalisation.
    pub fn normalise(&mut self, scale: &[f32], bias: &[f32], epsilon: f32) {
        let width = self.width as f32;
        dispatch!(self.level, simd => for tile in self.lanes.chunks_mut(self.width) {
            let mut sum = f32x16::splat(simd, 0.0);
            let mut squares = sum;
            for lanes in &*tile {
                sum += lanes.load(simd);
            }
            let mean = sum / width;
            for lanes in &*tile {
                let centred = lanes.load(simd) - mean;
                squares = centred.mul_add(centred, squares);
            }
            let factor = (squares / width + epsilon).sqrt().recip();
            for ((lanes, &scale), &bias) in tile.iter_mut().zip(scale).zip(bias) {
                lanes.store(((lanes.load(simd) - mean) * factor).mul_add(scale, bias));
            }
        });
    }

    /// GELU, with the error function of Abramowitz and Stegun's 7.1.26, which is within 2e-7.
    pub fn activate(&mut self) {
        const TERMS: [f32; 5] = [1.061_405_4, -1.453_152, 1.421_413_8, -0.284_496_72, 0.254_829_6];
        dispatch!(self.level, simd => for lanes in &mut self.lanes {
            let x = lanes.load(simd);
            let z = x.abs() * FRAC_1_SQRT_2;
            let t = z.mul_add(0.327_591_1, 1.0).recip();
            let complement = polynomial(simd, TERMS, t) * t * exp(simd, -z * z);
            lanes.store(x.max(0.0) - x.abs() * complement * 0.5);
        });
    }
}

/// Turns each lane's scores into shares that sum to 1. Minus infinity gets exactly none.
#[inline(always)]
pub(super) fn softmax<S: Simd>(simd: S, scores: &mut [Lanes], scale: f32) {
    let mut greatest = f32x16::splat(simd, f32::MIN);
    let mut sum = f32x16::splat(simd, 0.0);
    for lanes in &*scores {
        greatest = greatest.max(lanes.load(simd));
    }
    for lanes in &mut *scores {
        let share = exp(simd, (lanes.load(simd) - greatest) * scale);
        sum += share;
        lanes.store(share);
    }
    let factor = sum.max(f32::MIN_POSITIVE).recip();
    for lanes in scores {
        lanes.store(lanes.load(simd) * factor);
    }
}

/// For `x` up to 0. What is too small to matter becomes 0, since subnormal numbers are slow.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    const LEAST: f32 = -40.0;
    const TAYLOR: [f32; 7] = [1. / 720., 1. / 120., 1. / 24., 1. / 6., 1. / 2., 1., 1.];
    // Adding 1.5 * 2^23 rounds to a whole number, which is left in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let rest = (rounded - ROUNDER).mul_add(-LN_2, x);
    let power = f32x16::from_bits((rounded.to_bits() + 127) << 23);
    x.simd_lt(LEAST).select(f32x16::splat(simd, 0.0), polynomial(simd, TAYLOR, rest) * power)
}

/// The highest term comes first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(simd: S, terms: [f32; N], x: f32x16<S>) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, terms[0]);
    for &term in &terms[1..] {
        sum = sum.mul_add(x, term);
    }
    sum
}
