//! The days that the timeline shows, in the time zone of the machine that serves it.

use anyhow::Result;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use crate::dashboard::request::{Link, Request, Visitor};
use crate::problem::Problem;

pub struct Range {
    pub name: &'static str,
    pub title: &'static str,
    days: i64,
    /// Of the chart.
    pub bars: i64,
    /// The labels of the axis: how many, and their format.
    ticks: (i64, &'static str),
}

pub static RANGES: [Range; 4] = [
    Range { name: "day", title: "Day", days: 1, bars: 48, ticks: (8, "%H:%M") },
    Range { name: "week", title: "Week", days: 7, bars: 56, ticks: (7, "%a %-d") },
    Range { name: "month", title: "Month", days: 30, bars: 30, ticks: (6, "%-d %b") },
    Range { name: "year", title: "Year", days: 364, bars: 52, ticks: (7, "%-d %b") },
];

pub struct Period {
    pub range: &'static Range,
    /// In milliseconds.
    pub during: std::ops::Range<i64>,
    last_day: Date,
    zone: TimeZone,
}

pub fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

impl Period {
    /// Unless it is told otherwise, the week that ends with the `latest` activity.
    pub fn asked_for(request: &Request, latest: Option<Timestamp>) -> Result<Self> {
        let range =
            RANGES.iter().find(|it| it.name == request.field("range")).unwrap_or(&RANGES[1]);
        let (zone, now) = (TimeZone::system(), Timestamp::now());
        let latest = latest.map_or(now, |latest| latest.min(now)).to_zoned_datetime(zone.clone());
        let last_day: Date = request.parsed("until")?.unwrap_or(latest.date());
        let start_of = |days: i64| -> Result<i64, Problem> {
            let day = last_day
                .checked_add(days.days())
                .and_then(|day| day.to_zoned_datetime(zone.clone()));
            let day = day.map_err(|_| Problem::invalid("until", "that date is too far off"))?;
            Ok(day.timestamp().as_millisecond())
        };
        Ok(Self { range, during: start_of(1 - range.days)?..start_of(1)?, last_day, zone })
    }

    pub fn title(&self) -> String {
        let last = self.format(self.during.end - 1, "%-d %b %Y (%Z)");
        match self.range.days {
            1 => last,
            ..100 => format!("{} – {last}", self.format(self.during.start, "%-d %b")),
            _ => format!("{} – {last}", self.format(self.during.start, "%-d %b %Y")),
        }
    }

    pub fn format(&self, at: i64, format: &str) -> String {
        timestamp(at).to_zoned_datetime(self.zone.clone()).strftime(format).to_string()
    }

    /// To the period of `range` that ends `steps` of its lengths after this one.
    pub fn link(&self, visitor: &Visitor, range: &Range, steps: i64) -> Link {
        let last_day = self.last_day.saturating_add((steps * range.days).days());
        visitor.link("timeline").with("range", range.name).with("until", last_day)
    }

    /// To a shorter period that ends on the day of `at`.
    pub fn closer_look(&self, visitor: &Visitor, at: i64) -> Link {
        let range = &RANGES[usize::from(self.range.days > 30)];
        self.link(visitor, range, 0).with("until", self.format(at, "%Y-%m-%d"))
    }

    /// Which of `parts` equal parts `at` lies in.
    pub fn part(&self, at: i64, parts: i64) -> i64 {
        ((at - self.during.start) * parts / self.length()).clamp(0, parts - 1)
    }

    pub fn start_of(&self, part: i64, parts: i64) -> i64 {
        self.during.start + self.length() * part / parts
    }

    /// How far across the drawing `at` lies, in percent.
    pub fn across(&self, at: i64) -> f64 {
        (at - self.during.start) as f64 * 100.0 / self.length() as f64
    }

    /// Each with its label.
    pub fn ticks(&self) -> impl Iterator<Item = (i64, String)> {
        let (count, format) = self.range.ticks;
        // Where the clocks change, a day begins up to an hour after its equal part.
        let slack = if self.range.days > 1 { 2 * 3_600_000 } else { 0 };
        (0..count)
            .map(move |tick| self.start_of(tick, count))
            .map(move |at| (at, self.format(at + slack, format)))
    }

    fn length(&self) -> i64 {
        self.during.end - self.during.start
    }
}

pub fn percent(share: f64) -> String {
    format!("{share:.2}%")
}
