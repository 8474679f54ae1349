//! What an agent sends to a hook.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::value::RawValue;

/// Sent by `doctor`, to hear from the installed command itself.
pub const PROBE_EVENT: &str = "CrossloreDoctor";
const MAX_BYTES: u64 = 64 << 20;
const MAX_SESSION_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Start,
    Prompt,
    /// Before an edit.
    Edit,
    /// A subagent starts.
    Subagent,
    Stop,
    End,
    Probe,
    /// An event with nothing to do.
    Other,
}

pub struct Payload {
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
    /// Fields that are unknown or of an unexpected type are passed over.
    pub fn read(input: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        input.take(MAX_BYTES).read_to_end(&mut bytes)?;
        ensure!((bytes.len() as u64) < MAX_BYTES, "a hook's input is over 64 MiB");
        let json = String::from_utf8_lossy(&bytes);
        let Ok(fields) = serde_json::from_str::<std::collections::HashMap<String, &RawValue>>(
            json.trim_start_matches('\u{feff}'),
        ) else {
            bail!("a hook's input is not a JSON object; only agents should run `crosslore hook`");
        };
        let text = |name: &str| {
            serde_json::from_str::<String>(fields.get(name)?.get())
                .ok()
                .filter(|text| !text.is_empty())
        };
        let moment = match text("hook_event_name").as_deref() {
            Some("SessionStart") => Moment::Start,
            Some("UserPromptSubmit") => Moment::Prompt,
            Some("PreToolUse") => Moment::Edit,
            Some("SubagentStart") => Moment::Subagent,
            Some("Stop") => Moment::Stop,
            Some("SessionEnd") => Moment::End,
            Some(PROBE_EVENT) => Moment::Probe,
            Some(_) => Moment::Other,
            None => bail!(
                "a hook's input has no hook_event_name; only agents should run `crosslore hook`"
            ),
        };
        let input =
            fields.get("tool_input").and_then(|input| serde_json::from_str(input.get()).ok());
        Ok(Self {
            moment,
            session: text("session_id").filter(|id| id.len() <= MAX_SESSION_BYTES),
            transcript: text("transcript_path").map(PathBuf::from),
            cwd: text("cwd").map(PathBuf::from),
            source: text("source"),
            prompt: text("prompt"),
            final_reply: text("last_assistant_message"),
            edited: input.map(|input| crosslore_sources::edited_by(&input)).unwrap_or_default(),
            is_from_subagent: text("agent_id").is_some(),
        })
    }
}
