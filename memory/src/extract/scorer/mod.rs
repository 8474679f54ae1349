//! A linear model over hashed features, which rates a claim.
//!
//! It has two readings, with a pair of bars each: of a turn that only `told` the agent something,
//! and of any other. The public items are for `examples/train`, which writes `weights.bin`. Retrain
//! after any change to the features or to the rules that feed them.

mod features;

use std::ops::Range;

pub(super) use self::features::Setting;
use super::{blocks, claims, sort_by_language, turn, verdict};
use crate::Status;

/// How many weights there are.
pub const BUCKETS: usize = 1 << 17;
const BARS_BYTES: usize = 16;

/// A weight's place, and what the weight is multiplied by.
pub type Feature = (u32, f32);

/// The least scores of an active fact and of a candidate.
#[derive(Clone, Copy, Debug)]
pub struct Bars {
    pub active: f32,
    pub candidate: f32,
}

/// The bars for a worked-on turn and then a told one, as little-endian floats, then a signed byte
/// for each weight.
pub struct Model<'a>(pub &'a [u8]);

impl Model<'_> {
    pub const SHIPPED: Model<'static> = Model(include_bytes!("weights.bin"));

    pub fn encode(worked_on: Bars, told: Bars, weights: &[i8]) -> Vec<u8> {
        let bars = [worked_on.active, worked_on.candidate, told.active, told.candidate];
        let weights = weights.iter().map(|weight| weight.cast_unsigned());
        bars.into_iter().flat_map(f32::to_le_bytes).chain(weights).collect()
    }

    pub fn rate(&self, features: &[Feature], told: bool) -> Option<Status> {
        let (bars, weights) = self.0.split_at(BARS_BYTES);
        let bar = |at: usize| f32::from_le_bytes(bars.as_chunks().0[2 * usize::from(told) + at]);
        let terms = features
            .iter()
            .map(|&(at, value)| f32::from(weights[at as usize].cast_signed()) * value);
        match terms.sum::<f32>() {
            score if score >= bar(0) => Some(Status::Active),
            score if score >= bar(1) => Some(Status::Candidate),
            _ => None,
        }
    }
}

const _: () = assert!(Model::SHIPPED.0.len() == BARS_BYTES + BUCKETS);

/// A claim as the scorer sees it.
pub struct Sample {
    pub span: Range<usize>,
    /// What the rules alone make of it.
    pub weight: i32,
    pub may_be_active: bool,
    pub features: Vec<Feature>,
}

/// The claims of `prompt` that are left to the scorer.
pub fn samples(prompt: &str, told: bool) -> Vec<Sample> {
    let prose = blocks::prose(prompt);
    let (english, _) = sort_by_language(prompt, prose.blocks);
    let readings = turn::read(&english);
    let claims = claims::gather(&readings);
    let setting = Setting::of(&claims, prose.beside_paste);
    let scored = claims.iter().enumerate().filter(|(_, claim)| verdict::is_eligible(claim));
    let samples = scored.map(|(at, claim)| Sample {
        span: claim.text.clone(),
        weight: claim.weight,
        may_be_active: verdict::may_be_active(claim, told),
        features: setting.features(at, told),
    });
    samples.collect()
}
