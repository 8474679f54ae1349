//! Splices into JSON, with or without comments and trailing commas.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Context, Result};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, ast, parse_to_ast};
use serde_json::Value;

use super::{in_reading_order, line_ending, line_start};

const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];

/// What no agent accepts is refused here too.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// `None` for a text of only blanks and comments.
pub(crate) fn parse(text: &str) -> Result<Option<Value>> {
    let text = without_lone_surrogates(text);
    Ok(parse_to_ast(&text, &CollectOptions::default(), &DIALECT)?.value.map(Value::from))
}

/// Puts `root` after the blanks and comments of a text with no value. Returns what was added.
pub(crate) fn begin(text: &mut String, root: &str) -> String {
    let newline = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let added = format!("{newline}{root}\n").replace('\n', line_ending(text));
    text.push_str(&added);
    added
}

/// Adds a last member to the object or array at `path`, in the style of its neighbours.
/// If it is the first, returns the blanks that stood before the closing bracket.
pub(crate) fn append(
    text: &mut String,
    path: &[&str],
    key: Option<&str>,
    value: &Value,
) -> Result<Option<String>> {
    let node = Node::find(text, path)?;
    let label = |colon| key.map_or(String::new(), |key| format!("{}{colon}", Value::from(key)));
    let on_own_line = |indent: &str| {
        let newline = format!("{}{indent}", line_ending(text));
        format!("{newline}{}{}", label(": "), render(value, Some((&newline, &node.step))))
    };
    let inline = format!("{}{}", label(":"), render(value, None));

    let Some(last) = node.members.last() else {
        let padding = node.padding(text);
        let outer = indent_at(text, node.range.start);
        let member = match node.is_spread {
            true => format!(
                "{}{}{outer}",
                on_own_line(&format!("{outer}{}", node.step)),
                line_ending(text)
            ),
            false => inline,
        };
        let was = text[padding.clone()].to_owned();
        text.replace_range(padding, &member);
        return Ok(Some(was));
    };

    let tail = marks(text, last.end..node.range.end - 1);
    let comma = tail.iter().find(|mark| mark.kind == Kind::Comma).map(|mark| mark.range.end);
    let mut at = comma.unwrap_or(last.end);
    let member = if text[node.range.start..last.start].contains('\n') {
        // A comment on the last member's line stays with it.
        for mark in &tail {
            if mark.range.start >= at && !text[at..mark.range.start].contains('\n') {
                at = mark.range.end;
            }
        }
        on_own_line(indent_at(text, last.start))
    } else {
        format!("{}{inline}", if node.is_spread { " " } else { "" })
    };
    text.insert_str(at, &member);
    text.insert(if comma.is_some() { at + member.len() } else { last.end }, ',');
    Ok(None)
}

pub(crate) fn replace(text: &mut String, path: &[&str], value: &Value) -> Result<()> {
    let node = Node::find(text, path)?;
    let newline = format!("{}{}", line_ending(text), indent_at(text, node.range.start));
    text.replace_range(
        node.range,
        &render(value, node.is_spread.then_some((&newline, &node.step))),
    );
    Ok(())
}

/// Removes the member `key` of the container at `path`, with its comma and the blanks before it.
pub(crate) fn remove(text: &mut String, path: &[&str], key: &str) -> Result<()> {
    let node = Node::find(text, path)?;
    let index = node.position(key)?;
    let member = &node.members[index];
    let gap_start =
        index.checked_sub(1).map_or(node.range.start + 1, |previous| node.members[previous].end);
    let gap_end = node.members.get(index + 1).map_or(node.range.end - 1, |next| next.start);
    let (before, after) = (marks(text, gap_start..member.start), marks(text, member.end..gap_end));
    let comma = |marks: &[Mark]| {
        marks.iter().find(|mark| mark.kind == Kind::Comma).map(|mark| mark.range.start)
    };

    if let Some(own) = comma(&after) {
        text.remove(own);
    }
    let start = match before.last() {
        // Without its line break, the comment would swallow what follows the member.
        Some(mark)
            if mark.kind == Kind::LineComment && !text[member.end..].starts_with(['\r', '\n']) =>
        {
            member.start
        }
        Some(mark) => mark.range.end,
        None => gap_start,
    };
    text.replace_range(start..member.end, "");
    if let (Some(previous), None) = (comma(&before), comma(&after)) {
        text.remove(previous);
    }
    Ok(())
}

/// Whether the container at `path`, which has no members, has no comment in it or after its key.
pub(crate) fn is_hollow(text: &str, path: &[&str]) -> Result<bool> {
    let Some((key, parent)) = path.split_last() else { return Ok(false) };
    let parent = Node::find(text, parent)?;
    Ok(marks(text, parent.members[parent.position(key)?].clone()).is_empty())
}

/// Gives a container with no members the blanks that [`append`] took from it.
pub(crate) fn pad(text: &mut String, path: &[&str], blanks: &str) -> Result<()> {
    let node = Node::find(text, path)?;
    let inside = marks(text, node.range.start + 1..node.range.end - 1);
    let needs_line_break = inside.last().is_some_and(|mark| mark.kind == Kind::LineComment);
    if blanks.trim_matches(BLANKS).is_empty() && (!needs_line_break || blanks.contains('\n')) {
        text.replace_range(node.padding(text), blanks);
    }
    Ok(())
}

/// Where a value and its members are, and how the document is laid out.
struct Node {
    range: Range<usize>,
    keys: Vec<String>,
    members: Vec<Range<usize>>,
    /// False for a document on one line.
    is_spread: bool,
    /// One level of indentation.
    step: String,
}

impl Node {
    fn find(text: &str, path: &[&str]) -> Result<Self> {
        let readable = without_lone_surrogates(text);
        let root = parse_to_ast(&readable, &CollectOptions::default(), &DIALECT)?
            .value
            .context("the file is empty")?;
        let first = members(&root).first().map(|(_, range, _)| range.start);
        let step = first
            .map(|start| indent_at(text, start))
            .filter(|step| !step.is_empty())
            .unwrap_or("  ");
        let mut value = &root;
        for key in path {
            // Of two equal keys, the agents read the last.
            value = members(value)
                .into_iter()
                .rfind(|(name, ..)| name == key)
                .context("the entry is missing")?
                .2;
        }
        let (keys, members) =
            members(value).into_iter().map(|(key, range, _)| (key, range)).unzip();
        let is_spread = first.is_none() || text[span(&root)].contains('\n');
        Ok(Self { range: span(value), keys, members, is_spread, step: step.into() })
    }

    fn position(&self, key: &str) -> Result<usize> {
        self.keys.iter().rposition(|name| name == key).context("the entry is missing")
    }

    /// The blanks before the closing bracket of a container with no members.
    fn padding(&self, text: &str) -> Range<usize> {
        let inside = self.range.start + 1..self.range.end - 1;
        marks(text, inside.clone()).last().map_or(inside.start, |mark| mark.range.end)..inside.end
    }
}

fn members<'a>(value: &'a ast::Value<'a>) -> Vec<(String, Range<usize>, &'a ast::Value<'a>)> {
    match value {
        ast::Value::Object(object) => object
            .properties
            .iter()
            .map(|field| (field.name.as_str().into(), span(field), &field.value))
            .collect(),
        ast::Value::Array(array) => array
            .elements
            .iter()
            .enumerate()
            .map(|(index, item)| (index.to_string(), span(item), item))
            .collect(),
        _ => Vec::new(),
    }
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

/// Something other than blanks between two members.
struct Mark {
    kind: Kind,
    range: Range<usize>,
}

#[derive(PartialEq)]
enum Kind {
    Comma,
    LineComment,
    BlockComment,
}

fn marks(text: &str, gap: Range<usize>) -> Vec<Mark> {
    let mut scanner = Scanner::new(&text[gap.clone()], &ScannerOptions::default());
    let mut marks = Vec::new();
    while let Ok(Some(token)) = scanner.scan() {
        let kind = match token {
            Token::Comma => Kind::Comma,
            Token::CommentLine(_) => Kind::LineComment,
            Token::CommentBlock(_) => Kind::BlockComment,
            _ => continue,
        };
        marks.push(Mark {
            kind,
            range: gap.start + scanner.token_start()..gap.start + scanner.token_end(),
        });
    }
    marks
}

fn indent_at(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..at];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// On one line, or given what starts a new line at this depth and one more level of indentation.
pub(crate) fn render(value: &Value, layout: Option<(&str, &str)>) -> String {
    let (newline, step) = layout.unwrap_or_default();
    let deeper = format!("{newline}{step}");
    let inner = |value| render(value, layout.map(|_| (deeper.as_str(), step)));
    let space = if layout.is_some() { " " } else { "" };
    let (open, items, close): (_, Vec<_>, _) = match value {
        Value::Array(items) => ('[', items.iter().map(inner).collect(), ']'),
        Value::Object(fields) => {
            let field = |(key, value): (&String, _)| {
                format!("{}:{space}{}", Value::from(key.as_str()), inner(value))
            };
            ('{', in_reading_order(fields).into_iter().map(field).collect(), '}')
        }
        _ => return value.to_string(),
    };
    format!("{open}{deeper}{}{newline}{close}", items.join(&format!(",{deeper}")))
}

/// JavaScript writes half a surrogate pair when it cuts a prompt inside an emoji, and the parser
/// refuses that. The stand-in has the same length, so positions hold for the real text.
fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut readable = Cow::Borrowed(text);
    let mut next = 0;
    for (at, _) in text.match_indices('\\') {
        match (at >= next).then(|| (unit(at), unit(at + 6))) {
            None => {}
            Some((Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff))) => next = at + 12,
            Some((Some(0xd800..=0xdfff), _)) => {
                readable.to_mut().replace_range(at..at + 6, "\\ufffd")
            }
            Some(_) => next = at + 2,
        }
    }
    readable
}
