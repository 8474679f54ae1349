//! Reads a whole PDF. This runs in a process of its own, which a hostile file may crash or exhaust.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, bail, ensure};
use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::object::DateTime;
use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use jiff::tz::Offset;
use jiff::{Timestamp, civil};

use super::glyphs::Drawing;
use super::lines::{Line, paragraphs};
use super::strings::{decode, plain};
use super::wrapping::Words;
use super::{DAMAGED, MAX_TEXT_MIB, Paragraph, Reading};

/// A heading is this much larger than the body.
const HEADING: f64 = 1.15;
const MAX_HEADING_LINES: usize = 3;

pub fn read(bytes: Vec<u8>) -> Result<Reading> {
    let is_cut_off = !bytes.windows(5).rev().take(1 << 16).any(|end| end == b"%%EOF");
    let pdf = match Pdf::new(bytes) {
        Ok(pdf) => pdf,
        Err(LoadPdfError::Decryption(DecryptionError::PasswordProtected)) => {
            bail!("the PDF needs a password; import a copy without one, as `qpdf --decrypt` makes")
        }
        Err(LoadPdfError::Decryption(_)) => {
            bail!("the PDF is encrypted in a way that crosslore cannot read; print it to a new PDF")
        }
        Err(LoadPdfError::Invalid) => bail!(DAMAGED),
    };
    let (cache, metadata) = (InterpreterCache::new(), pdf.metadata());
    let title = metadata.title.as_ref().map(|title| plain(&decode(title)));
    let mut reading = Reading {
        title: title.filter(|title| !is_placeholder(title)),
        at: metadata.modification_date.and_then(time).or(metadata.creation_date.and_then(time)),
        is_damaged: is_cut_off || pdf.pages().is_empty(),
        ..Reading::default()
    };
    let (mut all, mut bytes) = (Vec::new(), 0);
    for (page, number) in pdf.pages().iter().zip(1..) {
        let drawing = catch_unwind(AssertUnwindSafe(|| Drawing::of(page, &cache)));
        reading.is_damaged |= drawing.is_err()
            || page.raw().contains_key(b"Contents") && page.page_stream().is_none();
        let drawing = drawing.unwrap_or_default();
        let found = paragraphs(&drawing.letters);
        reading.pictured_pages += usize::from(found.is_empty() && drawing.has_image);
        bytes += found.iter().flatten().map(|line| line.text.len() as u64).sum::<u64>();
        ensure!(
            bytes <= MAX_TEXT_MIB << 20,
            "the PDF holds over {MAX_TEXT_MIB} MiB of text, which is the limit; split it"
        );
        all.extend(found.into_iter().map(|lines| (number, lines)));
    }
    let lines = || all.iter().flat_map(|(_, lines)| lines);
    let (words, body) = (Words::of(lines()), usual_size(lines()));
    reading.paragraphs.extend(all.iter().map(|(page, lines)| {
        let (text, size) = (words.join(lines), lines[0].size);
        let is_heading = size >= HEADING * body
            && lines.len() <= MAX_HEADING_LINES
            && text.chars().filter(|c| c.is_alphabetic()).nth(1).is_some();
        // The larger, the higher it ranks.
        let level = is_heading.then(|| u8::MAX - size.round().min(254.0) as u8);
        Paragraph { page: *page, level, text }
    }));
    Ok(reading)
}

/// The size that most of the text has.
fn usual_size<'a>(lines: impl Iterator<Item = &'a Line>) -> f64 {
    let mut bytes = BTreeMap::<u32, usize>::new();
    for line in lines {
        *bytes.entry((line.size * 2.0).round() as u32).or_default() += line.text.len();
    }
    bytes
        .into_iter()
        .max_by_key(|&(_, bytes)| bytes)
        .map_or(0.0, |(halves, _)| f64::from(halves) / 2.0)
}

/// What writers put when they were given no title.
fn is_placeholder(title: &str) -> bool {
    let title = title.to_lowercase();
    let words = title.trim_matches(|c: char| !c.is_alphabetic());
    ["", "anonymous", "about:blank", "untitled", "untitled document"].contains(&words)
        || title.starts_with("microsoft word - ")
        || [".doc", ".docx", ".dvi", ".html", ".odt", ".pdf"].iter().any(|end| title.ends_with(end))
}

fn time(at: DateTime) -> Option<Timestamp> {
    let [month, day, hour, minute, second] =
        [at.month, at.day, at.hour, at.minute, at.second].map(|part| part as i8);
    let local = civil::DateTime::new(at.year as i16, month, day, hour, minute, second, 0).ok()?;
    let minutes = i32::from(at.utc_offset_minute) * if at.utc_offset_hour < 0 { -1 } else { 1 };
    let offset = Offset::from_seconds(i32::from(at.utc_offset_hour) * 3600 + minutes * 60).ok()?;
    // Builds that must be reproducible put 1970 or 1980.
    offset.to_timestamp(local).ok().filter(|_| at.year > 1980)
}
