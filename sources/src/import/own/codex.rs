//! Codex's memories: `memory_summary.md` is about the person, and `MEMORY.md` has a group of tasks
//! for each piece of work.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use crosslore_memory::{Kind, Memory, Owner, Parcel};

use super::is_page;
use crate::import::notes::{self, Item, Page};
use crate::import::{Entry, Format, Sink};

const GROUP: &str = "Task Group";
/// The headings whose items are facts.
const SECTIONS: &[(&str, Option<Kind>)] = &[
    ("user profile", Some(Kind::Preference)),
    ("user preferences", Some(Kind::Preference)),
    ("general tips", None),
    ("reusable knowledge", None),
    ("failures and how to do differently", Some(Kind::Gotcha)),
];
/// What Codex makes those two files from. The transcripts have it all.
const DRAFTS: [&str; 2] = ["raw_memories.md", "rollout_summaries"];

pub(in crate::import) struct Codex;

impl Format for Codex {
    fn accepts(&self) -> &'static str {
        "Codex's memories folder"
    }

    fn recognises(&self, entry: &Entry) -> bool {
        let is_draft = || {
            let mut places = entry.path().ancestors().zip(["MEMORY.md", "../MEMORY.md"]);
            let place = places.find(|(path, _)| DRAFTS.iter().any(|name| path.ends_with(name)));
            place.and_then(|(_, groups)| entry.neighbour(groups)).is_some_and(|it| has_groups(&it))
        };
        // The summary's name alone may be any document's.
        let shows_it = || {
            entry.head().lines().next() == Some("v1")
                || entry.head().contains("## What's in Memory")
                || entry.path().parent().is_some_and(|it| it.ends_with(".codex/memories"))
                || entry.neighbour("MEMORY.md").is_some_and(|it| has_groups(&it))
        };
        is_page(entry.path())
            && (has_groups(entry) || is_summary(entry) && shows_it() || is_draft())
    }

    fn read(&self, entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
        if !has_groups(entry) && !is_summary(entry) && entry.name() != "memory.md" {
            return Ok(());
        }
        let page = Page::read("codex-memory", entry)?;
        let (mut items, mut parcels) = (notes::items(&page.text), Vec::new());
        if is_summary(entry) {
            // What follows is an index of the other file.
            let index = page.text.find("\n## What's in Memory").unwrap_or(page.text.len());
            items = notes::items(&page.text[..index]);
            let memories = memories(&items, entry.modified());
            parcels.push(Parcel { memories, ..page.parcel("", Owner::Person) });
        } else {
            let mut seen = HashSet::new();
            let groups = items.chunk_by(|a, b| a.chapter == b.chapter);
            parcels.extend(groups.map(|items| group(&page, items, &mut seen)));
        }
        page.deliver(parcels, sink)
    }
}

fn has_groups(entry: &Entry) -> bool {
    let opens = |line: &str| line.starts_with("# Task Group:");
    let mut lines = entry.head().lines().filter(|line| !line.trim().is_empty());
    if entry.name() == "memory.md" { lines.any(opens) } else { lines.next().is_some_and(opens) }
}

fn is_summary(entry: &Entry) -> bool {
    let opens_so =
        || entry.head().lines().next() == Some("v1") && entry.head().contains("## User P");
    entry.name() == "memory_summary.md" || opens_so()
}

/// `seen` has the names of the groups before it.
fn group(page: &Page, items: &[Item], seen: &mut HashSet<String>) -> Parcel {
    let lines = || items.iter().flat_map(|item| item.text.lines());
    let values = |key: &'static str| {
        lines().filter_map(move |line| line.split_once(key)?.1.split([',', ')']).next())
    };
    let at = values("updated_at=").filter_map(|at| at.trim().parse().ok()).max();
    let memories = memories(items, at.unwrap_or(page.entry.modified()));
    let named = lines().filter_map(|line| line.strip_prefix("applies_to:")?.split(';').next());
    let named = named.flat_map(|list| list.split(',')).flat_map(|list| list.split(" and "));
    let folders: Vec<_> = named.chain(values("(cwd=")).filter_map(folder).collect();
    let folder = folders.iter().find(|folder| folder.is_dir()).or(folders.first());
    let title = items[0].chapter.trim_start_matches(GROUP).trim_start_matches([':', ' ']);
    let mut part = format!("{title}\n{folder:?}");
    while !seen.insert(part.clone()) {
        part.push('\n');
    }
    let owner = folder.cloned().map_or(Owner::Person, Owner::Folder);
    let parcel = Parcel { title: Some(title.into()), ..page.parcel(&part, owner) };
    if folder.is_some() {
        return Parcel { memories, ..parcel };
    }
    // It is of some project, and would be wrong in all the others.
    let notes = memories.iter().map(|memory| notes::note(memory.at, &memory.sentence()));
    Parcel { messages: notes.collect(), ..parcel }
}

fn memories(items: &[Item], at: jiff::Timestamp) -> Vec<Memory> {
    let memory = |item: &Item| {
        let section = SECTIONS.iter().find(|it| it.0.eq_ignore_ascii_case(&item.heading))?;
        let text = Some(uncited(&item.text)).filter(|text| !text.starts_with("Related skill"))?;
        Some(Memory { kind: section.1, ..notes::memory(at, text) })
    };
    items.iter().filter_map(memory).collect()
}

/// Without the `[Task 1][Task 2]` at its end.
fn uncited(mut text: &str) -> &str {
    while let Some((before, tag)) = text.strip_suffix(']').and_then(|it| it.rsplit_once('['))
        && (tag.starts_with("Task ") || tag == "ad-hoc note")
    {
        text = before.trim_end();
    }
    text
}

fn folder(text: &str) -> Option<PathBuf> {
    let path = text.trim().trim_start_matches("cwd=").trim_matches(['`', '"']);
    let path = path.trim_start_matches(r"\\?\");
    let is_whole = path.starts_with('/') || path.get(1..2) == Some(":");
    is_whole.then(|| Path::new(path).components().collect())
}
