//! Self-attention. Texts follow each other without padding, so a tile can hold parts of several.

use std::array;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use super::functions::softmax;
use super::product::{self, Matrix};
use super::{LANES, Lanes, Tiles};

impl Tiles {
    /// Adds what each token gathers from its own text. `texts` are the tokens of each, in order.
    pub fn add_attention(
        &mut self,
        [queries, keys, values]: &[Self; 3],
        heads: usize,
        texts: &[Range<usize>],
    ) {
        let (level, width, head_width) = (self.level, self.width, self.width / heads);
        let scale = (head_width as f32).sqrt().recip();
        let owners: Vec<_> =
            texts.iter().enumerate().flat_map(|(text, it)| it.clone().map(move |_| text)).collect();
        let padded = owners.len().next_multiple_of(LANES);
        let (mut key_rows, mut value_rows) = (Vec::new(), Vec::new());
        let mut scores = Vec::new();

        for head in (0..width).step_by(head_width) {
            keys.rows_by_token(head..head + head_width, &mut key_rows);
            values.rows_by_feature(head..head + head_width, &mut value_rows);
            for (tile, tile_owners) in owners.chunks(LANES).enumerate() {
                // Spare lanes count as part of the last text.
                let tile_owners: [_; LANES] =
                    array::from_fn(|lane| tile_owners[lane.min(tile_owners.len() - 1)]);
                let seen = texts[tile_owners[0]].start..texts[tile_owners[LANES - 1]].end;
                let features = tile * width + head..tile * width + head + head_width;

                scores.clear();
                scores.resize(seen.len(), Lanes::default());
                let keys =
                    Matrix { values: &key_rows[seen.start * head_width..], stride: head_width };
                product::add(level, keys, &queries.lanes[features.clone()], &mut scores, 1);
                dispatch!(level, simd => {
                    let tile_owners = Lanes(tile_owners.map(|text| text as f32)).load(simd);
                    let hidden = f32x16::splat(simd, f32::NEG_INFINITY);
                    for (lanes, &owner) in scores.iter_mut().zip(&owners[seen.clone()]) {
                        lanes.store(tile_owners.simd_eq(owner as f32).select(lanes.load(simd), hidden));
                    }
                    softmax(simd, &mut scores, scale);
                });
                let values = Matrix { values: &value_rows[seen.start..], stride: padded };
                product::add(level, values, &scores, &mut self.lanes[features], 1);
            }
        }
    }

    fn rows_by_token(&self, features: Range<usize>, rows: &mut Vec<f32>) {
        rows.clear();
        for tile in self.lanes.chunks(self.width) {
            for lane in 0..LANES {
                rows.extend(tile[features.clone()].iter().map(|lanes| lanes.0[lane]));
            }
        }
    }

    fn rows_by_feature(&self, features: Range<usize>, rows: &mut Vec<f32>) {
        rows.clear();
        for feature in features {
            self.lanes.chunks(self.width).for_each(|tile| rows.extend(&tile[feature].0));
        }
    }
}
