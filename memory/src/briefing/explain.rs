//! Says why a fact is or is not in the briefing.

use anyhow::Result;
use serde::Serialize;

use super::BriefingRequest;
use super::instructions::Instructions;
use crate::{Fact, Project, Status, Store, Trust};

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    pub briefed: bool,
    /// A clause without a final stop.
    pub reason: String,
    /// The ids of the facts that it may contradict.
    pub conflicts: Vec<String>,
}

impl Store {
    pub fn explain(
        &self,
        project: &Project,
        fact: &Fact,
        request: &BriefingRequest,
    ) -> Result<Explanation> {
        let told = self.briefing(project, request)?.facts;
        let place = told.iter().position(|other| {
            other.filing.gist == fact.filing.gist && fact.status == Status::Active
        });
        let pairs = self.read(|| self.conflicts_of(project, |id| id == fact.id))?.into_iter();
        let others =
            pairs.filter_map(|pair| match (pair.newer.id == fact.id, pair.older.id == fact.id) {
                (true, _) => Some(pair.older.id),
                (_, true) => Some(pair.newer.id),
                _ => None,
            });
        let conflicts: Vec<_> = others.collect();
        let reason = match (place, fact.status) {
            (Some(place), _) => {
                let mark = if fact.stale {
                    ", marked as stale"
                } else if fact.pinned {
                    ", as it is pinned"
                } else {
                    ""
                };
                format!("it ranks {} of the {} that fit{mark}", place + 1, told.len())
            }
            (_, Status::Retired) if fact.is_expired() && fact.filing.body.expires.is_some() => {
                "it is a handoff, and has expired".into()
            }
            (_, Status::Retired) if fact.is_expired() => {
                "it went unused for 28 days, and expired".into()
            }
            (_, Status::Retired) => match self.read(|| self.successor(fact))? {
                Some(successor) => format!("it is retired: {} replaced it", successor.id),
                None => "it is retired".into(),
            },
            (_, Status::Filed) => {
                let file = self.file_of(fact)?.unwrap_or_default();
                format!(
                    "it is a line of an application's file {file}, and counts when you accept it"
                )
            }
            (_, Status::Quarantined) => {
                "it is quarantined: an agent took its wording from a file, page or tool result, \
                 not from you"
                    .into()
            }
            (_, Status::Candidate) if self.is_held(fact)? => {
                "an agent saved it, and its session has not been checked for where the wording \
                 came from"
                    .into()
            }
            (_, Status::Candidate) => match fact.trust {
                Trust::Agent => {
                    "it is a candidate: an agent saved it against a fact of yours".into()
                }
                Trust::Observed => {
                    "it is a candidate: this was seen once, and counts when it recurs".into()
                }
                _ => {
                    "it is a candidate: it counts when you say it in another session, or accept it"
                        .into()
                }
            },
            _ if !project.has(fact) => "it belongs to another project".into(),
            _ if project.is_paused() => "this project is paused".into(),
            _ if Instructions::new(request.instructions).already_say(fact) => {
                "AGENTS.md or CLAUDE.md says it already".into()
            }
            _ if fact.stale => "it is stale, so other facts come first".into(),
            _ => format!(
                "{} other facts fill the {} tokens; pinning it puts it first",
                told.len(),
                request.tokens
            ),
        };
        Ok(Explanation { briefed: place.is_some(), reason, conflicts })
    }
}
