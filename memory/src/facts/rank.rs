//! The order in which facts earn a place in the briefing.

use jiff::Timestamp;

use crate::log::Body;
use crate::{Kind, Trust};

const HALF_LIFE_SECONDS: f64 = 30.0 * 24.0 * 3600.0;
const PINNED: i64 = 1 << 40;

/// Orders facts as `weight × ½^(age / half-life)` does. Written as a shift of the date, it needs no
/// clock: the index can hold it, and the briefing's bytes do not drift.
pub(crate) fn rank(body: &Body, affirmed_at: Timestamp, confirmations: u32) -> i64 {
    let trust = match body.trust {
        Trust::Stated => 1.0,
        Trust::Observed => 0.5,
        Trust::Agent => 0.25,
        Trust::Imported => 0.125,
    };
    let importance = match body.kind {
        Kind::Convention | Kind::Command | Kind::Gotcha => 1.0,
        Kind::Decision | Kind::Preference => 0.9,
        Kind::Environment => 0.8,
    };
    let weight: f64 = trust * importance * f64::from(1 + confirmations);
    affirmed_at.as_second()
        + (weight.log2() * HALF_LIFE_SECONDS) as i64
        + if body.pinned { PINNED } else { 0 }
}
