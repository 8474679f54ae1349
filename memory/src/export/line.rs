//! The lines of an export, as docs/importing/export.md describes them. A version may only gain types and fields.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::id::sha256_hex;
use crate::log::Foreign;
use crate::{Kind, Role, Scope, Status, Trust};

pub(crate) const VERSION: u64 = 1;
const SUM_DIGITS: usize = 16;

/// Its number in this file. What is global has none.
pub(crate) type Number = Option<u32>;

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(crate) enum Line {
    #[serde(rename = "crosslore-export")]
    Heading(Heading),
    Project(ExportedProject),
    Forgotten(Mark),
    Fact(FactLine),
    Session(SessionLine),
    Memory(MemoryLine),
    Turn(TurnLine),
    Touch(TouchLine),
    File(FileLine),
    End {
        /// Not counting this one.
        lines: usize,
    },
    /// From a later release.
    #[serde(other)]
    Unknown,
}

/// What an export says of itself.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Heading {
    pub(crate) version: u64,
    pub(crate) created_at: Timestamp,
    pub everywhere: bool,
    pub(crate) history: bool,
    pub projects: usize,
    /// The person's home folder there.
    pub home: Option<PathBuf>,
}

/// A project, as the store that exported it knew it.
#[derive(Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExportedProject {
    pub(crate) project: u32,
    pub name: String,
    #[serde(default)]
    pub origins: Vec<String>,
    /// Given with `link`.
    #[serde(default)]
    pub(crate) names: Vec<String>,
    #[serde(default)]
    pub folders: Vec<PathBuf>,
    /// A few of its facts, by which it is known again without a remote.
    #[serde(default)]
    pub(crate) facts: Vec<String>,
    #[serde(default)]
    pub(crate) pauses: Vec<Pause>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Pause {
    pub since: Timestamp,
    pub until: Option<Timestamp>,
}

/// The hash of an erased wording.
#[derive(Serialize, Deserialize)]
pub(crate) struct Mark {
    pub project: Number,
    pub scope: Scope,
    pub gist: Gist,
    pub at: Timestamp,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FactLine {
    pub id: String,
    pub project: Number,
    pub scope: Scope,
    /// For people and other programs. A restore goes by the events.
    #[serde(flatten, skip_deserializing)]
    pub current: Option<Current>,
    #[serde(default, skip_deserializing, skip_serializing_if = "std::ops::Not::not")]
    pub forgotten: bool,
    pub events: Vec<Foreign>,
    /// Those of its versions that are not live. The event that says so may be another fact's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uses: Option<Uses>,
    /// The ids of saves that were folded into it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub merged: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Current {
    pub text: String,
    pub why: Option<String>,
    pub kind: Kind,
    pub status: Status,
    pub trust: Trust,
    pub pinned: bool,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Uses {
    pub count: u16,
    pub at: Timestamp,
}

/// Which session a line is of.
#[derive(Serialize, Deserialize)]
pub(crate) struct Within {
    pub project: Number,
    pub agent: String,
    pub session: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SessionLine {
    #[serde(flatten)]
    pub within: Within,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forgotten: bool,
    pub folder: Option<String>,
    pub branch: Option<String>,
    pub active_at: Option<Timestamp>,
    /// Of one that came from another product.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported: Option<Provenance>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub todos: Vec<TodoItem>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Provenance {
    pub title: Option<String>,
    pub link: Option<String>,
    pub path: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TodoItem {
    pub key: String,
    pub text: String,
    pub open: bool,
}

/// The fact that one of another product's memories became.
#[derive(Serialize, Deserialize)]
pub(crate) struct MemoryLine {
    #[serde(flatten)]
    pub within: Within,
    pub key: String,
    pub fact: String,
    pub gist: Gist,
    pub at: Timestamp,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TurnLine {
    pub id: String,
    #[serde(flatten)]
    pub within: Within,
    pub role: Role,
    pub at: Timestamp,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub says: Vec<Said>,
}

/// The bytes of a turn that say a fact.
#[derive(Serialize, Deserialize)]
pub(crate) struct Said {
    pub fact: String,
    pub start: u32,
    pub end: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TouchLine {
    pub id: String,
    #[serde(flatten)]
    pub within: Within,
    pub path: String,
    pub at: Timestamp,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FileLine {
    pub project: Number,
    pub path: String,
    pub agent: String,
    pub text: String,
    /// Its lines.
    #[serde(default)]
    pub facts: Vec<String>,
}

/// In hex, since many readers of JSON round a number of 64 bits.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Gist(pub i64);

impl From<Gist> for String {
    fn from(gist: Gist) -> Self {
        format!("{:016x}", gist.0)
    }
}

impl TryFrom<String> for Gist {
    type Error = std::num::ParseIntError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&hex, 16).map(|bits| Self(bits as i64))
    }
}

impl Line {
    /// With its sum, and its line end.
    pub fn to_json(&self) -> Result<String> {
        let (json, sum) = (serde_json::to_string(self)?, sum_of(serde_json::to_value(self)?));
        Ok(format!("{},\"sum\":\"{sum}\"}}\n", &json[..json.len() - 1]))
    }

    /// A line that another program wrote may do without a sum.
    pub fn parse(mut value: Value) -> Result<Self> {
        let sum = value.as_object_mut().context("it is no JSON object")?.remove("sum");
        let line = Self::deserialize(&value);
        ensure!(sum.is_none_or(|sum| sum == sum_of(value)), "it was changed after it was written");
        Ok(line?)
    }
}

fn sum_of(mut value: Value) -> String {
    value.sort_all_objects();
    sha256_hex(value.to_string().as_bytes())[..SUM_DIGITS].into()
}
