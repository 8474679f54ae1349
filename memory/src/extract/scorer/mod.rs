//! A linear model over hashed features, which rates a claim.
//!
//! It has two readings, with a pair of bars each: of a turn that only `told` the agent something,
//! and of any other. The public items are for `examples/train`, which writes `weights.bin`. Retrain
//! after any change to the features or to the rules that feed them.

mod features;

use std::ops::Range;

pub(super) use self::features::Setting;
use super::{Finding, blocks, claims, sort_by_language, turn, verdict};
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

impl Bars {
    pub fn rate(self, score: f32) -> Option<Status> {
        match score {
            _ if score >= self.active => Some(Status::Active),
            _ if score >= self.candidate => Some(Status::Candidate),
            _ => None,
        }
    }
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
        Bars { active: 1.0, candidate: 0.0 }.rate(self.lean(features, told))
    }

    /// The score, scaled so that the bar of a candidate is 0 and that of an active fact 1.
    pub fn lean(&self, features: &[Feature], told: bool) -> f32 {
        let (bars, weights) = self.0.split_at(BARS_BYTES);
        let bar = |at: usize| f32::from_le_bytes(bars.as_chunks().0[2 * usize::from(told) + at]);
        let terms = features
            .iter()
            .map(|&(at, value)| f32::from(weights[at as usize].cast_signed()) * value);
        (terms.sum::<f32>() - bar(1)) / (bar(0) - bar(1))
    }
}

const _: () = assert!(Model::SHIPPED.0.len() == BARS_BYTES + BUCKETS);

/// A claim as the scorer and the judge see it.
pub struct Sample {
    pub span: Range<usize>,
    /// The span with its reason.
    pub quote: Range<usize>,
    /// As it would be kept.
    pub text: String,
    /// Whether its score alone decides on it, in a turn that was worked on.
    pub is_open: bool,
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
    let is_document = verdict::is_document(&claims);
    let samples = scored.map(|(at, claim)| {
        let finding = Finding::of(prompt, claim, Status::Candidate);
        Sample {
            span: claim.text.clone(),
            quote: finding.quote(),
            text: finding.text,
            is_open: !is_document && verdict::is_open(claim),
            weight: claim.weight,
            may_be_active: verdict::may_be_active(claim, told),
            features: setting.features(at, told),
        }
    });
    samples.collect()
}
