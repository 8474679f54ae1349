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
        let pairs = in_reading_order(fields)
            .into_iter()
            .map(|(key, value)| format!("{key} = {}", render(value)));
        append_table(text, &[path, &[key]].concat(), &pairs.collect::<Vec<_>>());
    } else if let Some(at) = table.and_then(first_value) {
        // A line before a sibling, with the same dotted prefix, lands in the same table.
        text.insert_str(at, &format!("{pair}{newline}{}", &text[line_start(text, at)..at]));
    } else if let Some(header) = table.and_then(header) {
        let end = text[header..].find(['\r', '\n']).map_or(text.len(), |offset| header + offset);
        text.insert_str(end, &format!("{newline}{pair}"));
    } else {
        append_table(text, path, &[pair]);
    }
    Ok(())
}

fn append_table(text: &mut String, path: &[&str], pairs: &[String]) {
    let header: Vec<_> = path.iter().map(|key| Key::new(*key).to_string()).collect();
    let block = format!("[{}]\n{}", header.join("."), pairs.join("\n"));
    let added = match text.chars().last() {
        None => format!("{block}\n"),
        Some('\n') => format!("\n{block}\n"),
        Some(_) => format!("\n\n{block}"),
    };
    text.push_str(&added.replace('\n', line_ending(text)));
}

/// Adds `value` to the front of the list at `path`. If that list, or else its table, was there but
/// empty, returns its path.
pub(crate) fn push<'a>(
    text: &mut String,
    path: &'a [&'a str],
    value: &Value,
) -> Result<Option<&'a [&'a str]>> {
    let document = Document::parse(text.clone())?;
    let (key, parent) = path.split_last().context("the list has no name")?;
    let Some(list) = find(&document, path) else {
        set(text, parent, key, &Value::Array(vec![value.clone()]))?;
        let is_bare = |table: &Item| header(table).is_some() && first_value(table).is_none();
        return Ok(find(&document, parent).is_some_and(is_bare).then_some(parent));
    };
    let list = list.as_array().context("the entry is not a plain list")?;
    let start = list.span().context("the list has no position")?.start + 1;
    text.insert_str(
        start,
        &format!("{}{}", render(value), if list.is_empty() { "" } else { ", " }),
    );
    Ok(list.is_empty().then_some(path))
}

/// Removes an item of the list at `path`, and the list and its header if they were only there for it.
pub(crate) fn pull(
    text: &mut String,
    path: &[&str],
    index: usize,
    was_there: impl Fn(&[&str]) -> bool,
) -> Result<()> {
    let document = Document::parse(text.clone())?;
    let (key, parent) = path.split_last().context("the list has no name")?;
    let list = find(&document, path).and_then(Item::as_array).context("the list is missing")?;
    if list.len() > 1 || was_there(path) {
        let item = list.get(index).and_then(|item| item.span()).context("the item is missing")?;
        let rest = &text[item.end..];
        let comma = rest.trim_start().strip_prefix(',');
        let rest = comma.map_or(rest, |rest| rest.strip_prefix(' ').unwrap_or(rest));
        text.replace_range(item.start..text.len() - rest.len(), "");
        return Ok(());
    }
    remove(text, parent, key)?;
    let document = Document::parse(text.clone())?;
    let spare =
        find(&document, parent).filter(|table| first_value(table).is_none() && !was_there(parent));
    if let Some(at) = spare.and_then(header) {
        remove_statement(text, at..at, true);
    }
    Ok(())
}

/// Where the `[header]` of a table starts, if it has one.
fn header(table: &Item) -> Option<usize> {
    let table = table.as_table().filter(|table| !table.is_implicit() && !table.is_dotted())?;
    Some(table.span()?.start)
}

fn first_value(table: &Item) -> Option<usize> {
    let table = table.as_table()?;
    let (name, _) = table.iter().find(|(_, item)| item.is_value())?;
    Some(table.key(name)?.span()?.start)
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
        remove_statement(text, range, is_header);
    }
    Ok(())
}

/// Removes its lines, and the blank one before a header.
fn remove_statement(text: &mut String, range: Range<usize>, is_header: bool) {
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

fn find<'a>(document: &'a Document<String>, path: &[&str]) -> Option<&'a Item> {
    path.iter().try_fold(document.as_item(), |item, key| item.get(key))
}

/// Collects a position on each line that spells `item`, and whether that line is a table's header.
fn statements(item: &Item, found: &mut Vec<(Range<usize>, bool)>) {
    let Item::Table(table) = item else {
        return found.extend(item.span().map(|span| (span, false)));
    };
    found.extend(header(item).map(|at| (at..at, true)));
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
