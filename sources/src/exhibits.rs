//! Gathers what the model saw in a session, and then in each of its subagents.

use std::collections::{BTreeMap, HashSet, VecDeque};

use anyhow::Result;
use crosslore_memory::{Act, Exhibit};
use serde::{Deserialize, Serialize};

use crate::key::digest;
use crate::reader::Reader;
use crate::{Transcript, text};

/// The result of one call to [`Transcript::exhibits`].
#[derive(Debug, Default)]
pub struct Exhibits {
    pub exhibits: Vec<Exhibit>,
    /// Where the next call starts. It holds offsets, ids, hashes and flags, never text.
    pub cursor: String,
    /// Nothing whole is left to read.
    pub finished: bool,
}

/// Who wrote a tool's result.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Foreign,
    Ours,
    /// It repeats what the agent wrote, the person answered or crosslore holds.
    Echo,
    /// A script called both our server and a foreign tool.
    Mixed,
}

impl Origin {
    pub fn of_command(line: &str) -> Self {
        if text::runs_only_us(line) { Self::Echo } else { Self::Foreign }
    }

    pub fn exhibit(self, output: &str) -> Option<Exhibit> {
        match self {
            Self::Foreign | Self::Mixed => text::foreign(output),
            Self::Ours => (!output.is_empty()).then(|| Exhibit::Ours(output.to_owned())),
            Self::Echo => None,
        }
    }
}

/// The person's words in `act`. A question is the agent's wording, so only its answer counts.
pub fn typed(act: Act) -> Option<Exhibit> {
    match act {
        Act::Prompt(words) | Act::Answer { answer: words, .. } => Some(Exhibit::Typed(words)),
        _ => None,
    }
}

pub fn read(reader: &dyn Reader, root: &Transcript, saved: &str, max: u64) -> Result<Exhibits> {
    let mut cursors: BTreeMap<String, String> = serde_json::from_str(saved).unwrap_or_default();
    let (mut exhibits, mut bytes, mut finished) = (Vec::new(), 0, true);
    let mut visited = HashSet::new();
    let mut waiting = VecDeque::from([root.clone()]);
    while finished && let Some(transcript) = waiting.pop_front() {
        let is_root = visited.is_empty();
        if !visited.insert(transcript.session.clone()) {
            continue;
        }
        if bytes > 0 && bytes >= max {
            finished = false;
            break;
        }
        let cursor = cursors.entry(digest(&[&transcript.session])).or_default();
        let batch = reader.exhibits(&transcript, cursor, max - bytes)?;
        // A subagent's prompt is its parent's wording.
        let counts = |exhibit: &Exhibit| is_root || !matches!(exhibit, Exhibit::Typed(_));
        exhibits.extend(batch.records.into_iter().filter(counts));
        (*cursor, finished) = (batch.cursor, batch.finished);
        bytes += batch.bytes;
        if finished {
            waiting.extend(reader.subagents(&transcript, cursor)?);
        }
    }
    Ok(Exhibits { exhibits, cursor: serde_json::to_string(&cursors)?, finished })
}
