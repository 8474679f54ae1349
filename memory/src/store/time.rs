//! Times as the store holds them, which a clock that was wrong may have given.

use jiff::{SignedDuration, Timestamp};

/// How far ahead of ours a teammate's clock may be.
const SKEW: SignedDuration = SignedDuration::from_mins(5);

/// The time that a column of milliseconds stands for.
pub(crate) fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// The latest time that can be right.
pub(crate) fn horizon(now: Timestamp) -> Timestamp {
    now + SKEW
}

/// A time past the horizon counts as yesterday, or it would outrank all that is said until then.
pub(crate) fn believable(at: Timestamp, now: Timestamp) -> Timestamp {
    if at > horizon(now) { now - SignedDuration::from_hours(24) } else { at }
}
