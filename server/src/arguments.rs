//! Reads a tool's arguments as models really send them: under either of two names, with numbers in
//! quotes, and with null for what is left out.

use std::ops::RangeInclusive;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use serde_json::{Map, Value};

pub struct Arguments(pub Map<String, Value>);

impl Arguments {
    /// The first of `names` that was given.
    pub fn text(&self, names: &[&str]) -> Result<Option<String>> {
        match names.iter().find_map(|&name| Some((name, self.given(name)?))) {
            None => Ok(None),
            Some((_, Value::String(text))) => Ok(Some(text.clone())),
            Some((_, Value::Number(number))) => Ok(Some(number.to_string())),
            Some((name, _)) => bail!("{name} must be a string"),
        }
    }

    pub fn required(&self, names: &[&str]) -> Result<String> {
        self.text(names)?.with_context(|| format!("{} is required", names[0]))
    }

    pub fn word<T: FromStr<Err = anyhow::Error>>(&self, name: &str) -> Result<Option<T>> {
        self.text(&[name])?.map(|word| word.parse()).transpose()
    }

    /// Moved into `range` if it is outside.
    pub fn count(&self, names: &[&str], range: RangeInclusive<usize>) -> Result<Option<usize>> {
        let wrong = || format!("{} must be a number", names[0]);
        let number = self
            .text(names)
            .ok()
            .with_context(wrong)?
            .map(|text| text.trim().parse::<f64>().ok().with_context(wrong));
        Ok(number.transpose()?.map(|number| (number as usize).clamp(*range.start(), *range.end())))
    }

    pub fn texts(&self, name: &str) -> Result<Vec<String>> {
        match self.given(name) {
            None => Ok(Vec::new()),
            Some(Value::String(text)) => {
                Ok(serde_json::from_str(text).unwrap_or_else(|_| vec![text.clone()]))
            }
            Some(list) => serde_json::from_value(list.clone())
                .ok()
                .with_context(|| format!("{name} must be a list of strings")),
        }
    }

    fn given(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null() && value.as_str() != Some(""))
    }
}

/// Reads a date, a time or an age.
pub fn parse_since(text: &str) -> Result<Timestamp> {
    let local = || text.parse::<civil::DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok();
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let since = text.parse().ok().or_else(|| Some(local().or_else(ago)?.timestamp()));
    since.context("give a date such as 2026-03-01, an RFC 3339 time, or an age such as 3d or 2w")
}
