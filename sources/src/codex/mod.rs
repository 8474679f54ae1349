//! Codex: one "rollout" of JSON lines per thread, which may be archived or packed later.

mod exhibits;
mod rollout;
mod script;
mod tools;

use std::path::{Path, PathBuf};

use anyhow::Result;
use crosslore_memory::Exhibit;
use walkdir::WalkDir;

use self::exhibits::Shown;
use self::rollout::Rollout;
pub use self::rollout::words_in;
use crate::json::Object;
use crate::jsonl::{self, Seen};
use crate::reader::Reader;
use crate::{Batch, Found, Transcript, text};

pub struct Codex;

impl Reader for Codex {
    fn agent(&self) -> &'static str {
        "codex"
    }

    fn accepts(&self) -> &'static str {
        "a Codex rollout (.jsonl or .jsonl.zst)"
    }

    fn recognise(&self, path: &Path) -> Result<Option<Vec<Found>>> {
        let mut found = self.found(&jsonl::stem(path), path);
        let (mut recognised, mut has_header, mut is_wanted) = (false, false, true);
        jsonl::skim(path, |line| {
            let (kind, payload) = (line.text("type"), line.object("payload"));
            let header = match &*kind {
                "session_meta" => Some(&payload),
                _ => rollout::is_bare_header(line).then_some(line),
            };
            if let Some(header) = header.filter(|_| !has_header) {
                has_header = true;
                is_wanted = rollout::is_held_by_person(header);
                describe(header, &mut found);
            }
            recognised |= match &*kind {
                "session_meta" | "event_msg" | "response_item" => line.has("payload"),
                "message" => has_header && line.has("role"),
                _ => has_header && line.has("record_type"),
            };
            found.started_at = found.started_at.or_else(|| line.time("timestamp"));
            found.folder = found.folder.take().or_else(|| folder(line, &payload));
            match (recognised, &found.folder) {
                (false, _) => Seen::Foreign,
                (true, None) => Seen::Familiar,
                (true, Some(_)) => Seen::Enough,
            }
        })?;
        Ok(recognised.then(|| is_wanted.then_some(found).into_iter().collect()))
    }

    fn read(&self, transcript: &Transcript, cursor: &str, max_bytes: u64) -> Result<Batch> {
        jsonl::read::<Rollout>(&follow(&transcript.path), cursor, max_bytes)
    }

    fn exhibits(
        &self,
        transcript: &Transcript,
        cursor: &str,
        max_bytes: u64,
    ) -> Result<Batch<Exhibit>> {
        jsonl::exhibits::<Shown>(&follow(&transcript.path), cursor, max_bytes)
    }

    fn subagents(&self, transcript: &Transcript, cursor: &str) -> Result<Vec<Transcript>> {
        let threads = jsonl::witness::<Shown>(cursor).subagents;
        if threads.is_empty() {
            return Ok(Vec::new());
        }
        let rollouts = rollouts_since(&transcript.path);
        let find = |thread: &String| {
            let path = rollouts.iter().find(|path| jsonl::stem(path).ends_with(thread))?;
            Some(self.found(thread, path).transcript)
        };
        Ok(threads.iter().filter_map(find).collect())
    }

    fn size(&self, transcript: &Transcript) -> Result<u64> {
        jsonl::size(&follow(&transcript.path))
    }
}

fn describe(header: &Object, found: &mut Found) {
    if let Some(id) = header.string("id").or_else(|| header.string("session_id")) {
        found.transcript.session = id;
    }
    found.started_at = header.time("timestamp");
    found.origin = header.object("git").string("repository_url");
    found.branch = header.object("git").string("branch");
    found.forked_from = header.string("forked_from_id");
}

/// The earliest files name their folder only in a message to the model.
fn folder(line: &Object, payload: &Object) -> Option<PathBuf> {
    let in_message = || {
        line.get("content").texts().iter().find_map(|block| {
            let context = text::inside(block, "environment_context")?;
            let labelled = || context.split_once("Current working directory:")?.1.lines().next();
            Some(text::inside(context, "cwd").or_else(labelled)?.trim().to_owned())
        })
    };
    payload.string("cwd").or_else(|| line.string("cwd")).or_else(in_message).map(PathBuf::from)
}

/// The files from the day of the rollout at `path` on, and the archived ones. None is opened: a
/// rollout's name ends with its thread's id.
fn rollouts_since(path: &Path) -> Vec<PathBuf> {
    let Some(day) = path.parent() else { return Vec::new() };
    let sessions = day.ancestors().take(4).find(|folder| folder.ends_with("sessions"));
    let live =
        WalkDir::new(sessions.unwrap_or(day)).max_depth(if sessions.is_some() { 4 } else { 1 });
    let live =
        live.into_iter().filter_entry(|entry| entry.path() >= day || day.starts_with(entry.path()));
    let archived =
        sessions.map(|sessions| WalkDir::new(sessions.with_file_name("archived_sessions")));
    let entries = live.chain(archived.into_iter().flatten()).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

/// Where the rollout is now, if Codex has archived or packed it since `path` was noted.
fn follow(path: &Path) -> PathBuf {
    let archived = path
        .ancestors()
        .find(|folder| folder.ends_with("sessions"))
        .zip(path.file_name())
        .map(|(sessions, name)| sessions.with_file_name("archived_sessions").join(name));
    let plain_or_packed = |plain: PathBuf| {
        let mut packed = plain.clone().into_os_string();
        packed.push(".zst");
        [plain, packed.into()]
    };
    let mut places = [path.to_owned()].into_iter().chain(archived).flat_map(plain_or_packed);
    places.find(|place| place.exists()).unwrap_or_else(|| path.to_owned())
}
