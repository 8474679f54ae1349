//! The days that a query names, as in "what did we change in March?".

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

const DAY_MS: i64 = 86_400_000;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// A thing is often spoken of in the days after it.
const HALF_LIFE_DAYS: f32 = 7.0;

/// The first and the last day, counted from 1970 in UTC.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Period(i64, i64);

impl Period {
    pub fn named_in(text: &str, now: Timestamp) -> Option<Self> {
        let text = text.to_lowercase();
        let words: Vec<_> = text
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .filter(|word| !word.is_empty())
            .collect();
        let today = now.as_millisecond().div_euclid(DAY_MS);
        (0..words.len()).find_map(|at| match words[at..] {
            ["yesterday", ..] => Some(Self(today - 1, today - 1)),
            ["last", "week", ..] => Some(Self(today - 14, today - 2)),
            ["last", "month", ..] => Some(Self(today - 60, today - 14)),
            [date, ..] if date.len() == 10 && date.contains('-') => {
                Self::between(date.parse().ok()?, date.parse().ok()?)
            }
            _ => Self::month_at(&words, at, now),
        })
    }

    /// 1 within the period, 0 before it, and fading after it.
    pub fn fit(self, at: i64) -> f32 {
        match at.div_euclid(DAY_MS) {
            day if day < self.0 => 0.0,
            day => (-((day - self.1).max(0) as f32) / HALF_LIFE_DAYS).exp2(),
        }
    }

    /// "in May", "8 May", "May 8th, 2026". Without a year it is the last one that has begun.
    fn month_at(words: &[&str], at: usize, now: Timestamp) -> Option<Self> {
        let month = MONTHS.iter().position(|&month| month == words[at])? as i8 + 1;
        let before = at.checked_sub(1).map_or("", |before| words[before]);
        let after = || words[at + 1..].iter().take(2);
        let as_day =
            |word: &str| word.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']).parse::<i8>().ok();
        let day = as_day(before).or_else(|| as_day(after().next()?));
        let year = after().find_map(|word| word.parse::<i16>().ok().filter(|&year| year >= 1970));
        if day.is_none()
            && year.is_none()
            && !["in", "during", "last", "of", "from"].contains(&before)
        {
            return None;
        }
        let today = now.to_zoned_datetime(TimeZone::UTC).date();
        let is_ahead = (month, day.unwrap_or(1)) > (today.month(), today.day());
        let first =
            Date::new(year.unwrap_or(today.year() - i16::from(is_ahead)), month, day.unwrap_or(1))
                .ok()?;
        Self::between(first, if day.is_some() { first } else { first.last_of_month() })
    }

    fn between(first: Date, last: Date) -> Option<Self> {
        let day = |date: Date| {
            Some(
                date.to_zoned_datetime(TimeZone::UTC)
                    .ok()?
                    .timestamp()
                    .as_millisecond()
                    .div_euclid(DAY_MS),
            )
        };
        Some(Self(day(first)?, day(last)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_as_people_write_them() {
        let named = |text| Period::named_in(text, "2026-04-10T12:00:00Z".parse().unwrap());
        for (text, first, last) in [
            ("what broke yesterday?", "2026-04-09", "2026-04-09"),
            ("the outage in March", "2026-03-01", "2026-03-31"),
            ("the outage in May", "2025-05-01", "2025-05-31"),
            ("on 8 May, 2023", "2023-05-08", "2023-05-08"),
            ("February 3rd", "2026-02-03", "2026-02-03"),
            ("deploy of 2025-12-24", "2025-12-24", "2025-12-24"),
        ] {
            assert_eq!(
                named(text),
                Period::between(first.parse().unwrap(), last.parse().unwrap()),
                "{text}"
            );
        }
        for text in ["it may fail", "march the cursor on", "31 February", "pre-commit"] {
            assert_eq!(named(text), None, "{text}");
        }
    }
}
