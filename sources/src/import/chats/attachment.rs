//! A file in a chat: its name, and whatever text the export has of it.

use std::io::{BufRead, Read};
use std::path::Path;

use anyhow::{Result, bail};
use crosslore_memory::{Message, Parcel, Role};
use jiff::Timestamp;

use crate::import::{Entry, Export, Program, Sink};
use crate::json;
use crate::private::is_private;

/// Of one file, and of all files in a chat. More is a data set or a log.
const MAX_FILE_BYTES: usize = 2 << 20;
const MAX_CHAT_BYTES: usize = 16 << 20;

/// The attachments of one chat.
pub struct Attachments<'a> {
    export: &'a Entry,
    room: usize,
}

impl<'a> Attachments<'a> {
    pub fn new(export: &'a Entry) -> Self {
        Self { export, room: MAX_CHAT_BYTES }
    }

    pub fn with_text(&mut self, at: Timestamp, name: &str, text: &str) -> Message {
        let room = if is_private(Path::new(name)) { 0 } else { self.room.min(MAX_FILE_BYTES) };
        // A cut inside a line could leave half a secret, which redaction would miss.
        let line_end = || text.as_bytes()[..room].iter().rposition(|&byte| byte == b'\n');
        let end = if text.len() <= room { text.len() } else { line_end().unwrap_or(0) };
        self.room -= end;
        Message::new(Role::Attachment, at, format!("{name}\n{}", &text[..end]).trim())
    }

    /// With the text of the first of `files` that lies beside the export.
    pub fn with_file(
        &mut self,
        at: Timestamp,
        name: &str,
        files: &[&str],
        sink: &mut dyn Sink,
    ) -> Message {
        let is_readable = self.room > 0 && !is_private(Path::new(name));
        // An export must not point at files outside itself.
        let mut plain = files.iter().filter(|file| is_readable && !file.contains(['/', '\\', ':']));
        let file = plain.find_map(|file| self.export.neighbour(file));
        self.with_text(at, name, &file.and_then(|file| text_of(&file, sink)).unwrap_or_default())
    }
}

fn text_of(file: &Entry, sink: &mut dyn Sink) -> Option<String> {
    let mut bytes = Vec::new();
    let most = MAX_FILE_BYTES as u64 + 8;
    file.with_text(|text| Ok(text.take(most).read_to_end(&mut bytes)?)).ok()?;
    if bytes.starts_with(b"%PDF-") {
        let mut pages = Pages { text: String::new(), sink };
        return Export::document(file)?.read(&mut pages).ok().map(|()| pages.text);
    }
    let is_text = !bytes.contains(&0) && bytes.utf8_chunks().nth(bytes.len() / 50 + 1).is_none();
    is_text.then(|| json::decode(&bytes).replace("\r\n", "\n"))
}

/// The text of a document. A file that has none is still found by its name.
struct Pages<'a> {
    text: String,
    sink: &'a mut dyn Sink,
}

impl Sink for Pages<'_> {
    fn take(&mut self, parcel: Parcel) -> Result<()> {
        parcel.messages.iter().for_each(|page| self.text.extend([&page.text, "\n\n"]));
        Ok(())
    }

    fn skip(&mut self, _: &str) {}

    fn note(&mut self, _: &str) {}

    fn run(&mut self, program: Program, file: &Path) -> Result<Option<String>> {
        self.sink.run(program, file)
    }

    fn restore(&mut self, _: &mut dyn BufRead) -> Result<()> {
        bail!("an attachment restores nothing")
    }
}
