//! L2-regularised logistic regression, by coordinate descent on the dual.
//!
//! The examples are visited in a fixed order, so the same data always gives the same weights.

use crosslore_memory::scorer::{BUCKETS, Feature};

const EPOCHS: usize = 12;
/// Each epoch strides through the examples by a multiple of this prime, which mixes them.
const STRIDE: usize = 1_000_003;

pub struct Example<'a> {
    pub features: &'a [Feature],
    pub is_fact: bool,
    /// How much a mistake on it costs, against the size of the weights.
    pub cost: f64,
}

pub fn score(weights: &[f64], features: &[Feature]) -> f64 {
    features.iter().map(|&(at, value)| weights[at as usize] * f64::from(value)).sum()
}

pub fn fit(examples: &[Example]) -> Vec<f64> {
    let mut weights = vec![0.0; BUCKETS];
    // The share of its cost with which each example pulls on the weights.
    let mut pulls = vec![0.0; examples.len()];
    for epoch in 0..EPOCHS {
        let mut order: Vec<_> = (0..examples.len()).collect();
        order.sort_by_key(|&at| (at + 1) * (at + 1 + epoch) * 7919 % STRIDE);
        for at in order {
            let Example { features, is_fact, cost } = examples[at];
            let sign = if is_fact { 1.0 } else { -1.0 };
            let reach =
                cost * features.iter().map(|&(_, value)| f64::from(value * value)).sum::<f64>();
            let pull = balance(sign * score(&weights, features) - reach * pulls[at], reach);
            let step = sign * cost * (pull - std::mem::replace(&mut pulls[at], pull));
            features
                .iter()
                .for_each(|&(at, value)| weights[at as usize] += step * f64::from(value));
        }
    }
    weights
}

/// The pull that equals the example's error once the pull has moved its `margin`.
fn balance(margin: f64, reach: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..20 {
        let pull = f64::midpoint(low, high);
        if pull * (1.0 + (margin + reach * pull).exp()) < 1.0 { low = pull } else { high = pull }
    }
    low
}
