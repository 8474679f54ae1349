//! A row of a database or an export, and the ways in which all tools make a parcel of one.

use std::collections::HashMap;
use std::ops::Deref;
use std::path::PathBuf;

use crosslore_memory::{Kind, Memory, Message, Owner, Parcel, Role};
use jiff::Timestamp;

use crate::import::{Entry, Sink};
use crate::json::{Json, Object};
use crate::text::prose;

pub(super) struct Row<'a> {
    pub fields: &'a Object<'a>,
    pub source: &'static str,
    pub sessions: &'a Sessions,
    pub entry: &'a Entry,
}

#[derive(Default)]
pub(super) struct Sessions {
    by_id: HashMap<String, Session>,
    /// The repositories on this machine that sessions ran in, by their project's name.
    repositories: HashMap<String, Vec<PathBuf>>,
}

#[derive(Clone, Default)]
pub(super) struct Session {
    pub id: String,
    pub title: Option<String>,
    pub project: Option<String>,
    pub folder: Option<PathBuf>,
    /// The store has the agent's own transcript of it.
    pub is_captured: bool,
}

impl Sessions {
    pub fn add(&mut self, ids: &[&str], fields: &Object, sink: &dyn Sink) {
        let id = first(fields, ids).unwrap_or_default();
        let agent = first(fields, &["platform_source"]).unwrap_or("claude".into());
        let session = Session {
            title: first(fields, &["title", "custom_title"]),
            project: first(fields, &["project", "projectId"]),
            folder: first(fields, &["git_repo_root", "cwd", "directory"]).map(PathBuf::from),
            is_captured: sink.has_transcript(agent.trim_end_matches("-code"), &id),
            id,
        };
        if let (Some(name), Some(folder)) = (&session.project, &session.folder) {
            let mut above = folder.ancestors().filter(|_| folder.is_absolute());
            let top = above.find(|top| top.join(".git").exists()).filter(|top| {
                top.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name.as_str()))
            });
            let known = self.repositories.entry(name.clone()).or_default();
            known.extend(top.map(PathBuf::from).filter(|top| !known.contains(top)));
        }
        for id in ids.iter().filter_map(|column| first(fields, &[column])) {
            self.by_id.insert(id, session.clone());
        }
    }
}

impl<'a> Deref for Row<'a> {
    type Target = Object<'a>;

    fn deref(&self) -> &Self::Target {
        self.fields
    }
}

impl Row<'_> {
    /// What the first of these columns holds that holds anything.
    pub fn first(&self, columns: &[&str]) -> Option<String> {
        first(self, columns)
    }

    pub fn at(&self, columns: &[&str]) -> Option<Timestamp> {
        columns.iter().find_map(|column| self.time(column))
    }

    /// The texts of a list, which a database holds as JSON.
    pub fn list(&self, column: &str) -> Vec<String> {
        let (value, text) = (self.get(column), self.text(column));
        match if value.is_text() { Json::parse(&text) } else { Some(value) } {
            Some(list) => list.items().map(|item| item.text().into_owned()).collect(),
            None => vec![text.to_string()],
        }
    }

    /// The one that these columns name, be it missing from the file.
    pub fn session(&self, columns: &[&str]) -> Session {
        let id = self.first(columns).unwrap_or_default();
        self.sessions.by_id.get(&id).cloned().unwrap_or(Session { id, ..Session::default() })
    }

    pub fn parcel(&self, id: String, owner: Owner) -> Parcel {
        Parcel { source: self.source.into(), id, owner, ..Parcel::default() }
    }

    /// The part of `session` that is about `project`. One session may write to several.
    pub fn parcel_of(&self, session: &Session, project: Option<String>) -> Parcel {
        let id = format!("{}@{}", session.id, project.as_deref().unwrap_or("global"));
        let owner = project.map_or(Owner::Person, |name| {
            match self.sessions.repositories.get(&name).map(Vec::as_slice) {
                Some([folder]) => Owner::Folder(folder.clone()),
                _ => Owner::Named(name),
            }
        });
        Parcel { title: session.title.clone(), ..self.parcel(id, owner) }
    }

    /// `parcel` with a message, which is known by its words, since ids differ between machines.
    pub fn history(
        &self,
        parcel: Parcel,
        role: Role,
        at: Option<Timestamp>,
        text: &str,
    ) -> Option<Parcel> {
        let text = prose(text)?;
        let second = at.map(Timestamp::as_second);
        let key = Some(format!("{}\n{role}\n{second:?}\n{text}", parcel.id));
        let message = Message::new(role, at.unwrap_or(self.entry.modified()), text);
        Some(Parcel { messages: vec![Message { key, ..message }], ..parcel })
    }

    pub fn memory(&self, key: Option<String>, at: Option<Timestamp>, text: &str) -> Memory {
        let (is_undated, at) = (at.is_none(), at.unwrap_or(self.entry.modified()));
        Memory { key, is_undated, ..crate::import::notes::memory(at, text) }
    }
}

/// A number counts as its digits.
fn first(fields: &Object, columns: &[&str]) -> Option<String> {
    columns.iter().find_map(|column| {
        let text = Some(fields.text(column).trim().to_owned()).filter(|text| !text.is_empty());
        text.or_else(|| fields.integer(column).map(|number| number.to_string()))
    })
}

/// Those that say anything, a line each.
pub(super) fn lines(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join("\n")
}

pub(super) fn titled(title: &str, body: &str) -> String {
    let (title, body) = (title.trim(), body.trim());
    match body.to_lowercase().contains(&title.trim_end_matches('.').to_lowercase()) {
        true => body.into(),
        false if body.is_empty() => title.into(),
        false => format!("{}: {body}", title.trim_end_matches(['.', ':'])),
    }
}

/// For any other type, the kind is told from the text.
pub(super) fn kind_of(label: &str) -> Option<Kind> {
    match &*label.to_lowercase() {
        "architecture" | "reasoning" | "trade-off" | "why-it-exists" => Some(Kind::Decision),
        "bugfix" | "problem-solution" => Some(Kind::Gotcha),
        "pattern" => Some(Kind::Convention),
        other => other.parse().ok(),
    }
}
