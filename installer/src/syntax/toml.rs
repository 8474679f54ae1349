//! Splices into TOML, whether its tables have headers, are inline or are spelled with dotted keys.

use std::ops::Range;

use anyhow::{Context, Result, anyhow};
use serde_json::Value;
use toml_edit::{Document, Item, Key};

use super::{in_reading_order, line_ending, line_start};

pub(crate) fn parse(text: &str) -> Result<Value> {
    // The library's own message quotes the line, which may hold a secret.
    let table: toml::Table = toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        anyhow!("{} on line {}", error.message().trim(), before.matches('\n').count() + 1)
    })?;
    Ok(serde_json::to_value(table)?)
}

/// Replaces the value `key` of the table at `path`, or adds it.
pub(crate) fn set(text: &mut String, path: &[&str], key: &str, value: &Value) -> Result<()> {
    let document = Document::parse(text.clone())?;
    let table = find(&document, path);
    let pair = format!("{} = {}", Key::new(key), render(value));
    let newline = line_ending(text);

    if let Some(old) = table.and_then(|table| table.get(key)) {
        text.replace_range(old.span().context("the entry is not a plain value")?, &render(value));
    } else if let Some(Item::Value(toml_edit::Value::InlineTable(inline))) = table {
        let comma = if inline.is_empty() { "" } else { "," };
        text.insert_str(
            inline.span().context("the table has no position")?.start + 1,
            &format!(" {pair}{comma}"),
        );
    } else if let Value::Object(fields) = value {
        let header: Vec<_> =
            path.iter().chain([&key]).map(|key| Key::new(*key).to_string()).collect();
        let pairs = in_reading_order(fields)
            .into_iter()
            .map(|(key, value)| format!("\n{key} = {}", render(value)));
        let block = format!("[{}]{}", header.join("."), pairs.collect::<String>());
        let added = match text.chars().last() {
            None => format!("{block}\n"),
            Some('\n') => format!("\n{block}\n"),
            Some(_) => format!("\n\n{block}"),
        };
        text.push_str(&added.replace('\n', newline));
    } else {
        // A line before a sibling, with the same dotted prefix, lands in the same table.
        let table = table.and_then(Item::as_table).context("the table is missing")?;
        let sibling = table
            .iter()
            .find(|(_, item)| item.is_value())
            .and_then(|(name, _)| table.key(name)?.span());
        let at = sibling.context("the table is empty")?.start;
        text.insert_str(at, &format!("{pair}{newline}{}", &text[line_start(text, at)..at]));
    }
    Ok(())
}

/// Removes `key` from the table at `path`, with all that is under it.
pub(crate) fn remove(text: &mut String, path: &[&str], key: &str) -> Result<()> {
    let document = Document::parse(text.clone())?;
    let table = find(&document, path).context("the table is missing")?;
    let (name, item) = table
        .as_table_like()
        .and_then(|table| table.get_key_value(key))
        .context("the entry is missing")?;
    if table.is_inline_table() {
        let (name, value) = name.span().zip(item.span()).context("the entry has no position")?;
        let start = text[..name.start].trim_end_matches(' ').len();
        let rest = text[value.end..].trim_start_matches(' ');
        let range = match rest.starts_with(',') {
            true => start..text.len() - rest.len() + 1,
            false => start - usize::from(text[..start].ends_with(','))..value.end,
        };
        text.replace_range(range, "");
        return Ok(());
    }

    let mut found = Vec::new();
    statements(item, &mut found);
    found.sort_by_key(|(range, _)| range.start);
    for (range, is_header) in found.into_iter().rev() {
        let mut start = line_start(text, range.start);
        let end = text[range.end..].find('\n').map(|offset| range.end + offset + 1);
        let previous_line = line_start(text, start.saturating_sub(1));
        if is_header && matches!(&text[previous_line..start], "\n" | "\r\n") {
            start = previous_line;
        }
        if end.is_none() {
            // The file had no final newline, and is left without one.
            let kept = &text[..start];
            start = kept.strip_suffix("\r\n").or(kept.strip_suffix('\n')).unwrap_or(kept).len();
        }
        text.replace_range(start..end.unwrap_or(text.len()), "");
    }
    Ok(())
}

fn find<'a>(document: &'a Document<String>, path: &[&str]) -> Option<&'a Item> {
    path.iter().try_fold(document.as_item(), |item, key| item.get(key))
}

/// Collects a position on each line that spells `item`, and whether that line is a table's header.
fn statements(item: &Item, found: &mut Vec<(Range<usize>, bool)>) {
    let Item::Table(table) = item else {
        return found.extend(item.span().map(|span| (span, false)));
    };
    if !table.is_implicit() && !table.is_dotted() {
        found.extend(table.span().map(|span| (span.start..span.start, true)));
    }
    table.iter().for_each(|(_, item)| statements(item, found));
}

fn render(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(render).collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) => {
            let pairs = in_reading_order(fields)
                .into_iter()
                .map(|(key, value)| format!("{key} = {}", render(value)));
            format!("{{ {} }}", pairs.collect::<Vec<_>>().join(", "))
        }
        // JSON's strings, numbers and booleans are TOML's too.
        _ => value.to_string(),
    }
}
