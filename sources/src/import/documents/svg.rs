//! The words in an SVG. Entities that it declares are never expanded, and nothing is fetched.

use quick_xml::Reader;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};

const SHOWING: [&str; 5] = ["desc", "flowRoot", "foreignObject", "text", "title"];
const HIDING: [&str; 3] = ["metadata", "script", "style"];
/// They go on within a word.
const INLINE: [&str; 10] = ["a", "b", "code", "em", "font", "i", "span", "strong", "tspan", "u"];
/// What draw.io tells viewers that cannot show its labels.
const APOLOGIES: [&str; 2] =
    ["Text is not SVG - cannot display", "Viewer does not support full SVG 1.1"];

/// A line for each label. Of a damaged file, those before the damage.
pub fn words(svg: &str) -> String {
    let mut reader = Reader::from_str(svg);
    // The HTML in a label may leave tags open.
    reader.config_mut().check_end_names = false;
    reader.config_mut().allow_unmatched_ends = true;
    reader.config_mut().allow_dangling_amp = true;
    let (mut text, mut showing, mut hiding) = (String::new(), 0_usize, 0_usize);
    // After a label in HTML, a `<switch>` has it again, cut short.
    let (mut is_in_switch, mut is_repeat) = (false, false);
    loop {
        let words = match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) if !is_counted(tag.local_name().as_ref()) => {
                is_in_switch |= tag.local_name().as_ref() == "switch";
                text += gap_before(&tag);
                continue;
            }
            Ok(Event::Start(tag)) => {
                let is_hiding = HIDING.contains(&tag.local_name().as_ref());
                *(if is_hiding { &mut hiding } else { &mut showing }) += 1;
                continue;
            }
            Ok(Event::End(tag)) => {
                let name = tag.local_name();
                let name = name.as_ref();
                showing = showing.saturating_sub(SHOWING.contains(&name).into());
                hiding = hiding.saturating_sub(HIDING.contains(&name).into());
                is_in_switch &= name != "switch";
                is_repeat = is_in_switch && (is_repeat || name == "foreignObject");
                text += if INLINE.contains(&name) { "" } else { "\n" };
                continue;
            }
            Ok(Event::Text(words)) => words.replace('\n', " "),
            Ok(Event::CData(words)) => words.replace('\n', " "),
            Ok(Event::GeneralRef(name)) => character(&name),
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => continue,
        };
        if showing > 0 && hiding == 0 && !is_repeat {
            text += &words;
        }
    }
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let mut lines: Vec<_> =
        lines.filter(|it| !it.is_empty() && !APOLOGIES.contains(&&**it)).collect();
    lines.dedup();
    lines.join("\n")
}

fn is_counted(name: &str) -> bool {
    SHOWING.contains(&name) || HIDING.contains(&name)
}

/// A `<tspan>` with a place of its own is the next line of its label.
fn gap_before(tag: &BytesStart) -> &'static str {
    let is_placed =
        || tag.html_attributes().flatten().any(|it| ["x", "y", "dy"].contains(&it.key.0));
    if INLINE.contains(&tag.local_name().as_ref()) && !is_placed() { "" } else { " " }
}

fn character(name: &BytesRef) -> String {
    match name.resolve_char_ref() {
        Ok(Some(c)) => c.into(),
        _ => resolve_xml_entity(name).unwrap_or(" ").into(),
    }
}
