//! Text as people save it.

use anyhow::Result;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};

use super::MAX_TEXT_MIB;
use crate::import::Entry;

/// Enough to tell an encoding by.
const SAMPLE_BYTES: usize = 1 << 20;

/// With `\n` for line ends.
pub fn read(entry: &Entry) -> Result<String> {
    entry.check_size(MAX_TEXT_MIB)?;
    let mut bytes = Vec::new();
    entry.with_text(|text| Ok(text.read_to_end(&mut bytes)?))?;
    let text = String::from_utf8(bytes).unwrap_or_else(|error| decode(error.as_bytes()));
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// UTF-8 with a few bad bytes, or an older encoding.
fn decode(bytes: &[u8]) -> String {
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        bad += chunk.invalid().len();
    }
    if good > bad {
        return String::from_utf8_lossy(bytes).into();
    }
    let rest = &bytes[encoding_rs::Encoding::ascii_valid_up_to(bytes).saturating_sub(100)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(SAMPLE_BYTES)], rest.len() <= SAMPLE_BYTES);
    detector.guess(None, Utf8Detection::Deny).decode(bytes).0.into()
}

/// An RFC 3339 time, or else the day that `text` begins with.
pub fn time_in(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| day_in(text))
}

/// At noon in UTC, which is that day nearly everywhere.
pub fn day_in(text: &str) -> Option<Timestamp> {
    let day =
        civil::Date::strptime("%Y-%m-%d", text.get(..10)?).ok().filter(|it| it.year() > 1970)?;
    Some(day.at(12, 0, 0, 0).to_zoned_datetime(TimeZone::UTC).ok()?.timestamp())
}
