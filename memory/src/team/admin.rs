//! What admins and a team server say to each other, as JSON. Fields are only ever added.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::wire::{Head, Role};
use crate::id::sha256_hex;

/// So that a briefing always has room for the whole of them.
pub const MAX_RULES_BYTES: usize = 4000;
/// In one page of the audit log.
pub const MAX_ENTRIES: usize = 1000;

/// The start of its hash, so whoever finds a key can tell which one to revoke.
pub fn key_id(key: &str) -> String {
    sha256_hex(key.as_bytes())[..12].into()
}

/// Whether people would take two names for one.
pub fn is_same_name(one: &str, other: &str) -> bool {
    let words = |name: &str| name.split_whitespace().map(str::to_lowercase).collect::<Vec<_>>();
    words(one) == words(other)
}

/// `GET /v1/keys` and `GET /v1/projects`
#[derive(Debug, Serialize, Deserialize)]
pub struct Listing<T> {
    pub results: Vec<T>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProjectRecord {
    pub id: String,
    pub name: String,
    pub workspace: String,
    /// The admin who made it, unless the host did.
    pub founder: Option<String>,
}

/// `POST /v1/keys`
#[derive(Debug, Serialize, Deserialize)]
pub struct NewKey {
    pub project: String,
    pub workspace: Option<String>,
    pub user: String,
    pub role: Role,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeyRecord {
    pub id: String,
    pub user: String,
    pub role: Role,
    pub project: String,
    pub workspace: String,
    pub created_at: Timestamp,
    pub revoked_at: Option<Timestamp>,
}

/// The answer to a [`NewKey`], and the only place where a key is ever shown.
#[derive(Serialize, Deserialize)]
pub struct IssuedKey {
    pub key: String,
    #[serde(flatten)]
    pub record: KeyRecord,
    pub new_project: bool,
}

/// A workspace's rules: the answer to a [`NewRules`].
#[derive(Debug, Serialize, Deserialize)]
pub struct TeamRules {
    pub workspace: String,
    pub rules: String,
}

/// `PUT /v1/rules`
#[derive(Debug, Serialize, Deserialize)]
pub struct NewRules {
    pub workspace: Option<String>,
    pub rules: String,
}

/// A row of the audit log. It holds ids, never a fact's words.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub seq: i64,
    pub at: Timestamp,
    pub actor: String,
    /// The id of the actor's key, or empty.
    pub key: String,
    pub action: String,
    pub subject: String,
    pub chain: String,
}

impl Entry {
    /// It stands in the chain where an event's id does. Only the subject can hold a line break.
    pub fn digest(key: &str, action: &str, subject: &str) -> String {
        sha256_hex(format!("{key}\n{action}\n{subject}").as_bytes())
    }
}

/// `GET /v1/audit?after=SEQ&limit=N[&project=ID]`
#[derive(Debug, Serialize, Deserialize)]
pub struct AuditPage {
    pub entries: Vec<Entry>,
    /// Of the project's whole log.
    pub head: Head,
}

/// `GET /v1/verify`
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    pub events: usize,
    pub audit_rows: usize,
    /// Empty if all is well.
    pub faults: Vec<String>,
}
