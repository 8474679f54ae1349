//! A remark such as "upgraded to Python 3.12 yesterday" hardly reads as a lasting fact by itself.
//! It is one if it announces that a known fact has changed.

use anyhow::Result;

use super::prepare::{NewTurn, Sighting};
use crate::extract::{classify, prose_in};
use crate::facts::{Arrival, Destination};
use crate::log::Body;
use crate::redact::REDACTED;
use crate::text::{List, sentences};
use crate::{Draft, Project, Reception, Status, Store, Trust};

const WORDS: std::ops::RangeInclusive<usize> = 3..=25;
/// They make a remark a wish, a plan, a doubt or a passing state.
const UNSETTLED: List = List(
    "could if let's lets maybe might please should shall someday temporarily today want \
                         whether will wish wonder would",
);
const PAST: List = List("went gone got now anymore longer");

impl Store {
    /// The sighting that `turn` is, if it only tells of a change and nothing else was found in it.
    pub(crate) fn announcement(
        &self,
        project: &Project,
        turn: &NewTurn,
    ) -> Result<Option<Sighting>> {
        let text = turn.text.trim_end_matches(['.', '!']);
        let is_acknowledged = turn.reception == Some(Reception::Acknowledged);
        if !is_acknowledged || !turn.sightings.is_empty() || !tells_of_the_past(text) {
            return Ok(None);
        }
        let (kind, scope) = classify(text);
        let body = Body::new(text, kind, Trust::Stated, &project.place);
        let arrival = Arrival {
            destination: Destination::New(project.space(scope)),
            body,
            at: turn.at,
            turn: None,
        };
        let draft = Draft {
            text: text.into(),
            why: None,
            kind,
            scope,
            status: Status::Active,
            quote: text.into(),
        };
        let sighting = Sighting { draft, range: 0..text.len(), trust: Trust::Stated };
        Ok(self.bearing(project, &arrival)?.is_announcement.then_some(sighting))
    }
}

fn tells_of_the_past(text: &str) -> bool {
    let lower_case = text.to_lowercase();
    let words = || lower_case.split_whitespace().map(|word| word.trim_end_matches([',', ':']));
    WORDS.contains(&words().count())
        && !text.contains(|c: char| c.is_control() || "?\"“".contains(c))
        && !text.contains(REDACTED)
        && words().any(|word| word.ends_with("ed") || PAST.has(word))
        && !words().any(|word| UNSETTLED.has(word))
        && sentences(text).len() == 1
        && !prose_in(text).is_empty()
}
