//! An account's memory: prose about the person and about each project, or files of bullets.

use std::collections::HashMap;

use anyhow::Result;
use crosslore_memory::{Memory, Parcel};
use jiff::Timestamp;

use super::{LAYOUT, SOURCE};
use crate::import::Entry;
use crate::import::stream::Stream;
use crate::json::Object;

/// In a project's memory they may have no markup.
const PLAIN_HEADINGS: &[&str] = &[
    "Approach & patterns",
    "Current state",
    "Key learnings & principles",
    "On the horizon",
    "Purpose & context",
    "Tools & resources",
];

pub fn are_memories(item: &Object) -> bool {
    let forms = ["conversations_memory", "project_memories", "memory_files"];
    let is_empty = item.has("account_uuid") && item.fields().count() == 1;
    is_empty || forms.iter().any(|form| item.get(form).size() > 0)
}

/// One for each form, since an export may have either.
pub fn parcels(entry: &Entry, item: &Object) -> [Parcel; 2] {
    let newest_file = item.objects("memory_files").filter_map(|file| file.time("updated_at")).max();
    // Prose has no date. The day of the download would let it replace what was said since.
    let at = newest_file.or_else(|| last_chat(entry)).unwrap_or(entry.modified());
    let mut prose = memories(&item.text("conversations_memory"), at, None);
    let projects = item.object("project_memories");
    let mut projects: Vec<_> = projects.fields().collect();
    projects.sort_by_key(|(id, _)| *id);
    let names = if projects.is_empty() { HashMap::new() } else { project_names(entry) };
    for (id, text) in projects {
        let name = names.get(id).cloned().or_else(|| project_name(entry, id));
        let project = name.map_or("a project".into(), |name| format!("the project {name}"));
        prose.extend(memories(
            &text.text(),
            at,
            Some(format!("Claude.ai noted this for {project}.")),
        ));
    }
    let files = item.objects("memory_files").flat_map(|file| {
        let at = file.time("updated_at").unwrap_or(at);
        memories(body(&file.text("content")), at, subject(&file.text("path")))
    });
    [("memory", prose), ("memory-files", files.collect())].map(|(form, memories)| Parcel {
        source: SOURCE.into(),
        id: format!("{form}-{}", item.text("account_uuid")),
        title: Some("Claude.ai's memory".into()),
        memories: (memories.into_iter())
            .map(|it| Memory { is_undated: it.at == entry.modified(), ..it })
            .collect(),
        is_whole: true,
        as_of: Some(at),
        ..Parcel::default()
    })
}

fn memories(text: &str, at: Timestamp, why: Option<String>) -> Vec<Memory> {
    let memory = |text| Memory { why: why.clone(), ..Memory::new(at, text) };
    statements(text).into_iter().map(memory).collect()
}

/// Each bullet and each paragraph, without the headings.
fn statements(text: &str) -> Vec<String> {
    let (mut all, mut is_open) = (Vec::<String>::new(), false);
    for line in text.lines().map(str::trim) {
        let inner = line.trim_end_matches(':').trim_matches(['*', '_']);
        let is_heading = line.starts_with('#')
            || PLAIN_HEADINGS.contains(&inner)
            || line.starts_with(['*', '_'])
                && line.ends_with(['*', '_', ':'])
                && !inner.contains('*');
        let bullet = ["- ", "* ", "• "].iter().find_map(|mark| line.strip_prefix(mark));
        match (bullet, all.last_mut()) {
            (Some(bullet), _) => all.push(without_tag(bullet).into()),
            _ if is_heading || !line.contains(char::is_alphanumeric) => {
                is_open = false;
                continue;
            }
            (None, Some(last)) if is_open => last.extend([" ", line]),
            (None, _) => all.push(line.into()),
        }
        is_open = true;
    }
    all
}

/// `[stated]` and the like.
fn without_tag(bullet: &str) -> &str {
    let tagged = bullet.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    tagged.filter(|(tag, _)| tag.chars().all(char::is_lowercase)).map_or(bullet, |(_, rest)| rest)
}

/// What follows the front matter.
fn body(file: &str) -> &str {
    let after = file.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    after.map_or(file, |(_, body)| body)
}

/// Bullets have no subject, so those that may be about someone or something else must say so.
fn subject(path: &str) -> Option<String> {
    let path = path.trim_start_matches('/').trim_end_matches(".md");
    let is_own = !path.contains('/') || path.starts_with("topics/");
    (!is_own).then(|| format!("Claude.ai noted this under {path}."))
}

fn last_chat(entry: &Entry) -> Option<Timestamp> {
    let mut last = None;
    each_beside(entry, "conversations.json", |chat| last = last.max(chat.time("updated_at")));
    last
}

fn project_names(entry: &Entry) -> HashMap<String, String> {
    let mut names = HashMap::new();
    each_beside(entry, "projects.json", |it| {
        names.extend(it.string("uuid").zip(it.string("name")))
    });
    names
}

fn project_name(entry: &Entry, id: &str) -> Option<String> {
    let mut name = None;
    if !id.contains(['/', '\\']) {
        each_beside(entry, &format!("projects/{id}.json"), |it| name = it.string("name"));
    }
    name
}

/// That file's damage is told when it is read for its own sake.
fn each_beside(entry: &Entry, file: &str, mut visit: impl FnMut(&Object)) {
    let _ = entry.neighbour(file).map(|file| -> Result<()> {
        file.with_text(|text| {
            let mut stream = Stream::new(text, LAYOUT);
            while let Some(item) = stream.next()? {
                item.iter().for_each(&mut visit);
            }
            Ok(())
        })
    });
}
