//! Images are not stored. A passage has the name of each, and the words that can be read in it.

use std::path::{Component, Path};

use anyhow::Result;
use crosslore_memory::Fault;
use percent_encoding::percent_decode_str;

use super::{Content, Document, Documents, Kind, Program};
use crate::import::{Entry, Format, Sink};

pub const MAX_MIB: u64 = 200;
/// Added to the id of an image that has had no OCR, so that a later import tries again.
const UNREAD: &str = "-unread";
/// How many folders above a document its images may lie.
const MAX_STEPS_UP: usize = 3;

pub(super) fn named(entry: &Entry, words: &str) -> Result<Content> {
    let name = entry.path().file_name().unwrap_or_default().to_string_lossy();
    let mut content = Content::default();
    content.add(&format!("Image {name}"), Some(1), None)?;
    content.add(words, None, None).map(|()| content)
}

pub(super) fn read(image: &mut Document, sink: &mut dyn Sink) -> Result<()> {
    let entry = image.entry;
    match sink.run(Program::Tesseract, &entry.to_disk()?.path) {
        Ok(Some(printed)) => {
            // In a photograph or a line it sees stray signs.
            let has_word = |line: &&str| line.chars().filter(|c| c.is_alphanumeric()).count() > 1;
            let lines: Vec<_> = printed.lines().filter(has_word).collect();
            image.fill(named(entry, &lines.join("\n"))?);
            return Ok(());
        }
        Ok(None) => sink.note(
            "Images are found by name only. To search the text in them too, install tesseract and \
             import them again.",
        ),
        Err(error) => {
            sink.note(&format!("{} is found by name only: tesseract {error}.", entry.location()));
        }
    }
    image.parcel.id += UNREAD;
    if !image.is_known(sink)? {
        image.fill(named(entry, "")?);
    }
    Ok(())
}

/// Imports the image that a document shows, if it is a file near that document.
pub(super) fn follow(document: &Entry, address: &str, sink: &mut dyn Sink) -> Result<()> {
    let address = address.split(['?', '#']).next().unwrap_or_default();
    let path = percent_decode_str(address).decode_utf8_lossy();
    let path = Path::new(&*path);
    let steps_up = path.components().filter(|part| *part == Component::ParentDir).count();
    let is_near = !path.has_root() && !address.contains(':') && steps_up <= MAX_STEPS_UP;
    let image = is_near.then(|| document.neighbour(path)).flatten();
    let Some(image) = image.filter(|image| Kind::of(image).is_some_and(Kind::is_image)) else {
        return Ok(());
    };
    match Documents.read(&image, sink) {
        Err(error) if Fault::of(&error).is_none() => sink.skip(&format!("{address}: {error}")),
        outcome => outcome?,
    }
    Ok(())
}
