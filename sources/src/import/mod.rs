//! Reads what other products hold, as [`Parcel`]s: chat exports, memory tools' stores and documents.
//!
//! Each format has a module and a row in [`FORMATS`]. It is told by content, and is given an
//! [`Entry`], so it need not know whether its file lies on disk or in a zip.

mod archive;
mod chats;
mod crosslore;
mod documents;
mod entry;
mod notes;
mod own;
mod pam;
mod stores;
mod stream;

use std::io::BufRead;
use std::path::Path;

use anyhow::{Context, Result};
use crosslore_memory::Parcel;

pub(crate) use archive::unpack;
pub use chats::parts_of;
pub use crosslore::is_own_export;
use documents::Documents;
pub use documents::{Program, read_pdf};
pub(crate) use documents::{is_meant_as_document, unsupported};
pub use entry::Entry;
pub use own::Notebook;
pub use pam::PamWriter;

/// The first that recognises a file reads it.
const FORMATS: &[&dyn Format] = &[
    &crosslore::Crosslore,
    &pam::Pam,
    &stores::Stores,
    &stores::EngramManifest,
    &own::Codex,
    &stores::OpenClaw,
    &own::Claude { is_shared: false },
    &stores::Hermes,
    &chats::Chats,
];
/// Asked last, about what is neither an export nor a transcript.
const DOCUMENTS: &[&dyn Format] = &[&Documents];

pub(crate) trait Format {
    /// What it reads, in words for the user.
    fn accepts(&self) -> &'static str;

    /// It is asked about every file, so it goes by [`Entry::head`] and the file's neighbours. It may
    /// claim a file only to keep it from being read as a document.
    fn recognises(&self, entry: &Entry) -> bool;

    /// An error ends this file alone. What `sink` has taken by then stays.
    fn read(&self, entry: &Entry, sink: &mut dyn Sink) -> Result<()>;
}

/// Where a reader puts what it finds. After an error from it, the reader must stop.
pub trait Sink {
    fn take(&mut self, parcel: Parcel) -> Result<()>;

    /// Counts something that is damaged. `what` names it, and says why.
    fn skip(&mut self, what: &str);

    /// Tells the user something that is no fault.
    fn note(&mut self, what: &str);

    /// The link that a parcel of this source and id has, if it was imported before.
    fn link_of(&mut self, _parcel: &Parcel) -> Result<Option<String>> {
        Ok(None)
    }

    /// What `program` prints for `file`, or nothing if it is not installed. An error says what the
    /// program did, as in "was stopped".
    fn run(&mut self, _program: Program, _file: &Path) -> Result<Option<String>> {
        Ok(None)
    }

    /// Of the parcels of `source` whose ids begin with `prefix`, all are gone but those that it `has`.
    fn keep_only(
        &mut self,
        _source: &str,
        _prefix: &str,
        _has: &dyn Fn(&str) -> bool,
    ) -> Result<()> {
        Ok(())
    }

    /// Whether an agent's own record of this session has been read.
    fn has_transcript(&self, _agent: &str, _session: &str) -> bool {
        false
    }

    /// Takes the lines of one of crosslore's own exports.
    fn restore(&mut self, lines: &mut dyn BufRead) -> Result<()>;
}

/// A file in a format that can be imported.
pub struct Export {
    pub entry: Entry,
    format: &'static dyn Format,
}

impl Export {
    pub(crate) fn of(entry: &Entry) -> Option<Self> {
        Self::among(FORMATS, entry)
    }

    pub(crate) fn document(entry: &Entry) -> Option<Self> {
        Self::among(DOCUMENTS, entry)
    }

    fn among(formats: &[&'static dyn Format], entry: &Entry) -> Option<Self> {
        let format = *formats.iter().find(|format| format.recognises(entry))?;
        Some(Self { entry: entry.without_head(), format })
    }

    pub fn read(&self, sink: &mut dyn Sink) -> Result<()> {
        self.format.read(&self.entry, sink).with_context(|| self.entry.location().to_owned())
    }
}

impl std::fmt::Debug for Export {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}: {}", self.entry.location(), self.format.accepts())
    }
}

pub(crate) fn accepted() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().chain(DOCUMENTS).map(|format| format.accepts())
}
