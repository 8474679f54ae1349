//! What waits for a person's word: conflicts, rival edits, and quarantined, stale and candidate facts.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::{Change, Destination, Fact, Source, one_of_each_group};
use crate::log::Body;
use crate::{Project, Status, Store, Trust};

/// Two facts that may not both hold.
#[derive(Clone, Debug, Serialize)]
pub struct Conflict {
    pub newer: Fact,
    pub older: Fact,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Doubt {
    Conflict(Box<Conflict>),
    /// Two versions of one fact, from machines that had not synced. The newer is briefed.
    Rivals(Box<Conflict>),
    Quarantined(Fact),
    Stale(Fact),
    Candidate(Fact),
    /// It goes to the team once its author accepts it.
    Withheld(Fact),
}

impl Doubt {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Conflict(_) => "conflict",
            Self::Rivals(_) => "two edits",
            Self::Quarantined(_) => "quarantined",
            Self::Stale(_) => "stale",
            Self::Candidate(_) => "candidate",
            Self::Withheld(_) => "not shared yet",
        }
    }

    /// A clause without a final stop.
    pub fn reason(&self) -> String {
        let reason = match self {
            Self::Conflict(_) => "these may not both hold",
            Self::Rivals(_) => "each was made without seeing the other",
            Self::Quarantined(_) => "an agent took it from a file, page or tool result",
            Self::Stale(fact) => return fact.staleness().unwrap_or_default(),
            Self::Candidate(fact) if fact.trust == Trust::Observed => "seen once in the work",
            Self::Candidate(fact) if fact.trust == Trust::Agent => {
                "saved by an agent, and not cleared"
            }
            Self::Candidate(_) => "it may not be a lasting fact",
            Self::Withheld(_) => "the team gets it if you accept it",
        };
        reason.into()
    }

    /// Of two, the newer first.
    pub fn facts(&self) -> Vec<&Fact> {
        match self {
            Self::Conflict(pair) | Self::Rivals(pair) => vec![&pair.newer, &pair.older],
            Self::Quarantined(fact)
            | Self::Stale(fact)
            | Self::Candidate(fact)
            | Self::Withheld(fact) => vec![fact],
        }
    }
}

impl Store {
    /// The most pressing first. A fact is in one doubt, unless it has several conflicts.
    pub fn doubts(&self, project: &Project) -> Result<Vec<Doubt>> {
        let conflicts = self.read(|| self.conflicts(project))?;
        let contested: HashSet<_> =
            conflicts.iter().flat_map(|it| [&it.newer.id, &it.older.id]).collect();
        let mut doubts: Vec<_> =
            conflicts.iter().map(|pair| Doubt::Conflict(pair.clone().into())).collect();
        let rivals = self.read(|| self.rivals(project))?;
        doubts.extend(rivals.into_iter().map(|pair| Doubt::Rivals(pair.into())));
        let condition = format!(
            "+{} AND standing = 'current' AND {}
             AND (status IN ('quarantined', 'candidate') OR status = 'active' AND may_go_stale)
             ORDER BY at DESC, seq DESC",
            project.holds(),
            self.unexpired()
        );
        let mut facts = one_of_each_group(self.read(|| self.select(&condition, ()))?);
        facts.retain(|fact| !contested.contains(&fact.id));
        self.appraise(project, &mut facts)?;
        let mut with = |status| {
            facts.extract_if(.., |fact| fact.status == status).collect::<Vec<_>>().into_iter()
        };
        doubts.extend(with(Status::Quarantined).map(Doubt::Quarantined));
        doubts.extend(with(Status::Active).filter(|fact| fact.stale).map(Doubt::Stale));
        doubts.extend(with(Status::Candidate).map(Doubt::Candidate));
        Ok(doubts)
    }

    /// The person vouches for `fact`: it is active, stated, and not stale for what is missing now.
    pub fn accept(&self, project: &Project, fact: &Fact) -> Result<Fact> {
        self.write(|| {
            if fact.stale {
                self.overlook_missing(project, fact)?;
            }
            let fact = self.apply(project, fact, &Change::default(), &Source::by_hand())?;
            self.mark_accepted(&fact).map(|()| fact)
        })
    }

    /// Lets this version go to the team.
    pub(super) fn mark_accepted(&self, fact: &Fact) -> Result<()> {
        self.memory
            .run("INSERT OR IGNORE INTO accepted (event) VALUES (?)", [&fact.filing.event])
            .map(drop)
    }

    /// Settles a conflict for `winner`.
    pub fn prefer(&self, project: &Project, winner: &Fact, loser: &Fact) -> Result<()> {
        self.write(|| {
            let winner = self.current(winner.filing.space, &winner.id)?;
            let mut body = winner.body().vouched_for();
            body.conflicts.retain(|id| *id != loser.id);
            self.put(Destination::Known(&winner), &body, self.now(), &self.group(project, loser)?)
                .map(drop)
        })
    }

    /// Makes `version` the only live one of its fact.
    pub fn keep_version(&self, version: &Fact) -> Result<()> {
        self.write(|| {
            // It may have been erased meanwhile.
            let fact = self.current(version.filing.space, &version.id)?;
            self.revise(&fact, &version.body(), self.now()).map(drop)
        })
    }

    /// Settles a conflict by saying that both hold.
    pub fn keep_both(&self, conflict: &Conflict) -> Result<()> {
        self.write(|| {
            for (fact, other) in
                [(&conflict.older, &conflict.newer), (&conflict.newer, &conflict.older)]
            {
                let fact = self.current(fact.filing.space, &fact.id)?;
                let mut body = fact.body().vouched_for();
                body.conflicts.retain(|id| *id != other.id);
                if body != fact.body() {
                    self.revise(&fact, &body, fact.updated_at)?;
                }
            }
            Ok(())
        })
    }

    /// Each live version that reads otherwise than the one that is shown.
    fn rivals(&self, project: &Project) -> Result<Vec<Conflict>> {
        let condition = format!("standing = 'rival' AND {} ORDER BY seq DESC", project.holds());
        let mut pairs = Vec::new();
        for older in self.select(&condition, ())?.into_iter().filter(Fact::is_live) {
            let newer = self.current(older.filing.space, &older.id)?;
            if newer.sentence() != older.sentence() {
                pairs.push(Conflict { newer, older });
            }
        }
        Ok(pairs)
    }

    /// The flagged pairs of which both are still live.
    pub(crate) fn conflicts(&self, project: &Project) -> Result<Vec<Conflict>> {
        self.conflicts_of(project, |_| true)
    }

    /// Only those that have a fact with a wanted id. The others are not read.
    pub(crate) fn conflicts_of(
        &self,
        project: &Project,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Conflict>> {
        let sql = format!(
            "SELECT seq, fact || ' ' || conflicts FROM versions INDEXED BY contested_versions
             WHERE conflicts NOT NULL AND {} ORDER BY seq DESC",
            project.holds()
        );
        let mut contested: Vec<(i64, String)> = self.index.rows(&sql, (), |row| row.try_into())?;
        contested.retain(|(_, ids)| ids.split(' ').any(&is_wanted));
        let mut pairs = Vec::new();
        for (seq, _) in contested {
            let Some(flagged) = self.fact_at(seq)? else { continue };
            for id in flagged.filing.body.conflicts.iter().filter(|_| flagged.is_live()) {
                for other in self.with_id(project, id)?.into_iter().filter(Fact::is_live) {
                    let (newer, older) = if flagged.updated_at >= other.updated_at {
                        (flagged.clone(), other)
                    } else {
                        (other, flagged.clone())
                    };
                    pairs.push(Conflict { newer, older });
                }
            }
        }
        Ok(pairs)
    }
}

impl Body {
    fn vouched_for(self) -> Self {
        Self { status: Status::Active, trust: Trust::Stated, ..self }
    }
}
