//! What a reader does, and the table of all readers.

use std::path::Path;

use anyhow::{Context, Result};
use crosslore_memory::Exhibit;

use crate::claude::Claude;
use crate::codex::Codex;
use crate::copilot::Copilot;
use crate::cursor::Cursor;
use crate::gemini::Gemini;
use crate::opencode::OpenCode;
use crate::{Batch, Compactions, Found, Transcript};

pub const READERS: &[&dyn Reader] = &[&Claude, &Codex, &OpenCode, &Gemini, &Copilot, &Cursor];

pub trait Reader {
    /// The name in [`Transcript::agent`].
    fn agent(&self) -> &'static str;

    /// What it reads, in words for the user.
    fn accepts(&self) -> &'static str;

    /// The sessions in a regular file or a folder, or `None` if it is not in this reader's format.
    fn recognise(&self, path: &Path) -> Result<Option<Vec<Found>>>;

    /// Of the places that hold one session, only those of the highest rank are read.
    fn rank(&self, _transcript: &Transcript) -> u8 {
        0
    }

    fn read(&self, transcript: &Transcript, cursor: &str, max_bytes: u64) -> Result<Batch>;

    /// What the model saw in this one transcript, which may be a subagent's.
    fn exhibits(
        &self,
        transcript: &Transcript,
        cursor: &str,
        max_bytes: u64,
    ) -> Result<Batch<Exhibit>>;

    /// The subagents that `transcript` started, given the cursor at the end of its exhibits.
    fn subagents(&self, _transcript: &Transcript, _cursor: &str) -> Result<Vec<Transcript>> {
        Ok(Vec::new())
    }

    fn compactions(&self, _transcript: &Transcript, _cursor: &str) -> Result<Compactions> {
        Ok(Compactions::default())
    }

    fn size(&self, transcript: &Transcript) -> Result<u64>;

    /// A session of this agent about which nothing more is known.
    fn found(&self, session: &str, path: &Path) -> Found {
        let (agent, session) = (self.agent().to_owned(), session.to_owned());
        let transcript = Transcript { agent, session, path: path.to_owned() };
        Found {
            transcript,
            folder: None,
            origin: None,
            branch: None,
            started_at: None,
            forked_from: None,
        }
    }
}

pub fn named(agent: &str) -> Result<&'static dyn Reader> {
    READERS.iter().copied().find(|reader| reader.agent() == agent).with_context(|| {
        let known: Vec<_> = READERS.iter().map(|reader| reader.agent()).collect();
        format!("there is no reader for the agent {agent:?}; use one of {}", known.join(", "))
    })
}
