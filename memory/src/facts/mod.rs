//! Facts as people and agents meet them: saved, listed, changed and forgotten.
//!
//! Facts with the same wording are a group. It is shown once, and commands act on all of it.

mod anchor;
mod catalogue;
mod change;
mod correct;
mod forget;
mod lookup;
mod neighbours;
mod receive;
mod rescope;
mod review;
mod save;
mod stale;
mod strength;

use jiff::Timestamp;
use rusqlite::Row;
use rusqlite::types::Type;
use serde::Serialize;

pub(crate) use anchor::anchors;
pub(crate) use catalogue::Glimpse;
pub use catalogue::{Catalogue, Filter};
pub use change::Change;
pub(crate) use change::Destination;
pub(crate) use correct::{Arrival, MAX_CONFLICTS};
pub use forget::Erasure;
pub(crate) use forget::{Remains, hashes};
pub(crate) use lookup::one_of_each_group;
pub use lookup::{Listing, NotFound};
pub use review::{Conflict, Doubt};
pub(crate) use save::MAX_FACT_CHARS;
pub use save::{Note, Saved, Source};
pub(crate) use strength::Upkeep;
pub use strength::Use;

use crate::extract::paths_in;
use crate::log::{Body, ME, Standing};
use crate::store::{believable, timestamp};
use crate::text::one_line;
use crate::{Kind, Place, Scope, Session, Status, Trust};

/// One version of a fact; unless it comes from [`crate::Store::versions`], the current one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fact {
    pub id: String,
    pub text: String,
    pub why: Option<String>,
    pub kind: Kind,
    pub scope: Scope,
    pub status: Status,
    pub trust: Trust,
    /// It names something that this checkout has lost, or that only its author's had.
    pub stale: bool,
    /// The files, scripts and symbols that make it stale.
    pub missing: Vec<String>,
    pub pinned: bool,
    /// The teammate whose words these are.
    pub author: Option<String>,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub quote: Option<String>,
    pub paths: Vec<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// When it counts as retired unless it is used. Only for candidates, agents' facts and handoffs.
    pub expires_at: Option<Timestamp>,
    #[serde(skip)]
    pub(crate) filing: Filing,
}

/// What only the store needs to know about a version.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Filing {
    pub seq: i64,
    pub space: i64,
    pub event: String,
    pub is_mine: bool,
    pub standing: Standing,
    pub gist: i64,
    pub upkeep: Upkeep,
    pub body: Body,
}

impl Fact {
    /// The columns of `versions` that [`Self::from_row`] reads.
    const COLUMNS: &str = "body, fact, scope, status, created_at, at, expires_at, seq, space, event, \
                                      author, standing, gist, affirmed_at, used_at, repeats, uses";

    pub(crate) fn from_row(row: &Row, now: Timestamp, me: &str) -> rusqlite::Result<Self> {
        let body: Body = serde_json::from_slice(row.get_ref(0)?.as_bytes()?).map_err(|error| {
            rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into())
        })?;
        let time = |column| row.get(column).map(timestamp);
        let expires_at = row.get::<_, Option<i64>>(6)?.map(timestamp);
        let Body { text, why, kind, trust, pinned, quote, paths, agent, session, .. } =
            body.clone();
        let author: String = row.get(10)?;
        let upkeep = Upkeep {
            affirmed_at: believable(time(13)?, now),
            used_at: time(14)?,
            repeats: row.get(15)?,
            uses: row.get(16)?,
        };
        Ok(Self {
            id: row.get(1)?,
            text,
            why,
            kind,
            scope: row.get(2)?,
            status: if expires_at.is_some_and(|at| at <= now) {
                Status::Retired
            } else {
                row.get(3)?
            },
            trust,
            stale: false,
            missing: Vec::new(),
            pinned,
            author: Some(author.clone()).filter(|author| author != ME),
            agent,
            session,
            quote,
            paths,
            created_at: time(4)?,
            updated_at: time(5)?,
            expires_at,
            filing: Filing {
                seq: row.get(7)?,
                space: row.get(8)?,
                event: row.get(9)?,
                is_mine: author == me,
                standing: row.get(11)?,
                gist: row.get(12)?,
                upkeep,
                body,
            },
        })
    }

    /// As it was written, so with the status that it had before it was retired.
    pub(crate) fn body(&self) -> Body {
        self.filing.body.clone()
    }

    pub fn said_in(&self) -> Option<Session<'_>> {
        Some(Session { agent: self.agent.as_deref()?, id: self.session.as_deref()? })
    }

    /// The text and its reason, on one line.
    pub fn sentence(&self) -> String {
        match &self.why {
            Some(why) => format!("{} (why: {})", one_line(&self.text), one_line(why)),
            None => one_line(&self.text),
        }
    }

    /// The trust and the status that this version was written with.
    pub fn written_as(&self) -> String {
        format!("{}, {}", self.trust, self.filing.body.status)
    }

    /// It differs once the fact is edited or retired, so an editor can tell that it was overtaken.
    #[doc(hidden)]
    pub fn revision(&self) -> String {
        format!("{:.16}-{}", self.filing.event, self.status)
    }

    /// How often it was said again, and on how many days a search found it.
    pub fn repeats_and_uses(&self) -> (u32, u32) {
        (self.filing.upkeep.repeats, self.filing.upkeep.uses)
    }

    pub(crate) fn is_live(&self) -> bool {
        matches!(self.status, Status::Active | Status::Candidate)
    }

    pub(crate) fn is_expired(&self) -> bool {
        self.status == Status::Retired && self.expires_at.is_some()
    }

    /// Somebody chose or pinned these very words, so only a person retires them.
    pub(crate) fn is_guarded(&self) -> bool {
        self.agent.is_none() && self.trust == Trust::Stated || self.pinned || !self.filing.is_mine
    }
}

impl Body {
    /// It is briefed before all others.
    pub(crate) fn leads(&self) -> bool {
        self.pinned || self.expires.is_some()
    }

    /// An active fact with no source, said at `place`.
    pub(crate) fn new(text: &str, kind: Kind, trust: Trust, place: &Place) -> Self {
        let folder = Some(place.subfolder_name()).filter(|folder| !folder.is_empty());
        let relative = match place.checkout.parent() {
            Some(_) => text.replace(&format!("{}/", place.checkout.display()), "./"),
            None => text.into(),
        };
        let from_the_top = |path: String| {
            let path = path.trim_start_matches("./");
            match &folder {
                Some(folder) if place.folder().join(path).exists() => format!("{folder}/{path}"),
                _ => path.into(),
            }
        };
        let body = Self {
            text: text.into(),
            why: None,
            kind,
            status: Status::Active,
            trust,
            pinned: false,
            quote: None,
            paths: paths_in(&relative)
                .into_iter()
                .filter(|path| !path.contains(".."))
                .map(from_the_top)
                .collect(),
            folder: folder.clone(),
            branch: place.topic_branch().map(|branch| crate::redact(branch).into()),
            conflicts: Vec::new(),
            agent: None,
            session: None,
            expires: None,
            undated: false,
            present: Vec::new(),
        };
        Self { present: anchor::Tree::new(&place.checkout).present(&body), ..body }
    }
}
