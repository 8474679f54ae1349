//! PDFs. A file can make a parser loop or fill the memory, so each is read by another process.

#[cfg(feature = "pdf")]
mod glyphs;
#[cfg(feature = "pdf")]
mod lines;
#[cfg(feature = "pdf")]
mod reading;
#[cfg(feature = "pdf")]
mod strings;
#[cfg(feature = "pdf")]
mod wrapping;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[cfg(feature = "pdf")]
use super::MAX_TEXT_MIB;
use super::{Content, Program};
use crate::import::{Entry, Sink};

pub const MAX_MIB: u64 = 500;
pub const DAMAGED: &str = "the PDF is damaged or cut off; download or export it again";
const SCAN: &str = "add a text layer, as `ocrmypdf` does, and import that";

/// What the one process tells the other.
#[derive(Default, Deserialize, Serialize)]
struct Reading {
    title: Option<String>,
    at: Option<Timestamp>,
    paragraphs: Vec<Paragraph>,
    /// Pages with a picture and no text.
    pictured_pages: usize,
    is_damaged: bool,
}

#[derive(Deserialize, Serialize)]
struct Paragraph {
    page: u32,
    /// Of a heading.
    level: Option<u8>,
    text: String,
}

/// What [`Program::ReadPdf`] must print for the file.
pub fn read_pdf(path: &Path) -> Result<String> {
    let reading = std::fs::read(path).map_err(Into::into).and_then(reading::read);
    Ok(serde_json::to_string(&reading.map_err(|error| error.to_string()))?)
}

#[cfg(not(feature = "pdf"))]
mod reading {
    pub fn read(_: Vec<u8>) -> anyhow::Result<super::Reading> {
        anyhow::bail!(
            "this crosslore was built without the feature `pdf`; install one that has it, or \
             import what `pdftotext` makes of the file"
        )
    }
}

pub(super) fn read(entry: &Entry, sink: &mut dyn Sink) -> Result<Content> {
    let printed = sink.run(Program::ReadPdf, &entry.to_disk()?.path).map_err(|error| {
        anyhow!(
            "reading the PDF {error}; if it opens in a viewer, print it to a new PDF or split it"
        )
    })?;
    let reading: Result<Reading, String> =
        serde_json::from_str(&printed.context("PDFs cannot be read here")?).context(DAMAGED)?;
    let Reading { title, at, paragraphs, pictured_pages, is_damaged } =
        reading.map_err(anyhow::Error::msg)?;
    match paragraphs.last() {
        None if is_damaged => bail!(DAMAGED),
        None => bail!("the PDF has no text, so it may be a scan; {SCAN}"),
        Some(_) if is_damaged => sink.skip(&format!("some pages may be missing: {DAMAGED}")),
        Some(last) if pictured_pages * 2 >= last.page as usize => sink.note(&format!(
            "{}: many of its pages are pictures with no text; to search them, {SCAN}.",
            entry.location()
        )),
        Some(_) => {}
    }
    let on_first_page = paragraphs.iter().take_while(|it| it.page == 1);
    let top = on_first_page.filter(|it| it.level.is_some()).min_by_key(|it| it.level);
    let title = title.or_else(|| top.map(|heading| heading.text.clone()));
    let mut content = Content { title, at, ..Content::default() };
    for Paragraph { page, level, text } in paragraphs {
        content.add(&text, level, Some(page))?;
    }
    Ok(content)
}
