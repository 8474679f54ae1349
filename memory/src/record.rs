//! What happened in a session, in the one shape that every reader converts to.

use std::path::PathBuf;

use jiff::Timestamp;

/// One thing that the person or the agent did. Its text is not yet redacted or capped.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Unique among all of an agent's sessions, and the same in every copy that a resume or a fork
    /// makes. Only its hash is stored.
    pub key: String,
    pub at: Timestamp,
    pub act: Act,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Act {
    /// Words that the person typed, less anything marked as pasted. The only source of stated
    /// facts.
    Prompt(String),
    /// The person's answer to a question that the agent put through a tool.
    Answer { question: String, answer: String },
    /// Prose that the agent wrote to the person.
    Reply(String),
    /// A shell command that the agent ran to its end. A failed one has its most telling line of
    /// output as `error`, which is empty if it printed nothing.
    Command { line: String, error: Option<String> },
    /// A file that the agent changed.
    Edit(PathBuf),
    /// A change to the agent's to-do list. `is_whole` says that `items` replace the list.
    Todos { items: Vec<Todo>, is_whole: bool },
    /// The start of any tool call but those of a crosslore server. It shows that the agent set to
    /// work.
    ToolCall,
}

/// An item of an agent's to-do list.
#[derive(Clone, Debug, PartialEq)]
pub struct Todo {
    /// What later changes call it; in a list that is always written whole, its position.
    pub key: String,
    /// A change may leave out either of these, to keep it as it was. A new item is open.
    pub text: Option<String>,
    pub is_open: Option<bool>,
}

/// Text that the model saw, by who wrote it. It tells where a saved fact's wording came from, and
/// is never stored.
#[derive(Clone, Debug, PartialEq)]
pub enum Exhibit {
    /// What the person typed or answered, exactly as [`Act::Prompt`] would give it.
    Typed(String),
    /// Tool results (files read, pages, command output, other MCP servers), attached files, pastes,
    /// task notifications and subagents' reports.
    Foreign(String),
    /// What a tool of the MCP server `crosslore` returned. It holds the ids of the facts that this
    /// session saved.
    Ours(String),
    /// The wording that the agent gave to a save, where a call is recorded before its result.
    Saved(String),
}
