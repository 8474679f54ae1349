//! Facts by kind, for a file such as AGENTS.md.

use std::io::Write;

use anyhow::Result;
use crosslore_memory::{Chapter, Fact, Kind};

const THIS_PROJECT: &str = "Project notes";
const EVERY_PROJECT: &str = "In every project";

/// Whether `text` has only such lines as [`write`] writes.
pub fn is_export(text: &str) -> bool {
    let is_ours = |line: &str| match line.split_once(' ') {
        Some(("##", title)) => {
            [THIS_PROJECT, EVERY_PROJECT].contains(&title) || title.contains('/')
        }
        Some(("###", title)) => {
            title.to_lowercase().trim_end_matches('s').parse().is_ok_and(|it| heading(it) == title)
        }
        Some(("-", _)) => true,
        _ => line.is_empty(),
    };
    let mut lines = text.lines().filter(|line| !line.is_empty());
    ["## ", "### "].iter().all(|start| lines.next().is_some_and(|line| line.starts_with(start)))
        && text.lines().all(is_ours)
}

/// A project's name is left out if it is the only one: it may be a path on this machine.
pub fn write(chapters: &[Chapter], names_projects: bool, out: &mut dyn Write) -> Result<()> {
    let mut gap = "";
    for chapter in chapters.iter().filter(|chapter| !chapter.facts.is_empty()) {
        let title = match &chapter.project {
            Some(name) if names_projects => escaped(name),
            Some(_) => THIS_PROJECT.into(),
            None => EVERY_PROJECT.into(),
        };
        writeln!(out, "{}## {title}", std::mem::replace(&mut gap, "\n"))?;
        let mut facts: Vec<_> = chapter.facts.iter().collect();
        facts.sort_by_key(|fact| fact.kind);
        for group in facts.chunk_by(|a, b| a.kind == b.kind) {
            writeln!(out, "\n### {}\n", heading(group[0].kind))?;
            group.iter().try_for_each(|fact| writeln!(out, "- {}", line(fact, chapter)))?;
        }
    }
    Ok(())
}

fn heading(kind: Kind) -> String {
    let (first, rest) = kind.as_str().split_at(1);
    format!("{}{rest}{}", first.to_uppercase(), if kind == Kind::Environment { "" } else { "s" })
}

fn line(fact: &Fact, chapter: &Chapter) -> String {
    let doubt = if chapter.contested.contains(&fact.id) {
        " (a newer note may contradict this)"
    } else {
        ""
    };
    escaped(&fact.sentence()) + doubt
}

/// Keeps a fact from opening a block or a comment, being hidden as a tag, or making an agent read a
/// file with `@path`. Code stays as it is.
fn escaped(text: &str) -> String {
    let opens_block =
        text.starts_with(['#', '>']) || text.starts_with("```") || text.starts_with("~~~");
    let mut escaped = String::from(if opens_block { "\\" } else { "" });
    let (mut is_code, mut last) = (false, ' ');
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        match c {
            '`' => is_code = !is_code && rest.contains('`'),
            '<' if !is_code
                && rest.starts_with(|c: char| c.is_ascii_alphabetic() || "!/?".contains(c)) =>
            {
                escaped.push('\\')
            }
            '@' if !is_code && last == ' ' && rest.starts_with(['~', '/', '.']) => {
                escaped.push('\\')
            }
            _ => {}
        }
        escaped.push(c);
        last = c;
    }
    escaped
}
