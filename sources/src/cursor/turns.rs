//! What the three forms of a Cursor chat have in common: its words, and so its keys.

use std::collections::BTreeMap;

use crosslore_memory::{Act, Record};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use crate::jsonl::Told;
use crate::key::key;
use crate::prompt::after_slash_command;
use crate::text;

/// Transcripts have no ids. So that an act has the same key in every form, it is known by its
/// words, its turn's prompt, and how often each has occurred.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Turns {
    prompts: BTreeMap<String, u32>,
    turn: String,
    in_turn: BTreeMap<String, u32>,
    /// The latest time seen.
    pub at: Option<Timestamp>,
}

impl Turns {
    pub fn key(&mut self, session: &str, act: &Act) -> String {
        let count = |counts: &mut BTreeMap<String, u32>| {
            let mark = Told::mark(&key("", act));
            let count = counts.entry(mark.clone()).and_modify(|count| *count += 1).or_default();
            format!("{mark}-{count}")
        };
        if let Act::Prompt(_) = act {
            self.turn = count(&mut self.prompts);
            self.in_turn.clear();
        }
        key(&format!("{session} {} {}", self.turn, count(&mut self.in_turn)), act)
    }

    pub fn records(&mut self, session: &str, acts: Vec<Act>, otherwise: Timestamp) -> Vec<Record> {
        let at = self.at.unwrap_or(otherwise);
        acts.into_iter().map(|act| Record { key: self.key(session, &act), at, act }).collect()
    }

    /// From a transcript's message, in which the client's context comes before what was typed.
    pub fn query(&mut self, message: &str) -> Option<Act> {
        self.at = time(message).or(self.at);
        match message.rsplit_once("</user_query>") {
            Some((before, _)) => prompt(before.rsplit_once("<user_query>")?.1),
            None if message.trim_start().starts_with('<') => None,
            None => prompt(message),
        }
    }
}

pub fn prompt(text: &str) -> Option<Act> {
    text::prompt(after_slash_command(text.trim()))
}

/// Cursor puts a mark where the model's thinking was.
pub fn reply(text: &str) -> Option<Act> {
    text::reply(&text.replace("[REDACTED]", ""))
}

/// From `<timestamp>Friday, May 8, 2026, 4:16 PM (UTC+5:30)</timestamp>`.
pub fn time(message: &str) -> Option<Timestamp> {
    let stamp = message.split_once("<timestamp>")?.1.split_once(")</timestamp>")?.0;
    let (local, offset) = stamp.split_once(", ")?.1.split_once(" (UTC")?;
    let local = local.replace('\u{202f}', " ");
    let parse = |month| DateTime::strptime(format!("{month} %d, %Y, %I:%M %p"), &local).ok();
    let (hours, minutes) = offset.split_once(':').unwrap_or((offset, "0"));
    let hours: i8 = if hours.is_empty() { 0 } else { hours.parse().ok()? };
    let minutes = i32::from(hours).abs() * 60 + i32::from(minutes.parse::<u8>().ok()?);
    let seconds = minutes * if offset.starts_with('-') { -60 } else { 60 };
    Offset::from_seconds(seconds).ok()?.to_timestamp(parse("%B").or_else(|| parse("%b"))?).ok()
}

#[cfg(test)]
mod tests {
    use super::time;

    #[test]
    fn a_local_time_is_read_with_its_offset() {
        for (stamp, expected) in [
            ("Friday, May 8, 2026, 4:16 PM (UTC+5:30)", "2026-05-08T10:46:00Z"),
            ("Tuesday, Sep 15, 2026, 12:05 AM (UTC-3:30)", "2026-09-15T03:35:00Z"),
            ("Tuesday, September 15, 2026, 9:00 AM (UTC)", "2026-09-15T09:00:00Z"),
        ] {
            assert_eq!(time(&format!("<timestamp>{stamp}</timestamp>")), expected.parse().ok());
        }
    }
}
