//! GitHub Copilot CLI: one folder per session, with a file of events that its subagents share.

mod events;
mod exhibits;
mod todos;

use std::path::{Path, PathBuf};

use anyhow::Result;
use crosslore_memory::Exhibit;

use self::events::Events;
use self::exhibits::Shown;
use crate::json::Object;
use crate::jsonl::{self, Seen};
use crate::reader::Reader;
use crate::{Batch, Compactions, Found, Transcript};

const EVENTS: &str = "events.jsonl";

pub struct Copilot;

impl Reader for Copilot {
    fn agent(&self) -> &'static str {
        "copilot"
    }

    fn accepts(&self) -> &'static str {
        "Copilot CLI's events.jsonl"
    }

    /// The rest of a session's folder holds copies of the project's files, and is not searched.
    fn recognise(&self, path: &Path) -> Result<Option<Vec<Found>>> {
        let path = &if path.is_dir() { path.join(EVENTS) } else { path.to_owned() };
        let named = path.parent().filter(|_| path.ends_with(EVENTS)).unwrap_or(path);
        let mut found = self.found(&jsonl::stem(named), path);
        let (mut recognised, mut has_words) = (false, false);
        jsonl::skim(path, |line| {
            let kind = line.text("type");
            let is_start = kind == "session.start" && line.has("data");
            if is_start && !recognised {
                describe(&line.object("data"), &mut found);
            }
            has_words |= matches!(&*kind, "user.message" | "assistant.message") && line.has("data");
            recognised |= is_start || has_words;
            found.started_at = found.started_at.or_else(|| line.time("timestamp"));
            match (recognised, has_words) {
                (false, _) => Seen::Foreign,
                (true, false) => Seen::Familiar,
                (true, true) => Seen::Enough,
            }
        })?;
        Ok(recognised.then(|| has_words.then_some(found).into_iter().collect()))
    }

    fn read(&self, transcript: &Transcript, cursor: &str, max_bytes: u64) -> Result<Batch> {
        let mut batch = jsonl::read::<Events>(&transcript.path, cursor, max_bytes)?;
        todos::fill_in(&mut batch.records, &transcript.path);
        Ok(batch)
    }

    fn exhibits(
        &self,
        transcript: &Transcript,
        cursor: &str,
        max_bytes: u64,
    ) -> Result<Batch<Exhibit>> {
        jsonl::exhibits::<Shown>(&transcript.path, cursor, max_bytes)
    }

    fn compactions(&self, transcript: &Transcript, cursor: &str) -> Result<Compactions> {
        jsonl::count(&transcript.path, cursor, |(), line| events::is_compaction(line))
    }

    fn size(&self, transcript: &Transcript) -> Result<u64> {
        jsonl::size(&transcript.path)
    }
}

fn describe(start: &Object, found: &mut Found) {
    if let Some(id) = start.string("sessionId") {
        found.transcript.session = id;
    }
    let context = start.object("context");
    found.folder = context.string("cwd").map(PathBuf::from);
    found.branch = context.string("branch");
    // Other hosts put more into their addresses than is recorded.
    let host = context.string("repositoryHost").filter(|_| context.text("hostType") == "github");
    let remote = host.zip(context.string("repository"));
    found.origin = remote.map(|(host, repository)| format!("https://{host}/{repository}"));
}
