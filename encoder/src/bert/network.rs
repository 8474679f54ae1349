//! BERT's forward pass.

use std::ops::Range;

use fearless_simd::Level;

use super::settings::Shape;
use super::weights::Weights;
use crate::tiles::Tiles;
use crate::usage::Pooling;

const WORDS: &str = "embeddings.word_embeddings.weight";
const POSITIONS: &str = "embeddings.position_embeddings.weight";
const SEGMENTS: &str = "embeddings.token_type_embeddings.weight";
const FIRST_NORM: &str = "embeddings.LayerNorm";

// The parts of each layer.
const PROJECTIONS: [&str; 3] =
    ["attention.self.query", "attention.self.key", "attention.self.value"];
const MIX: &str = "attention.output.dense";
const MIX_NORM: &str = "attention.output.LayerNorm";
const WIDEN: &str = "intermediate.dense";
const NARROW: &str = "output.dense";
const LAST_NORM: &str = "output.LayerNorm";

/// The name and the shape of each tensor that the pass reads.
pub fn tensors(shape: &Shape) -> Vec<(String, Vec<usize>)> {
    let (hidden, wide) = (shape.hidden_size, shape.intermediate_size);
    let mut tensors = vec![
        (WORDS.into(), vec![shape.vocab_size, hidden]),
        (POSITIONS.into(), vec![shape.max_position_embeddings, hidden]),
        (SEGMENTS.into(), vec![shape.type_vocab_size, hidden]),
    ];
    let mut add = |name: &str, shape: &[usize]| {
        tensors.push((format!("{name}.weight"), shape.into()));
        tensors.push((format!("{name}.bias"), shape[..1].into()));
    };
    add(FIRST_NORM, &[hidden]);
    for layer in 0..shape.num_hidden_layers {
        for name in PROJECTIONS.into_iter().chain([MIX]) {
            add(&part(layer, name), &[hidden, hidden]);
        }
        add(&part(layer, MIX_NORM), &[hidden]);
        add(&part(layer, WIDEN), &[wide, hidden]);
        add(&part(layer, NARROW), &[hidden, wide]);
        add(&part(layer, LAST_NORM), &[hidden]);
    }
    tensors
}

fn part(layer: usize, name: &str) -> String {
    format!("encoder.layer.{layer}.{name}")
}

pub struct Network<'a> {
    pub shape: &'a Shape,
    pub weights: &'a Weights,
    pub level: Level,
}

impl Network<'_> {
    /// The pooled output for the tokens of each text.
    pub fn run(&self, batch: &[Vec<u32>], pooling: Pooling) -> Vec<Vec<f32>> {
        let (mut state, texts) = self.embed(batch);
        let mut projections = PROJECTIONS.map(|_| state.with_width(self.shape.hidden_size));
        let mut gathered = state.with_width(self.shape.hidden_size);
        let mut wide = state.with_width(self.shape.intermediate_size);
        for layer in 0..self.shape.num_hidden_layers {
            for (projection, name) in projections.iter_mut().zip(PROJECTIONS) {
                projection.clear();
                self.add_linear(projection, &part(layer, name), &state);
            }
            gathered.clear();
            gathered.add_attention(&projections, self.shape.num_attention_heads, &texts);
            self.add_linear(&mut state, &part(layer, MIX), &gathered);
            self.normalise(&mut state, &part(layer, MIX_NORM));

            wide.clear();
            self.add_linear(&mut wide, &part(layer, WIDEN), &state);
            wide.activate();
            self.add_linear(&mut state, &part(layer, NARROW), &wide);
            self.normalise(&mut state, &part(layer, LAST_NORM));
        }
        let pool = |text: Range<usize>| match pooling {
            Pooling::Mean => mean(&state, text),
            Pooling::Cls => state.token(text.start).collect(),
        };
        texts.into_iter().map(pool).collect()
    }

    /// The texts' tokens end to end, and where each text lies.
    fn embed(&self, batch: &[Vec<u32>]) -> (Tiles, Vec<Range<usize>>) {
        let size = batch.iter().map(Vec::len).sum();
        let mut state = Tiles::zeros(self.level, size, self.shape.hidden_size);
        let mut texts: Vec<Range<usize>> = Vec::new();
        for tokens in batch {
            let start = texts.last().map_or(0, |text| text.end);
            for (position, &token) in tokens.iter().enumerate() {
                state.add_to_token(start + position, &self.weights.row(WORDS, token as usize));
                state.add_to_token(start + position, &self.weights.row(POSITIONS, position));
            }
            texts.push(start..start + tokens.len());
        }
        state.add_bias(&self.weights.row(SEGMENTS, 0));
        self.normalise(&mut state, FIRST_NORM);
        (state, texts)
    }

    fn add_linear(&self, output: &mut Tiles, name: &str, input: &Tiles) {
        let weight = format!("{name}.weight");
        output.add_bias(&self.weights.all(&format!("{name}.bias")));
        output.add_product(&self.weights.all(&weight), input);
        for update in self.weights.updates(&weight) {
            let mut narrow = input.with_width(update.rank);
            narrow.add_product(&update.down, input);
            output.add_product(&update.up, &narrow);
        }
    }

    fn normalise(&self, state: &mut Tiles, name: &str) {
        let [scale, bias] = ["weight", "bias"].map(|it| self.weights.all(&format!("{name}.{it}")));
        state.normalise(&scale, &bias, self.shape.layer_norm_eps);
    }
}

fn mean(state: &Tiles, text: Range<usize>) -> Vec<f32> {
    let (mut mean, count) = (vec![0.0; state.width()], text.len() as f32);
    for token in text {
        mean.iter_mut().zip(state.token(token)).for_each(|(mean, value)| *mean += value / count);
    }
    mean
}
