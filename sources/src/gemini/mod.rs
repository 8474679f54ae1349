//! Gemini CLI: one log of changes per session, or in older releases one JSON document.

mod compressions;
mod document;
mod exhibits;
mod log;
mod message;
mod project;
mod tools;

use std::path::Path;

use anyhow::Result;
use crosslore_memory::Exhibit;
use walkdir::WalkDir;

use self::compressions::Compressions;
use self::exhibits::Shown;
use self::log::Log;
pub use self::message::words_in;
use crate::json::Object;
use crate::jsonl::{self, Seen};
use crate::reader::Reader;
use crate::{Batch, Compactions, Found, Transcript};

pub struct Gemini;

impl Reader for Gemini {
    fn agent(&self) -> &'static str {
        "gemini"
    }

    fn accepts(&self) -> &'static str {
        "a Gemini CLI chat (.jsonl or .json)"
    }

    fn recognise(&self, path: &Path) -> Result<Option<Vec<Found>>> {
        if document::is_one(path)? {
            return document::open(path, |chat| {
                let has_words = chat.objects("messages").any(|message| message::is_said(&message));
                let found = self.described(chat, path).filter(|_| has_words);
                Ok(is_header(chat).then(|| found.into_iter().collect()))
            });
        }
        let (mut recognised, mut has_words) = (false, false);
        let mut found = None;
        jsonl::skim(path, |line| {
            if is_header(line) && !recognised {
                (recognised, found) = (true, self.described(line, path));
            } else if !recognised && (line.has("$set") || line.text("type") == "gemini") {
                // Its header is damaged.
                let folder = project::folder(path, "");
                let nameless = self.found(&jsonl::stem(path), path);
                (recognised, found) = (true, Some(Found { folder, ..nameless }));
            }
            has_words |= message::is_said(line);
            match recognised {
                false => Seen::Foreign,
                true if has_words || found.is_none() => Seen::Enough,
                true => Seen::Familiar,
            }
        })?;
        Ok(recognised.then(|| found.filter(|_| has_words).into_iter().collect()))
    }

    /// Resuming an older chat copies it into a log, and leaves the document behind.
    fn rank(&self, transcript: &Transcript) -> u8 {
        (!document::is_one(&transcript.path).unwrap_or(false)).into()
    }

    fn read(&self, transcript: &Transcript, cursor: &str, max_bytes: u64) -> Result<Batch> {
        if document::is_one(&transcript.path)? {
            return document::read(&transcript.path, cursor, max_bytes);
        }
        jsonl::read::<Log>(&transcript.path, cursor, max_bytes)
    }

    fn exhibits(
        &self,
        transcript: &Transcript,
        cursor: &str,
        max_bytes: u64,
    ) -> Result<Batch<Exhibit>> {
        if document::is_one(&transcript.path)? {
            return document::exhibits(&transcript.path, cursor, max_bytes);
        }
        jsonl::exhibits::<Shown>(&transcript.path, cursor, max_bytes)
    }

    fn subagents(&self, transcript: &Transcript, _: &str) -> Result<Vec<Transcript>> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        let name = transcript.session.replace(|c| !is_plain(c), "_");
        let chats = project::chats(&transcript.path).filter(|_| !name.is_empty());
        let walk = |chats: &Path| WalkDir::new(chats.join(&name)).max_depth(1).sort_by_file_name();
        let files = chats.into_iter().flat_map(walk).flatten();
        Ok(files
            .filter(|file| file.file_type().is_file())
            .map(|file| self.found(&jsonl::stem(file.path()), file.path()).transcript)
            .collect())
    }

    fn compactions(&self, transcript: &Transcript, cursor: &str) -> Result<Compactions> {
        jsonl::count(&transcript.path, cursor, Compressions::ends_at)
    }

    fn size(&self, transcript: &Transcript) -> Result<u64> {
        jsonl::size(&transcript.path)
    }
}

impl Gemini {
    /// `None` for a subagent.
    fn described(&self, header: &Object, path: &Path) -> Option<Found> {
        (!is_of_subagent(header)).then(|| Found {
            folder: project::folder(path, &header.text("projectHash")),
            started_at: header.time("startTime"),
            ..self.found(&header.text("sessionId"), path)
        })
    }
}

fn is_header(line: &Object) -> bool {
    line.has("sessionId") && line.has("projectHash")
}

fn is_of_subagent(header: &Object) -> bool {
    header.text("kind") == "subagent"
}
