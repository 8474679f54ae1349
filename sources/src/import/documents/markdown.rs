//! Markdown, and plain text, which is Markdown with little markup. The words stay as they were
//! written; the parser only finds the headings and images among them.

use std::collections::BTreeSet;

use anyhow::Result;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use quick_xml::events::BytesStart;

use super::Content;
use super::text::time_in;

/// The parser's tree can be fifty times its text, so it is given this much at a time.
const STRETCH_BYTES: usize = 1 << 20;
/// In front matter, best first.
const DATES: [&str; 6] = ["updated", "modified", "lastmod", "last_modified_at", "date", "created"];

/// With the addresses of its images.
pub(super) fn read(text: &str) -> Result<(Content, BTreeSet<String>)> {
    let (mut content, mut images) = (Content::default(), BTreeSet::new());
    let text = without_data(text);
    let mut rest = after_front_matter(&text, &mut content)?;
    while !rest.is_empty() {
        let most = rest.floor_char_boundary(STRETCH_BYTES);
        let ends = ["\n\n", "\n", " "].into_iter().filter_map(|end| rest[..most].rfind(end));
        let end = ends.filter(|_| most < rest.len()).find(|&end| end > most / 2);
        let stretch;
        (stretch, rest) = rest.split_at(end.unwrap_or(most));
        read_stretch(stretch, &mut content, &mut images)?;
    }
    let first = content.parts.iter().find(|part| part.heading.is_some());
    let top = first.filter(|heading| heading.heading == Some(1));
    content.title = content.title.take().or_else(|| top.map(|heading| heading.text.clone()));
    Ok((content, images))
}

fn read_stretch(text: &str, content: &mut Content, images: &mut BTreeSet<String>) -> Result<()> {
    // The section so far, and how much of the text has been taken.
    let (mut section, mut done) = (String::new(), 0);
    for (event, span) in Parser::new_ext(text, Options::ENABLE_WIKILINKS).into_offset_iter() {
        let is_ahead = span.start >= done;
        match event {
            Event::Start(Tag::Heading { level, .. }) if is_ahead => {
                section += &text[done..span.start];
                content.add(&std::mem::take(&mut section), None, None)?;
                content.add(heading(&text[span.clone()]), Some(level as u8), None)?;
                done = span.end;
            }
            Event::Start(Tag::Image { dest_url, link_type, .. }) => {
                if is_ahead {
                    // With no empty line before it, an image stays in the passage that leads to it.
                    let before = &text[done..span.start];
                    section +=
                        before.strip_suffix('\n').filter(|it| it.ends_with('\n')).unwrap_or(before);
                    section += &text[span.clone()];
                    if !matches!(link_type, LinkType::Inline | LinkType::WikiLink { .. }) {
                        section.extend(["(", &dest_url, ")"]);
                    }
                    // And its caption stays with it.
                    done = span.end + usize::from(text[span.end..].starts_with("\n\n"));
                }
                images.insert(dest_url.into_string());
            }
            Event::Html(html) | Event::InlineHtml(html) => images.extend(sources(&html)),
            _ => {}
        }
    }
    content.add(&(section + &text[done..]), None, None)
}

/// Without the marks around it, or the line under it.
fn heading(written: &str) -> &str {
    match written.trim().rsplit_once('\n') {
        Some((words, _)) => words,
        None => {
            let words = written.trim().trim_start_matches('#');
            words.trim_end_matches('#').strip_suffix(' ').unwrap_or(words)
        }
    }
}

/// The `src` of each `<img>`.
fn sources(html: &str) -> impl Iterator<Item = String> {
    html.split('<').filter(|tag| tag.starts_with("img ")).filter_map(|tag| {
        let tag = BytesStart::from_content(tag.split('>').next()?, "img".len());
        let source = tag.html_attributes().flatten().find(|it| it.key.0 == "src")?;
        Some(source.value.into_owned())
    })
}

/// Takes the title and the date from it, and keeps its other lines as text.
fn after_front_matter<'a>(text: &'a str, content: &mut Content) -> Result<&'a str> {
    let block = text.split_once('\n').and_then(|(fence, rest)| {
        let fence = Some(fence.trim_end()).filter(|fence| ["---", "+++"].contains(fence))?;
        let lines = rest.split_inclusive('\n').take_while(|line| line.trim_end() != fence);
        let (block, rest) = rest.split_at(lines.map(str::len).sum());
        Some((block, rest.strip_prefix(fence)?))
    });
    let Some((block, rest)) =
        block.filter(|(block, _)| block.lines().any(|it| field(it).is_some()))
    else {
        return Ok(text);
    };
    let value = |name: &str| block.lines().filter_map(field).find(|it| it.0 == name).map(|it| it.1);
    content.title = value("title").filter(|it| it.contains(char::is_alphanumeric)).map(Into::into);
    content.at = DATES.into_iter().find_map(|name| time_in(value(name)?));
    let is_taken = |(name, value): (String, _)| {
        name == "title" || DATES.contains(&&*name) && time_in(value).is_some()
    };
    let others: Vec<_> = block.lines().filter(|line| !field(line).is_some_and(is_taken)).collect();
    content.add(&others.join("\n"), None, None).map(|()| rest)
}

/// Of YAML or TOML, at the top level.
fn field(line: &str) -> Option<(String, &str)> {
    let (name, value) = line.split_once([':', '='])?;
    let (name, value) = (name.trim_end(), value.trim().trim_matches(['"', '\'']));
    (!name.contains(' ')).then(|| (name.to_lowercase(), value))
}

/// Editors put pasted images into the text, in base 64.
fn without_data(text: &str) -> String {
    let is_data = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=');
    let mut parts = text.split_inclusive(";base64,");
    let first = parts.next();
    first.into_iter().chain(parts.map(|part| part.trim_start_matches(is_data))).collect()
}
