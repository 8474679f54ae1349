//! The bytes of an event.
//!
//! Ids and hashes are taken over the JSON as it was first written, so stored text is parsed but
//! never written again. The header cannot be erased, and so holds no free text.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::id::{new_salt, sha256_hex};
use crate::{Kind, Status, Trust};

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    /// A whole version of a fact.
    Put,
    /// Retires the versions that it names.
    Retract,
    /// Nulls every body of the fact, present or yet to arrive.
    Erase,
    /// The fact is still useful.
    Confirm,
    /// From a later release. It is kept, and changes nothing.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    pub v: u32,
    #[serde(rename = "kind")]
    pub action: Action,
    pub fact: String,
    pub replaces: Vec<String>,
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub at: Timestamp,
    pub body_hash: Option<String>,
}

/// One version of a fact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Body {
    pub text: String,
    pub why: Option<String>,
    pub kind: Kind,
    pub status: Status,
    pub trust: Trust,
    #[serde(default)]
    pub pinned: bool,
    /// The fact's own sentence, as it was typed.
    pub quote: Option<String>,
    /// Relative to the repository.
    #[serde(default)]
    pub paths: Vec<String>,
    /// The files and scripts that it names and its author's checkout had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub present: Vec<String>,
    /// The subfolder, and the branch other than the main one, where it was said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The ids of facts that it may contradict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<String>,
    pub agent: Option<String>,
    pub session: Option<String>,
    /// A shared handoff counts as retired from then on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<Timestamp>,
    /// It was imported with its file's time, and may be far older.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undated: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Event {
    pub header: String,
    pub body: Option<String>,
}

impl Event {
    pub fn put(fact: &str, replaces: Vec<String>, at: Timestamp, body: &Body) -> Result<Self> {
        #[derive(Serialize)]
        struct Salted<'a> {
            salt: String,
            #[serde(flatten)]
            body: &'a Body,
        }
        let body = serde_json::to_string(&Salted { salt: new_salt()?, body })?;
        Self::new(Action::Put, fact, replaces, at, Some(body))
    }

    pub fn without_body(
        action: Action,
        fact: &str,
        replaces: Vec<String>,
        at: Timestamp,
    ) -> Result<Self> {
        Self::new(action, fact, replaces, at, None)
    }

    fn new(
        action: Action,
        fact: &str,
        replaces: Vec<String>,
        at: Timestamp,
        body: Option<String>,
    ) -> Result<Self> {
        let body_hash = body.as_ref().map(|body| sha256_hex(body.as_bytes()));
        let header = Header { v: VERSION, action, fact: fact.into(), replaces, at, body_hash };
        Ok(Self { header: serde_json::to_string(&header)?, body })
    }

    pub fn id(&self) -> String {
        sha256_hex(self.header.as_bytes())
    }

    pub fn parse_header(&self) -> Result<Header> {
        Ok(serde_json::from_str(&self.header)?)
    }

    pub fn parse_body(&self) -> Option<Body> {
        serde_json::from_str(self.body.as_ref()?).ok()
    }
}
