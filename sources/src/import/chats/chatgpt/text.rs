//! What a message says.

use crate::json::{Json, Object};

/// A marker is `OPEN kind NEXT argument NEXT ... CLOSE`.
const OPEN: char = '\u{e200}';
const CLOSE: char = '\u{e201}';
const NEXT: char = '\u{e202}';

pub fn is_whole(message: &Object) -> bool {
    let content = message.object("content");
    let has_parts = content.get("parts").is_list() || content.get("parts").is_text();
    message.object("author").get("role").is_text()
        && (content.fields().next().is_some() || !message.has("content"))
        && (has_parts || !content.has("parts"))
}

/// Empty for code, reasoning, web pages and types that are not known.
pub fn of(content: &Object) -> String {
    let parts = content.get("parts");
    if !matches!(&*content.text("content_type"), "text" | "multimodal_text" | "") {
        return String::new();
    } else if parts.is_text() {
        return parts.text().into();
    }
    let texts = parts.items().map(|part| match part.whole_object() {
        Some(part) if part.text("content_type") == "audio_transcription" => part.text("text"),
        _ => part.text(),
    });
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}

pub fn without_citations(text: &str) -> String {
    let text = replace_between(text, [OPEN, CLOSE], |marker| Some(shown_for(marker)));
    let text = replace_between(&text, ['【', '】'], |it| it.contains('†').then(String::new));
    text.replace(|c| matches!(c, OPEN..='\u{e206}'), "")
}

/// Some markers stand for words of the sentence.
fn shown_for(marker: &str) -> String {
    let mut parts = marker.split(NEXT);
    match (parts.next(), parts.next()) {
        (Some("entity"), Some(fields)) => {
            let name = Json::parse(fields).and_then(|fields| fields.items().nth(1));
            name.unwrap_or_default().text().into()
        }
        (Some("url" | "link_title" | "video"), Some(title)) => title.into(),
        _ => String::new(),
    }
}

fn replace_between(
    text: &str,
    [open, close]: [char; 2],
    replacement: impl Fn(&str) -> Option<String>,
) -> String {
    let mut parts = text.split(open);
    let mut kept = String::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.split_once(close).and_then(|(inner, rest)| Some((replacement(inner)?, rest))) {
            Some((words, rest)) => kept.extend([&words, rest]),
            None => kept.extend([&open.to_string(), part]),
        }
    }
    kept
}
