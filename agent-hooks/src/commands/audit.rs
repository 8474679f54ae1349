use std::cmp::Reverse;

use anyhow::Result;
use crosslore_memory::team::admin::{Entry, MAX_ENTRIES, ProjectRecord};
use serde::Serialize;

use crate::admin::{Admin, Selection, Target};
use crate::home::Home;
use crate::terminal::{hint, local_time, say_json, say_table};

const PAGE: usize = 100;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// [default: 100, or no limit with --json]
    #[arg(long)]
    limit: Option<usize>,
    /// Skip this many first
    #[arg(long, default_value_t = 0)]
    offset: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize)]
struct Row<'a> {
    project: Option<&'a str>,
    workspace: Option<&'a str>,
    #[serde(flatten)]
    entry: Entry,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let Arguments { selection, limit, offset, json, target } = arguments;
    let admin = target.open(home)?;
    let limit = limit.unwrap_or(if json { usize::MAX } else { PAGE });
    let projects = selection.projects(&*admin)?;
    let servers_own = (admin.is_host() && selection.is_all()).then_some(None);
    let (mut rows, wanted) = (Vec::new(), offset.saturating_add(limit));
    for project in projects.iter().map(Some).chain(servers_own) {
        // One more tells whether there are more.
        let entries = newest(&*admin, project, wanted.saturating_add(1))?;
        let (project, workspace) = project.map(|it| (&*it.name, &*it.workspace)).unzip();
        // A node's clock may be behind another's, and a log must keep its order.
        let mut time = jiff::Timestamp::MAX;
        rows.extend(entries.into_iter().rev().map(|entry| {
            time = time.min(entry.at);
            (time, Row { project, workspace, entry })
        }));
    }
    rows.sort_by_key(|(time, _)| Reverse(*time));
    let has_more = rows.len() > wanted;
    let rows: Vec<_> = rows.into_iter().skip(offset).take(limit).map(|(_, row)| row).collect();
    if json {
        return say_json(&rows);
    }
    if rows.is_empty() && !has_more {
        hint!("The audit log has no {}rows.", if offset > 0 { "more " } else { "" });
    }
    let rows = rows.into_iter().map(|Row { project, entry, .. }| {
        let (time, project) = (local_time(entry.at), project.unwrap_or("-").into());
        [time, project, entry.seq.to_string(), entry.actor, entry.action, abridged(&entry.subject)]
    });
    say_table(["time", "project", "row", "who", "action", "subject"], rows)?;
    if has_more {
        hint!("There are more: add --offset {wanted}");
    }
    Ok(())
}

/// The last `count` rows of one log, oldest first.
fn newest(admin: &dyn Admin, project: Option<&ProjectRecord>, count: usize) -> Result<Vec<Entry>> {
    let id = project.map(|project| project.id.as_str());
    let end = admin.audit(id, 0, 1)?.head.seq;
    let mut after = end.saturating_sub(count.try_into().unwrap_or(i64::MAX)).max(0);
    let mut entries = Vec::new();
    while after < end {
        let page = admin.audit(id, after, MAX_ENTRIES)?.entries;
        after = page.last().map(|last| last.seq).filter(|&seq| seq > after).unwrap_or(end);
        entries.extend(page.into_iter().filter(|entry| entry.seq <= end));
    }
    Ok(entries)
}

/// With each hash cut to its start.
fn abridged(subject: &str) -> String {
    let is_hash = |word: &str| word.len() == 64 && word.bytes().all(|it| it.is_ascii_hexdigit());
    let words = subject.split(' ').map(|word| if is_hash(word) { &word[..12] } else { word });
    words.collect::<Vec<_>>().join(" ")
}
