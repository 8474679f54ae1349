//! Scores each turn with weights that never saw its fold, and sets the bars by those scores.

use anyhow::{Context, Result};

use crate::corpus::{Origin, Turn};
use crate::regression::score;

/// Turns, each with its best score among the claims that may be active, and then among all.
pub struct Scored<'a>(Vec<(&'a Turn, [f64; 2])>);

impl<'a> Scored<'a> {
    /// `weights` has those that never saw each fold.
    pub fn cross_validate(turns: &[&'a Turn], weights: &[Vec<f64>]) -> Self {
        let best = |turn: &Turn, only_active: bool| {
            let samples = turn.claims.iter().map(|claim| &claim.sample);
            let samples = samples.filter(|sample| sample.may_be_active || !only_active);
            let scores = samples.map(|sample| score(&weights[turn.fold], &sample.features));
            scores.fold(f64::NEG_INFINITY, f64::max)
        };
        Self(turns.iter().map(|&turn| (turn, [best(turn, true), best(turn, false)])).collect())
    }

    pub fn among(&self, is_member: impl Fn(&Turn) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|(turn, _)| is_member(turn)).collect())
    }

    /// The bars that let these shares of false alarms through.
    pub fn bars(&self, shares: [f64; 2]) -> Result<[f64; 2]> {
        let bar = |tier: usize| {
            let mut scores: Vec<_> = self.negatives().0.iter().map(|turn| turn.1[tier]).collect();
            scores.sort_by(|a, b| b.total_cmp(a));
            let bar = scores.get((scores.len() as f64 * shares[tier]) as usize).copied();
            bar.filter(|bar| bar.is_finite()).context("too few turns are labelled `none`")
        };
        Ok([bar(0)?, bar(1)?])
    }

    pub fn summary(&self, bars: [f64; 2]) -> String {
        let (facts, negatives) = (self.among(|turn| turn.has_fact), self.negatives());
        let tiers = [0, 1].map(|tier| {
            let over = |turns: &Self| {
                turns.0.iter().filter(|turn| turn.1[tier] >= bars[tier]).count() as f64
            };
            let (precision, recall) =
                (over(&facts) / over(self), over(&facts) / facts.0.len() as f64);
            let alarms = 100.0 * over(&negatives) / negatives.0.len() as f64;
            format!("{precision:.2} / {recall:.2} / {alarms:4.1}%")
        });
        format!("{}   ({} turns, {} with a fact)", tiers.join("   "), self.0.len(), facts.0.len())
    }

    /// The turns that count for false alarms: not those that were drawn for their wording.
    fn negatives(&self) -> Self {
        self.among(|turn| !turn.has_fact && turn.origin != Origin::Real { random: false })
    }
}
