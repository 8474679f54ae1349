//! Claude Code: one file of JSON lines per session, mostly bookkeeping.

mod conversation;
mod exhibits;
mod tools;

use std::path::{Path, PathBuf};

use anyhow::Result;
use crosslore_memory::Exhibit;
use walkdir::WalkDir;

use self::conversation::Conversation;
pub use self::conversation::words_in;
use self::exhibits::Shown;
use crate::jsonl::{self, Seen};
use crate::key::is_uuid;
use crate::reader::Reader;
use crate::{Batch, Found, Transcript};

/// Types of line that mark a file as Claude Code's even when nothing was said in it.
const BOOKKEEPING: [&str; 6] = [
    "api-request-route",
    "file-history-snapshot",
    "last-prompt",
    "permission-mode",
    "queue-operation",
    "summary",
];

pub struct Claude;

impl Reader for Claude {
    fn agent(&self) -> &'static str {
        "claude"
    }

    fn accepts(&self) -> &'static str {
        "a Claude Code session (.jsonl)"
    }

    fn recognise(&self, path: &Path) -> Result<Option<Vec<Found>>> {
        let stem = jsonl::stem(path);
        let mut found = self.found(&stem, path);
        let (mut recognised, mut has_conversation, mut recorded_id) = (false, false, None);
        jsonl::skim(path, |line| {
            let kind = line.text("type");
            let is_message =
                matches!(&*kind, "user" | "assistant") && line.object("message").has("content");
            recognised |= is_message || BOOKKEEPING.contains(&&*kind);
            has_conversation |= is_message && !line.flag("isSidechain");
            recorded_id = recorded_id.take().or_else(|| line.string("sessionId"));
            found.folder = found.folder.take().or_else(|| line.string("cwd").map(PathBuf::from));
            found.branch = found.branch.take().or_else(|| line.string("gitBranch"));
            found.started_at = found.started_at.or_else(|| line.time("timestamp"));
            let in_subagent_file = line.flag("isSidechain") && line.has("agentId");
            if (has_conversation && found.folder.is_some()) || (recognised && in_subagent_file) {
                Seen::Enough
            } else if recognised || line.has("sessionId") {
                Seen::Familiar
            } else {
                Seen::Foreign
            }
        })?;
        match recorded_id {
            // Older releases resumed into a new file, whose copied lines kept the old id.
            Some(id) if is_uuid(&stem) && id != stem => found.forked_from = Some(id),
            Some(id) => found.transcript.session = id,
            None => {}
        }
        Ok(recognised.then(|| has_conversation.then_some(found).into_iter().collect()))
    }

    fn read(&self, transcript: &Transcript, cursor: &str, max_bytes: u64) -> Result<Batch> {
        jsonl::read::<Conversation>(&transcript.path, cursor, max_bytes)
    }

    fn exhibits(
        &self,
        transcript: &Transcript,
        cursor: &str,
        max_bytes: u64,
    ) -> Result<Batch<Exhibit>> {
        jsonl::exhibits::<Shown>(&transcript.path, cursor, max_bytes)
    }

    fn subagents(&self, transcript: &Transcript, _: &str) -> Result<Vec<Transcript>> {
        let folder =
            transcript.path.with_file_name(jsonl::stem(&transcript.path)).join("subagents");
        let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
        Ok(files
            .filter(|file| {
                file.file_type().is_file() && file.path().extension() == Some("jsonl".as_ref())
            })
            .map(|file| self.found(&file.path().to_string_lossy(), file.path()).transcript)
            .collect())
    }

    fn size(&self, transcript: &Transcript) -> Result<u64> {
        jsonl::size(&transcript.path)
    }
}
