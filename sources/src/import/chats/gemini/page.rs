//! Takeout's page: styles, and then a cell for each entry, whose lines are its title, its
//! attachments, its date and its answer.

use std::io::{BufRead, Read};

use anyhow::Result;
use crosslore_memory::redact;
use html_escape::decode_html_entities;
use percent_encoding::percent_decode_str;

use super::date::{self, Date};
use super::log::Log;
use super::{Activity, chat_in, html, is_gemini};
use crate::import::{Entry, Sink};
use crate::json;

const CELL: &str = "<div class=\"outer-cell";
const CONTENT: &str = "<div class=\"content-cell";
const MAX_CELL_MIB: usize = 16;

/// The styles may be longer than the head.
pub fn is_page(entry: &Entry) -> bool {
    let head = entry.head();
    head.contains(CELL) && head.contains(CONTENT)
        || head.contains(".outer-cell") && head.contains(".mdl-")
}

pub fn read(entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
    let mut log = Log::new(entry)?;
    let outcome = entry.with_text(|text| {
        next_cell(text)?;
        while let Some(cell) = next_cell(text)? {
            activity(&json::decode(&cell), sink).map_or(Ok(()), |it| log.add(it))?;
        }
        Ok(())
    });
    log.deliver(sink).and(outcome)
}

/// Up to the start of the next cell. What is over the limit is dropped.
fn next_cell(text: &mut dyn BufRead) -> Result<Option<Vec<u8>>> {
    let (mut cell, mut tag) = (Vec::new(), Vec::new());
    loop {
        tag.clear();
        let count = text.take((MAX_CELL_MIB as u64) << 20).read_until(b'<', &mut tag)?;
        if count == 0 || tag.starts_with(&CELL.as_bytes()[1..]) {
            return Ok((count > 0 || !cell.is_empty()).then_some(cell));
        } else if cell.len() <= MAX_CELL_MIB << 20 {
            cell.extend(&tag);
        }
    }
}

fn activity(cell: &str, sink: &mut dyn Sink) -> Option<Activity> {
    let (header, rest) = cell.split_once(CONTENT).unwrap_or((cell, ""));
    if !is_gemini(&html::text(&format!("<{header}"))) {
        return None;
    }
    let content = rest.split_once('>').unwrap_or_default().1;
    let (content, captions) = content.split_once(CONTENT).unwrap_or((content, ""));
    let content = content.replace("<br/>", "<br>").replace("<br />", "<br>");
    let lines: Vec<_> = content.split("<br>").collect();
    let mut skip = |fault: &str| {
        let title: String = redact(&plain(lines[0])).chars().take(80).collect();
        sink.skip(&format!("\"{title}\" {fault}"));
        None
    };
    if cell.len() > MAX_CELL_MIB << 20 {
        return skip(&format!("is over {MAX_CELL_MIB} MiB, the limit for one entry"));
    } else if captions.is_empty() {
        return skip("is cut off; get the file again");
    }
    // A prompt may hold a whole date too, but no markup except links.
    let before_answer = lines.iter().enumerate().skip(1).take_while(|(_, line)| !has_markup(line));
    let dates = before_answer.filter_map(|(place, line)| Some((place, date::parse(&plain(line))?)));
    let Some((place, Date { at, doubtful_zone })) = dates.last() else {
        return skip("has a date in a form that is not known; export as JSON");
    };
    if let Some(zone) = doubtful_zone {
        sink.note(&format!(
            "The time zone {zone:?} is unclear, so Gemini's times may be hours off. Takeout's JSON \
             has exact ones."
        ));
    }
    let (mut said, mut files) = (lines[..place].to_vec(), Vec::new());
    if let Some(first) = said.iter().position(|line| file_in(line).is_some()) {
        files.extend(said[first..].iter().filter_map(|line| file_in(line)));
        // The line before them counts them.
        said.truncate(first.max(2) - 1);
    }
    said.pop_if(|line| line.len() < 24 && line.contains(" generated image"));
    Some(Activity {
        at,
        title: said.into_iter().map(plain).collect::<Vec<_>>().join("\n"),
        answer: html::text(&lines[place + 1..].join("<br>")),
        chat: chat_in(captions),
        files,
    })
}

fn has_markup(line: &str) -> bool {
    line.split('<').skip(1).any(|tag| !tag.starts_with("a ") && !tag.starts_with("/a>"))
}

/// A line as it was typed, with its spacing.
fn plain(line: &str) -> String {
    let mut parts = line.split('<');
    let first = parts.next().unwrap_or_default();
    let after_tags = parts.map(|part| part.split_once('>').unwrap_or_default().1);
    let text: String = [first].into_iter().chain(after_tags).collect();
    decode_html_entities(&text).replace('\u{a0}', " ").trim_matches(['\r', '\n']).into()
}

/// `- <a href="FILE">NAME</a>`, where the link leads into the export.
fn file_in(line: &str) -> Option<(String, String)> {
    let file = line.split_once("<a href=\"")?.1.split_once('"')?.0;
    let name = plain(line).trim().strip_prefix('-')?.trim().to_owned();
    let file = percent_decode_str(&decode_html_entities(file)).decode_utf8_lossy().into_owned();
    (!file.contains(':')).then_some((name, file))
}
