//! Claude Code's auto memory: a file for each memory, and `MEMORY.md` as their index.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use crosslore_memory::{Memory, Owner, Parcel, Scope, slug};

use super::{is_page, prune};
use crate::discover::recognise;
use crate::import::notes::{self, Page};
use crate::import::{Entry, Format, Sink};

const SOURCE: &str = "claude-memory";
const INDEX: &str = "MEMORY.md";
const TYPES: [&str; 4] = ["user", "feedback", "project", "reference"];
/// A longer memory would crowd a briefing. Its gist is the fact, and all of it is history.
const MAX_FACT_CHARS: usize = 600;
/// A hook must be able to store a parcel in its time.
const MAX_MEMORIES: usize = 20;
/// How many links of an index, or transcripts of a project, are looked at.
const MAX_TRIES: usize = 5;

pub(in crate::import) struct Claude {
    pub is_shared: bool,
}

impl Format for Claude {
    fn accepts(&self) -> &'static str {
        "Claude Code's memory folder"
    }

    fn recognises(&self, entry: &Entry) -> bool {
        let is_typed = |file: &Entry| {
            let (front, _) = front_matter(file.head());
            // A manual's page may have a name and be of the type `reference` too.
            let is_nested = front.split_once("metadata:").is_some_and(|(_, rest)| {
                rest.lines().any(|line| line.starts_with(' ') && line.trim().starts_with("type:"))
            });
            let lists_it = |index: Entry| {
                let mut links = index.head().lines().filter_map(link);
                is_in_memory(file) || links.any(|name| name.to_lowercase().ends_with(&file.name()))
            };
            field(front, "type").is_some_and(|it| TYPES.contains(&it))
                && field(front, "name").is_some()
                && (is_nested || file.neighbour(INDEX).is_some_and(lists_it))
        };
        let lists_typed_files = |index: Entry| {
            let links = index.head().lines().filter_map(link).take(MAX_TRIES);
            links.filter_map(|name| index.neighbour(name)).any(|file| is_typed(&file))
        };
        is_page(entry.path())
            && (project_folder(entry).is_some()
                || is_typed(entry)
                || (is_index(entry) || is_in_memory(entry))
                    && entry.neighbour(INDEX).is_some_and(lists_typed_files))
    }

    fn read(&self, entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
        let page = Page::read(SOURCE, entry)?;
        let mut parcel = page.parcel("", if self.is_shared { Owner::Person } else { owner(entry) });
        match front_matter(&page.text) {
            (front, body) if field(front, "name").or(field(front, "description")).is_some() => {
                add_memory(&mut parcel, entry, front, body)
            }
            (_, body) => add_items(&mut parcel, entry, body),
        }
        let rest = parcel.memories.split_off(parcel.memories.len().min(MAX_MEMORIES));
        let more = rest.chunks(MAX_MEMORIES).enumerate().map(|(number, memories)| Parcel {
            memories: memories.into(),
            ..page.parcel(&number.to_string(), parcel.owner.clone())
        });
        page.deliver([parcel.clone()].into_iter().chain(more).collect(), sink)?;
        match entry.path().parent() {
            Some(folder) if is_index(entry) || entry.neighbour(INDEX).is_none() => {
                prune(SOURCE, folder, |name| entry.neighbour(name).is_some(), sink)
            }
            _ => Ok(()),
        }
    }
}

fn add_memory(parcel: &mut Parcel, entry: &Entry, front: &str, body: &str) {
    // A body that was cut away held only a briefing.
    let is_bare = body.trim().is_empty() && !entry.head().contains("<crosslore-");
    let at = field(front, "modified").and_then(|at| at.parse().ok()).unwrap_or(entry.modified());
    let description = field(front, "description").unwrap_or_default();
    let mut memory = notes::memory(at, if is_bare { description } else { body });
    let fits = |text: &str| text.chars().count() <= MAX_FACT_CHARS;
    if !fits(&memory.sentence()) {
        parcel.messages.push(notes::note(at, body.trim()));
        let opening = memory.text.split("\n\n").next().unwrap_or_default();
        let stands_alone = fits(opening) && !opening.starts_with('#') && !opening.ends_with(':');
        memory.text = if stands_alone { opening } else { description }.into();
        memory.why = memory.why.filter(|why| stands_alone && fits(why));
    }
    let scope = (field(front, "type") == Some("user")).then_some(Scope::Personal);
    parcel.memories.push(Memory { key: Some(parcel.id.clone()), scope, ..memory });
}

/// A free-form file, or an index that holds notes of its own.
fn add_items(parcel: &mut Parcel, entry: &Entry, body: &str) {
    for item in notes::items(body).iter().filter(|item| link(&item.text).is_none()) {
        match item.statement() {
            Some(text) => parcel.memories.push(notes::memory(entry.modified(), &text)),
            None => parcel.messages.push(notes::note(entry.modified(), &item.text)),
        }
    }
}

fn is_in_memory(entry: &Entry) -> bool {
    entry.path().parent().is_some_and(|folder| folder.ends_with("memory"))
}

fn is_index(entry: &Entry) -> bool {
    entry.name().eq_ignore_ascii_case(INDEX)
}

/// The file of `- [Title](file.md) — hint`.
fn link(line: &str) -> Option<&str> {
    let (_, rest) = line.trim_start_matches(['-', '*', ' ']).strip_prefix('[')?.split_once("](")?;
    Some(rest.split_once(')')?.0).filter(|file| file.ends_with(".md") && !file.contains("://"))
}

/// The front matter, which may be empty, and the rest.
fn front_matter(text: &str) -> (&str, &str) {
    let parts = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    parts.unwrap_or(("", text))
}

/// At any depth, since `type` has moved between releases.
fn field<'a>(front: &'a str, name: &str) -> Option<&'a str> {
    let mut pairs = front.lines().filter_map(|line| line.split_once(':'));
    let value = pairs.find(|(key, _)| key.trim() == name)?.1.trim();
    let quoted = ['"', '\''].into_iter().find_map(|it| value.strip_prefix(it)?.strip_suffix(it));
    Some(quoted.unwrap_or(value)).filter(|value| value.contains(char::is_alphanumeric))
}

/// `projects/SLUG`, if the file is in its `memory`. A slug begins with the root or a drive.
fn project_folder(entry: &Entry) -> Option<&Path> {
    let folder = entry.path().parent().filter(|it| it.ends_with("memory"))?.parent()?;
    let name = folder.file_name()?.to_str()?;
    Some(folder).filter(|_| name.starts_with('-') || name.get(1..3) == Some("--"))
}

/// A slug cannot be reversed, but the transcripts beside the memory, or the disk, may have its path.
fn owner(entry: &Entry) -> Owner {
    let Some(own) = project_folder(entry) else { return Owner::Here };
    let name = own.file_name().unwrap_or_default().to_string_lossy();
    let recorded = || {
        let files = fs::read_dir(own).ok()?.flatten().map(|file| file.path());
        let transcripts = files.filter(|file| file.is_file()).take(MAX_TRIES);
        let sessions = transcripts.filter_map(|file| recognise(&file).ok()?).flatten();
        sessions.filter_map(|session| session.folder).find_map(|folder| {
            folder.ancestors().find(|top| is_named(top, &name)).map(PathBuf::from)
        })
    };
    let on_disk = || {
        let mut fitting = folders_named(own.ancestors().last()?, &name);
        fitting.pop().filter(|_| fitting.is_empty())
    };
    recorded().or_else(on_disk).map_or(Owner::Named(name.into()), Owner::Folder)
}

/// A long slug is cut, and ends in a hash.
fn is_named(folder: &Path, name: &str) -> bool {
    let slug = slug(folder);
    slug == name || slug.len() > 200 && name.starts_with(&slug[..200])
}

fn folders_named(above: &Path, name: &str) -> Vec<PathBuf> {
    let inside = fs::read_dir(above).into_iter().flatten().flatten().map(|it| it.path());
    let on_the_way = inside.filter(|path| name.starts_with(&slug(path)) && path.is_dir());
    on_the_way
        .flat_map(|path| if slug(&path) == name { vec![path] } else { folders_named(&path, name) })
        .collect()
}
