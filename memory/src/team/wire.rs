//! What machines and a team server say to each other, as JSON. Fields are only ever added.

use serde::{Deserialize, Serialize};

use crate::vocabulary::vocabulary;

/// The value of the header `X-Api-Version`.
pub const API_VERSION: &str = "2026-09-25";
/// Every key begins with it.
pub const KEY_PREFIX: &str = "clk_";
pub const MAX_REQUEST_BYTES: usize = 4 << 20;
/// In one push, and in one page.
pub const MAX_EVENTS: usize = 500;
/// Of an event's header and body together.
pub const MAX_EVENT_BYTES: usize = 64 << 10;

/// Whether `name` may be a user's, a project's or a workspace's. It is safe to print anywhere.
pub fn is_name(name: &str) -> bool {
    (1..=100).contains(&name.chars().count())
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || " .'_-@+".contains(c))
}

vocabulary! {
    /// What a key allows. Each role includes those before it.
    pub Role as "role" {
        Reader = "reader",
        Writer = "writer",
        Admin = "admin",
    }
}

/// `GET /v1/me`: whose key it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// The key's id, which is no secret.
    pub key: String,
    pub user: String,
    pub role: Role,
    pub project: String,
    /// Random, so it tells this project from one of the same name on another server.
    pub project_id: String,
    pub workspace: String,
    /// The workspace's rules.
    pub rules: String,
    /// A hash of the remote that the project's first member joined from.
    pub origin: Option<String>,
}

/// The end of a chain. An empty one has no hash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub seq: i64,
    pub chain: String,
}

/// An event on its way to the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub id: String,
    pub header: String,
    /// In a personal space it is sealed, and in base 64.
    pub body: Option<String>,
    /// Only from an admin, who gives back another's event that the server has lost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
}

/// `POST /v1/events[?personal=TAG]`
#[derive(Debug, Serialize, Deserialize)]
pub struct Push {
    pub events: Vec<Offer>,
}

/// The answer to a [`Push`]: a receipt for each event, in the same order.
#[derive(Debug, Serialize, Deserialize)]
pub struct Receipts {
    pub results: Vec<Receipt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub id: String,
    pub status: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

vocabulary! {
    pub Outcome as "outcome" {
        Stored = "stored",
        /// The server had it already.
        Known = "known",
        /// It erases another's fact, or names another author, which takes an admin.
        Forbidden = "forbidden",
        /// It is damaged, too large or holds a secret. No key would do.
        Invalid = "invalid",
    }
}

/// An event as the server holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Numbered {
    pub seq: i64,
    pub id: String,
    pub header: String,
    /// None once its fact is erased, though the erasure may be on a later page.
    pub body: Option<String>,
    pub author: String,
    /// In milliseconds since 1970.
    pub received_at: i64,
    pub chain: String,
}

/// `GET /v1/events?after=SEQ&chain=HASH[&personal=TAG]`. The answer is 409 if the server's history
/// is not the one that ends so.
#[derive(Debug, Serialize, Deserialize)]
pub struct Page {
    pub events: Vec<Numbered>,
    /// Of the whole space. More pages follow until an event has reached it.
    pub head: Head,
    pub member: Member,
}

/// `GET /v1/personal`: the tags of the caller's own spaces in this project, each 16 to 64 hex
/// digits.
#[derive(Debug, Serialize, Deserialize)]
pub struct Tags {
    pub tags: Vec<String>,
}

/// `POST /v1/origin`, which a writer sends on joining. The first one stays.
#[derive(Debug, Serialize, Deserialize)]
pub struct Origin {
    pub origin: String,
}

/// The body of every answer that is not a success.
#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    pub error: Cause,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    /// For programs: `no_key`, `unknown_key`, `revoked_key`, `forbidden`, `diverged` and others.
    pub code: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
}
