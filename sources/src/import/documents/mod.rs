//! Documents and images, as passages that link back to their file.
//!
//! A document's id is a hash of what it holds, so a copied, moved or touched file is known without
//! being parsed. Its link is its path, and a new document there replaces the old one.

mod image;
mod kind;
mod markdown;
mod pdf;
mod svg;
mod text;

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use crosslore_memory::{Message, Owner, Parcel, Role};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use kind::Kind;
pub use kind::{is_meant_as_document, unsupported};
pub use pdf::read_pdf;

use super::{Entry, Format, Sink};
use crate::key::digest;

const MAX_TEXT_MIB: u64 = 20;
const MAX_PARTS: usize = 100_000;

/// A program that a reader needs. The caller finds it, and limits its time and memory.
#[derive(Clone, Copy, Debug)]
pub enum Program {
    /// One that prints what [`read_pdf`] gives.
    ReadPdf,
    Tesseract,
}

pub struct Documents;

impl Format for Documents {
    fn accepts(&self) -> &'static str {
        "a document or image (Markdown, text, PDF, SVG, PNG, JPEG and the like)"
    }

    fn recognises(&self, entry: &Entry) -> bool {
        Kind::of(entry).is_some()
    }

    fn read(&self, entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
        let Some(kind) = Kind::of(entry) else { bail!("it changed while it was being read") };
        let mut document = Document::new(entry, kind)?;
        let mut images = BTreeSet::new();
        match kind {
            // It is parsed even if it is known, since its images may have changed.
            Kind::Text => {
                let content;
                (content, images) = markdown::read(&text::read(entry)?)?;
                if !document.is_known(sink)? {
                    document.fill(content);
                }
            }
            _ if document.is_known(sink)? => {}
            Kind::Pdf => document.fill(pdf::read(entry, sink)?),
            Kind::Svg => document.fill(image::named(entry, &svg::words(&text::read(entry)?))?),
            Kind::Raster => image::read(&mut document, sink)?,
            Kind::OtherImage => document.fill(image::named(entry, "")?),
        }
        sink.take(document.parcel)?;
        images.iter().try_for_each(|address| image::follow(entry, address, sink))
    }
}

struct Document<'a> {
    entry: &'a Entry,
    kind: Kind,
    parcel: Parcel,
}

impl<'a> Document<'a> {
    fn new(entry: &'a Entry, kind: Kind) -> Result<Self> {
        let path = entry.path().canonicalize().unwrap_or_else(|_| entry.path().into());
        let parcel = Parcel {
            source: Parcel::DOCUMENT.into(),
            id: fingerprint(entry, kind)?,
            link: Some(path.to_string_lossy().into()),
            owner: Owner::Here,
            ..Parcel::default()
        };
        Ok(Self { entry, kind, parcel })
    }

    /// If it is, the parcel is left to say only where it has moved, or that its file is a copy.
    fn is_known(&mut self, sink: &mut dyn Sink) -> Result<bool> {
        let Some(link) = sink.link_of(&self.parcel)? else { return Ok(false) };
        if self.parcel.link.as_ref() != Some(&link) && self.is_also_at(Path::new(&link)) {
            self.parcel.id.clear();
        }
        Ok(true)
    }

    fn is_also_at(&self, path: &Path) -> bool {
        if !path.is_file() {
            // A link into a zip gives way to a file that can be opened.
            return self.entry.is_in_zip() && path.ancestors().any(Path::is_file);
        }
        let other = Entry::on_disk(path).ok().and_then(|it| fingerprint(&it, self.kind).ok());
        other.is_some_and(|other| self.parcel.id.starts_with(&other))
    }

    fn fill(&mut self, Content { title, at, mut parts }: Content) {
        if parts.is_empty() {
            return self.parcel.id.clear();
        }
        // So that it is found by a title that only its metadata has.
        let is_printed = |title: &&String| parts.iter().take(5).any(|it| it.text.contains(*title));
        if let Some(title) = title.as_ref().filter(|title| !is_printed(title)) {
            parts.insert(0, Message { text: title.clone(), heading: Some(0), ..parts[0].clone() });
        }
        let at = at.or_else(|| text::day_in(&self.entry.name())).unwrap_or(self.entry.modified());
        parts.iter_mut().for_each(|part| part.at = at);
        (self.parcel.title, self.parcel.messages) = (title, parts);
    }
}

/// What a file says, and of when.
#[derive(Default)]
struct Content {
    title: Option<String>,
    at: Option<Timestamp>,
    /// Headings, and the text between them.
    parts: Vec<Message>,
}

impl Content {
    fn add(&mut self, text: &str, heading: Option<u8>, page: Option<u32>) -> Result<()> {
        let text = text.trim();
        match self.parts.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if (last.heading, heading, last.page) == (None, None, page) => {
                last.text.extend(["\n\n", text]);
            }
            _ => {
                let part = Message::new(Role::Passage, Timestamp::UNIX_EPOCH, text);
                self.parts.push(Message { heading, page, ..part });
            }
        }
        ensure!(
            self.parts.len() <= MAX_PARTS,
            "it has over {MAX_PARTS} headings and sections, which is the limit; split it"
        );
        Ok(())
    }
}

/// The same for a text in any encoding and with any line ends.
fn fingerprint(entry: &Entry, kind: Kind) -> Result<String> {
    match kind {
        Kind::Text | Kind::Svg => return Ok(digest(&[text::read(entry)?.trim()])),
        Kind::Pdf => entry.check_size(pdf::MAX_MIB)?,
        Kind::Raster | Kind::OtherImage => entry.check_size(image::MAX_MIB)?,
    }
    entry.with_bytes(|bytes| {
        let (mut hasher, mut buffer) = (Sha256::new(), Vec::new());
        while bytes.take(1 << 16).read_to_end(&mut buffer)? > 0 {
            hasher.update(&buffer);
            buffer.clear();
        }
        Ok(digest(&[hasher.finalize()]))
    })
}
