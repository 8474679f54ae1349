//! What an agent sends to a hook.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Dialect;
use super::fields::Fields;

/// Sent by `doctor`, to hear from the installed command itself.
pub const PROBE_EVENT: &str = "CrossloreDoctor";
const MAX_SESSION_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Start,
    Prompt,
    /// Before an edit.
    Edit,
    /// After it, in an agent whose model cannot be told anything before.
    Edited,
    /// A subagent starts.
    Subagent,
    Stop,
    End,
    Probe,
}

pub struct Payload {
    /// The agent's name for the moment.
    pub event: &'static str,
    pub moment: Moment,
    pub session: Option<String>,
    pub transcript: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    /// Why the session starts: `startup`, `resume`, `fork`, `clear` or `compact`.
    pub source: Option<String>,
    pub prompt: Option<String>,
    pub final_reply: Option<String>,
    /// The files that a tool is about to change.
    pub edited: Vec<PathBuf>,
    pub is_from_subagent: bool,
}

impl Payload {
    /// `None` for an event with nothing to do. Fields that are unknown or of an unexpected type are
    /// passed over.
    pub fn of(fields: &Fields, dialect: &Dialect) -> Result<Option<Self>> {
        let text = |name| fields.text(name);
        // Copilot CLI names a subagent's parent, gives each a session id, and leaves its start unnamed.
        let parent = text("parent_agent_id");
        let name = text("hook_event_name").or(parent.as_ref().map(|_| "SubagentStart".into()));
        let Some(name) = name else {
            bail!("a hook's input has no hook_event_name; only agents should run `crosslore hook`")
        };
        let mut events = dialect.events.iter().chain(&[(PROBE_EVENT, Moment::Probe)]);
        let Some(&(event, moment)) = events.find(|(event, _)| *event == name) else {
            return Ok(None);
        };
        let is_from_subagent = text("agent_id").is_some();
        if is_from_subagent && moment == Moment::Prompt
            || parent.is_some() && moment == Moment::Stop
        {
            return Ok(None);
        }
        let input =
            fields.json("tool_input").and_then(|input| serde_json::from_str(input.get()).ok());
        Ok(Some(Self {
            event,
            moment,
            session: parent.or(text("session_id")).filter(|id| id.len() <= MAX_SESSION_BYTES),
            transcript: text("transcript_path").map(PathBuf::from),
            cwd: text("cwd").map(PathBuf::from),
            source: text("source"),
            prompt: text("prompt"),
            final_reply: text("last_assistant_message"),
            edited: input.map(|input| crosslore_sources::edited_by(&input)).unwrap_or_default(),
            is_from_subagent,
        }))
    }
}
