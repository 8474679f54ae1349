//! The matrix product, where nearly all of the time goes.
//!
//! In a new process the `gemm` crate took a sixth longer and `matrixmultiply` twice as long, and a
//! test can force neither onto its portable path.

use std::array;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::{Lanes, Tiles};

/// The sums of six rows fill most of the registers: for four tiles with AVX-512, else for one.
const ROWS: usize = 6;
/// As many as stay in the second-level cache while the weights stream by.
const TILES: usize = 4;

/// A loop of at most [`ROWS`] rounds, written out. A build for size would keep it a loop, and its sums
/// out of the registers.
macro_rules! unrolled {
    ($index:ident < $end:expr, $body:expr) => {
        unrolled!($index < $end, $body, 0 1 2 3 4 5)
    };
    ($index:ident < $end:expr, $body:expr, $($round:literal)+) => {
        $({
            let $index: usize = $round;
            if $index < $end {
                $body;
            }
        })+
    };
}

/// Rows of numbers, each starting `stride` after the last.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub values: &'a [f32],
    pub stride: usize,
}

impl Tiles {
    /// Adds `weights` times `input`, the weights having a row for each feature of `self`.
    pub fn add_product(&mut self, weights: &[f32], input: &Self) {
        let matrix = Matrix { values: weights, stride: input.width };
        let outputs = self.lanes.chunks_mut(TILES * self.width);
        for (output, tiles) in outputs.zip(input.lanes.chunks(TILES * input.width)) {
            add(self.level, matrix, tiles, output, tiles.len() / input.width);
        }
    }
}

/// Adds `matrix` times `input` to `output`, both of which hold `tiles` tiles.
pub(super) fn add(
    level: Level,
    matrix: Matrix,
    input: &[Lanes],
    output: &mut [Lanes],
    tiles: usize,
) {
    let (depth, height) = (input.len() / tiles, output.len() / tiles);
    for row in (0..height).step_by(ROWS) {
        // Past the end the last row is repeated, and its sums are dropped.
        let rows = array::from_fn(|offset| {
            &matrix.values[(row + offset).min(height - 1) * matrix.stride..][..depth]
        });
        let block = Block { rows, row, height };
        dispatch!(level, simd => match if has_wide_registers(simd) { tiles } else { 1 } {
            4 => block.add::<_, 4>(simd, input, output),
            3 => block.add::<_, 3>(simd, input, output),
            2 => block.add::<_, 2>(simd, input, output),
            _ => {
                for (input, output) in input.chunks(depth).zip(output.chunks_mut(height)) {
                    block.add::<_, 1>(simd, input, output);
                }
            }
        });
    }
}

#[inline(always)]
fn has_wide_registers<S: Simd>(_: S) -> bool {
    S::f32s::LEN == super::LANES
}

/// Some rows of a matrix of `height` rows, from `row` on.
struct Block<'a> {
    rows: [&'a [f32]; ROWS],
    row: usize,
    height: usize,
}

impl Block<'_> {
    #[inline(always)]
    fn add<S: Simd, const N: usize>(&self, simd: S, input: &[Lanes], output: &mut [Lanes]) {
        // Slices that are cut to one length here need no bounds checks in the loop.
        let depth = input.len() / N;
        let (mut rows, mut tiles) = (self.rows, [input; N]);
        unrolled!(row < ROWS, rows[row] = &rows[row][..depth]);
        unrolled!(tile < N, tiles[tile] = &input[tile * depth..][..depth]);

        let mut sums = [[f32x16::splat(simd, 0.0); N]; ROWS];
        for column in 0..depth {
            unrolled!(row < ROWS, {
                let weight = f32x16::splat(simd, rows[row][column]);
                unrolled!(tile < N, {
                    sums[row][tile] =
                        tiles[tile][column].load(simd).mul_add(weight, sums[row][tile]);
                });
            });
        }

        unrolled!(row < ROWS, {
            if self.row + row < self.height {
                unrolled!(tile < N, {
                    let lanes = &mut output[tile * self.height + self.row + row];
                    lanes.store(lanes.load(simd) + sums[row][tile]);
                });
            }
        });
    }
}
