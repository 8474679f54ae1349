//! Facts as people and agents meet them: saved, listed, changed and forgotten.
//!
//! Facts with the same wording are a group. It is shown once, and commands act on all of it.

mod change;
mod forget;
mod lookup;
mod rank;
mod save;

use jiff::Timestamp;
use rusqlite::Row;
use rusqlite::types::Type;
use serde::Serialize;

pub use change::Change;
pub use forget::Erasure;
pub(crate) use lookup::one_of_each_group;
pub use lookup::{Listing, NotFound};
pub(crate) use rank::rank;
pub use save::{Note, Saved, Source};

use crate::log::{Body, Standing};
use crate::store::timestamp;
use crate::{Kind, Scope, Status, Trust};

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
    /// It names a file that this checkout has lost.
    pub stale: bool,
    pub pinned: bool,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub quote: Option<String>,
    pub paths: Vec<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(skip)]
    pub(crate) filing: Filing,
}

/// Where a version is in the store.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Filing {
    pub seq: i64,
    pub space: i64,
    pub event: String,
    pub standing: Standing,
    pub gist: i64,
    pub rank: i64,
}

impl Fact {
    /// The columns of `versions` that [`Self::from_row`] reads.
    pub(crate) const COLUMNS: &str = "seq, space, event, standing, gist, versions.rank, fact, scope, status, created_at, at, body";

    pub(crate) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let (seq, space, event, standing, gist, rank, id, scope, status, created_at, at, body): (
            _,
            _,
            _,
            _,
            _,
            _,
            _,
            _,
            _,
            _,
            _,
            String,
        ) = row.try_into()?;
        let Body { text, why, kind, trust, pinned, quote, paths, agent, session, .. } =
            serde_json::from_str(&body).map_err(|error| {
                rusqlite::Error::FromSqlConversionFailure(11, Type::Text, error.into())
            })?;
        Ok(Self {
            id,
            text,
            why,
            kind,
            scope,
            status,
            trust,
            stale: false,
            pinned,
            agent,
            session,
            quote,
            paths,
            created_at: timestamp(created_at),
            updated_at: timestamp(at),
            filing: Filing { seq, space, event, standing, gist, rank },
        })
    }

    pub(crate) fn body(&self) -> Body {
        let Self { text, why, kind, status, trust, pinned, quote, paths, agent, session, .. } =
            self.clone();
        Body { text, why, kind, status, trust, pinned, quote, paths, agent, session }
    }

    /// The text and its reason, on one line.
    pub fn sentence(&self) -> String {
        let text = crate::text::one_line(&self.text);
        match &self.why {
            Some(why) => format!("{text} (why: {})", crate::text::one_line(why)),
            None => text,
        }
    }
}
