//! The one shape that every importer converts to. Its text is not yet redacted or capped.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Kind, Role, Scope};

/// A chat, a document, another tool's session, or a set of memories. It is stored as a session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parcel {
    /// The product that it comes from, such as `chatgpt`. It is shown as the agent.
    pub source: String,
    /// Unique within the source, and the same in every export of it.
    pub id: String,
    pub title: Option<String>,
    /// The way back to it: an address, or a file's path.
    pub link: Option<String>,
    pub owner: Owner,
    /// In order. They become searchable history.
    pub messages: Vec<Message>,
    /// They become facts.
    pub memories: Vec<Memory>,
    /// Candidates may be drawn from its prompts.
    pub yields_facts: bool,
    /// What an earlier import had of it, and this one lacks, is gone from the source.
    pub is_whole: bool,
    /// When its memories were as they are here, if an older export may follow a newer one.
    pub as_of: Option<Timestamp>,
    /// It was copied from a chat's page, and gives way to the vendor's export of that chat.
    pub is_copy: bool,
}

/// Whose it is, as far as its source says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Owner {
    /// The person's, in every project.
    #[default]
    Person,
    /// The project that it is imported in.
    Here,
    /// The project at this folder, which may be gone.
    Folder(PathBuf),
    /// The project that the source calls this.
    Named(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// Unique within the source. Without one it is known by its parcel, its role and its words.
    pub key: Option<String>,
    pub role: Role,
    pub at: Timestamp,
    /// Of any length: a long one is stored as several turns.
    pub text: String,
    /// From 1.
    pub page: Option<u32>,
    /// It is a heading of this level, which is kept with each passage under it. The lowest is the top.
    pub heading: Option<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// Unique within the source, and kept when the memory is edited there. Without one it is known
    /// by its parcel and its words.
    pub key: Option<String>,
    /// When it was last written.
    pub at: Timestamp,
    /// `at` is only its file's time, and it may be far older.
    pub is_undated: bool,
    /// One that is too long for a fact is kept as a note in history.
    pub text: String,
    pub why: Option<String>,
    /// These two are told from the text if they are left out.
    pub kind: Option<Kind>,
    pub scope: Option<Scope>,
    /// Otherwise the source has deleted or replaced it, and an earlier import of it is retired.
    pub is_live: bool,
    /// The source may have dropped it without saying so, so it waits for a review.
    pub is_candidate: bool,
}

impl Parcel {
    /// The source of files. Each replaces the document that had its link; one with no id does
    /// nothing else.
    pub const DOCUMENT: &str = "document";
    /// It ends the title of messages whose source does not say which chat they are of.
    pub const GROUPED: &str = " (grouped by time)";

    /// Whether `source` is the memory that an agent keeps for itself.
    #[doc(hidden)]
    pub fn is_an_agents_own(source: &str) -> bool {
        source.ends_with("-memory")
    }
}

impl Message {
    pub fn new(role: Role, at: Timestamp, text: impl Into<String>) -> Self {
        Self { key: None, role, at, text: text.into(), page: None, heading: None }
    }
}

impl Memory {
    pub fn new(at: Timestamp, text: impl Into<String>) -> Self {
        Self {
            key: None,
            at,
            is_undated: false,
            text: text.into(),
            why: None,
            kind: None,
            scope: None,
            is_live: true,
            is_candidate: false,
        }
    }
}
