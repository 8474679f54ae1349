//! OpenClaw: a workspace of Markdown. The curated files hold facts, and the daily notes history.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use crosslore_memory::{Kind, Memory, Owner, Parcel};
use jiff::Timestamp;

use super::hermes;
use crate::import::notes::{self, Item, Page};
use crate::import::{Entry, Format, Sink};

const CURATED: [&str; 2] = ["MEMORY.md", "USER.md"];
/// Any folder of documents may have one of these.
const COMPANIONS: [&str; 4] = ["IDENTITY.md", "HEARTBEAT.md", "BOOTSTRAP.md", "DREAMS.md"];
const COMMENTS: &[&str] = &["<!-- trigger:", "<!-- importance:", "<!-- project:", "<!-- observed:"];
/// `memory/imports/TOOL/...` may go this deep.
const MAX_DEPTH: usize = 6;

pub(in crate::import) struct OpenClaw;

impl Format for OpenClaw {
    fn accepts(&self) -> &'static str {
        "an OpenClaw workspace"
    }

    fn recognises(&self, entry: &Entry) -> bool {
        place_in_workspace(entry).is_some()
    }

    fn read(&self, entry: &Entry, sink: &mut dyn Sink) -> Result<()> {
        let place = place_in_workspace(entry).unwrap_or_default();
        if place == "dreams.md" || place.starts_with("memory/dreaming/") {
            return Ok(());
        }
        let page = Page::read("openclaw", entry)?;
        let mut parcel = page.parcel("", Owner::Person);
        if place.starts_with("memory/imports/hermes/") {
            parcel.memories = hermes::entries(&page);
        } else if place.starts_with("memory/") {
            let at = day(&entry.name()).unwrap_or(entry.modified());
            parcel.messages.push(notes::note(at, &page.text));
        } else {
            return page.deliver(curated(&page, place == "user.md"), sink);
        }
        sink.take(parcel)
    }
}

/// A parcel for each project that the file names.
fn curated(page: &Page, is_about_user: bool) -> Vec<Parcel> {
    let mut parcels = BTreeMap::new();
    for item in notes::items(&page.text) {
        let project = remark(&item, "project").unwrap_or_default();
        let parcel = parcels.entry(project.to_owned()).or_insert_with(|| match project {
            "" => page.parcel("", Owner::Person),
            name => page.parcel(name, Owner::Named(name.into())),
        });
        let at = remark(&item, "observed").and_then(day).unwrap_or(page.entry.modified());
        let is_live = remark(&item, "status").is_none_or(|status| status == "active");
        let kind = is_about_user.then_some(Kind::Preference);
        match item.statement() {
            Some(text) => {
                parcel.memories.push(Memory { kind, is_live, ..notes::memory(at, &text) })
            }
            None if is_live => parcel.messages.push(notes::note(at, &item.text)),
            None => {}
        }
    }
    parcels.into_values().collect()
}

/// The value of `key` in comments such as `observed: 2026-07-01 | status: active`.
fn remark<'a>(item: &'a Item, key: &str) -> Option<&'a str> {
    let parts = item.comments.iter().flat_map(|comment| comment.split('|'));
    parts
        .filter_map(|part| part.split_once(':'))
        .find(|it| it.0.trim() == key)
        .map(|it| it.1.trim())
}

fn day(text: &str) -> Option<Timestamp> {
    format!("{}T00:00:00Z", text.get(..10)?).parse().ok()
}

/// The way to it from the workspace, in lower case, if it is one of the memory's files.
fn place_in_workspace(entry: &Entry) -> Option<String> {
    let name = Some(entry.name()).filter(|name| name.ends_with(".md"))?;
    let mut folders = entry.path().ancestors().skip(1).take(MAX_DEPTH);
    let depth = match folders.position(|folder| folder.ends_with("memory")) {
        Some(depth) if is_workspace(entry, depth + 1) => depth + 1,
        // Claude Code's folder, which may well have a `user.md`.
        Some(0) => return None,
        _ if ["memory.md", "user.md", "dreams.md"].contains(&&*name) && is_workspace(entry, 0) => 0,
        _ => return None,
    };
    let place = entry.path().strip_prefix(entry.path().ancestors().nth(depth + 1)?).ok()?;
    Some(place.to_string_lossy().replace('\\', "/").to_lowercase())
}

/// Whether the folder this far above the entry's own is one. The curated files' names alone are
/// also a manual's.
fn is_workspace(entry: &Entry, depth: usize) -> bool {
    let way = |name: &str| Path::new(&"../".repeat(depth)).join(name);
    let file = |name: &str| entry.neighbour(way(name));
    let folder = entry.path().ancestors().nth(depth + 1).unwrap_or(Path::new(""));
    let curated: Vec<_> = CURATED.iter().filter_map(|name| file(name)).collect();
    let has_comments = |file: &Entry| COMMENTS.iter().any(|start| file.head().contains(start));
    let is_hermes = folder.ends_with("memories")
        || curated.iter().any(|file| file.head().lines().any(hermes::is_separator));
    let is_daily = |name: &str| name.ends_with(".md") && day(name).is_some();
    let is_furnished = || {
        file("SOUL.md").is_some()
            || COMPANIONS.iter().filter_map(|name| file(name)).count() > 1
            || entry.has_file_in(&way("memory"), is_daily)
    };
    !is_hermes
        && (folder.parent().is_some_and(|above| above.ends_with(".openclaw"))
            || curated.iter().any(has_comments)
            || !curated.is_empty() && is_furnished())
}
