//! The timeline: the sessions, facts and file touches of all agents, in one order.

mod activity;
mod facts;
mod work;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

pub use activity::{Activity, Collision, Lane};

use crate::{Kind, Project, Status, Store, Trust};

/// Which moments to show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span<'a> {
    /// A file or a folder: relative to the checkout, or absolute if it is outside.
    pub path: Option<&'a str>,
    pub agent: Option<&'a str>,
    pub since: Option<Timestamp>,
    /// Only this many of the latest.
    pub limit: Option<usize>,
}

impl Span<'_> {
    fn earliest(&self) -> i64 {
        self.since.map_or(i64::MIN, Timestamp::as_millisecond)
    }
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Timeline {
    /// Oldest first.
    pub moments: Vec<Moment>,
    /// How many earlier ones the limit left out.
    pub earlier: usize,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Moment {
    #[serde(flatten)]
    pub what: Happening,
    pub at: Timestamp,
    /// None for a fact that was saved by hand.
    pub agent: Option<String>,
    pub session: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Happening {
    /// A session began. Its goal is the first thing that the person asked for, as typed, or
    /// else the title that it was imported with.
    Session { goal: Option<String>, branch: Option<String>, last_at: Timestamp },
    /// A fact was first put in its present words.
    Fact { id: String, text: String, why: Option<String>, kind: Kind, status: Status, trust: Trust },
    /// The last of `count` changes that one session made to a file, with no other's in between.
    /// For one path, `prompt` is what the person had last asked for.
    Touch { path: String, count: usize, first_at: Timestamp, prompt: Option<String> },
}

/// A moment before its text is read, which for most is never.
enum Mark {
    Session { row: i64, last_at: i64 },
    Fact { seq: i64 },
    Touch(work::Run),
}

impl Store {
    pub fn timeline(&self, project: &Project, span: &Span) -> Result<Timeline> {
        self.read(|| {
            let _held = (self.memory.hold()?, self.index.hold()?);
            let runs = self.runs_of_touches(project, span)?;
            // In this order, which settles ties.
            let mut marks = self.session_marks(project, span, &runs)?;
            marks.extend(self.fact_marks(project, span)?);
            marks.extend(runs.into_iter().map(|run| (run.last_at, Mark::Touch(run))));
            marks.sort_by_key(|(at, _)| *at);
            let earlier = marks.len().saturating_sub(span.limit.unwrap_or(usize::MAX));
            let moments = marks.into_iter().skip(earlier).map(|(at, mark)| match mark {
                Mark::Session { row, last_at } => self.session_moment(project, row, at, last_at),
                Mark::Fact { seq } => self.fact_moment(seq, at),
                Mark::Touch(run) => self.touch_moment(project, run, span.path.is_some()),
            });
            Ok(Timeline { moments: moments.collect::<Result<_>>()?, earlier })
        })
    }
}
