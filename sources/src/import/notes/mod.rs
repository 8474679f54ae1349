//! Memories that are kept as Markdown, by other tools and by the agents themselves.

mod items;

use std::path::Path;

use anyhow::Result;
use crosslore_memory::{Memory, Message, Owner, Parcel, Role};
use jiff::Timestamp;

pub(super) use self::items::{Item, items};
use super::{Entry, Sink};
use crate::key::digest;
use crate::text::prose;

const MAX_MIB: u64 = 16;
/// Endings that only a line of crosslore's briefing has.
const LABELS: &[&str] =
    &["(imported from claude-memory)", "(imported from codex-memory)", "(saved by an agent)"];
const ID_CHARS: usize = 10;

/// One file. It is always read whole, so what it no longer says is retired.
pub(super) struct Page<'a> {
    source: &'static str,
    pub entry: &'a Entry,
    pub text: String,
}

impl<'a> Page<'a> {
    pub fn read(source: &'static str, entry: &'a Entry) -> Result<Self> {
        Ok(Self { source, entry, text: prose(&entry.text(MAX_MIB)?).unwrap_or_default() })
    }

    /// `part` tells it from the file's other parcels.
    pub fn parcel(&self, part: &str, owner: Owner) -> Parcel {
        let (path, part) = (self.entry.path(), Some(part).filter(|part| !part.is_empty()));
        let part = part.map(|part| format!("#{}", &digest(&[part])[..8])).unwrap_or_default();
        Parcel {
            source: self.source.into(),
            id: format!("{}{part}", self.id()),
            title: path.file_name().map(|name| name.to_string_lossy().into()),
            link: Some(self.entry.location().into()),
            owner,
            is_whole: true,
            ..Parcel::default()
        }
    }

    /// Hands over all of the file's parcels.
    pub fn deliver(&self, mut parcels: Vec<Parcel>, sink: &mut dyn Sink) -> Result<()> {
        for memory in parcels.iter_mut().flat_map(|parcel| &mut parcel.memories) {
            memory.is_undated = memory.at == self.entry.modified();
        }
        let ids: Vec<_> = parcels.iter().map(|parcel| parcel.id.clone()).collect();
        parcels.into_iter().try_for_each(|parcel| sink.take(parcel))?;
        sink.keep_only(self.source, &self.id(), &|id| ids.iter().any(|kept| kept == id))
    }

    fn id(&self) -> String {
        let path = self.entry.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        format!("{}{name}", prefix(path.parent().unwrap_or(path)))
    }
}

/// How the ids of the parcels from `folder` begin.
pub(super) fn prefix(folder: &Path) -> String {
    let folder = folder.canonicalize().unwrap_or(folder.into());
    format!("{}/", &digest(&[folder.as_os_str().as_encoded_bytes()])[..8])
}

/// Less what it repeats of a briefing, and with a line that is labelled so as its reason.
pub(super) fn memory(at: Timestamp, text: &str) -> Memory {
    let (text, mut said, mut why) = (prose(text).unwrap_or_default(), Vec::new(), Vec::new());
    let mut is_reason = false;
    for line in text.lines().filter(|line| !is_echo(line)) {
        let labelled = labelled(line);
        is_reason = match labelled {
            Some((label, _)) => label.eq_ignore_ascii_case("why"),
            None => is_reason && !line.trim().is_empty(),
        };
        let line = match labelled {
            Some((label, rest)) if is_reason || label.eq_ignore_ascii_case("what") => rest.into(),
            Some((label, rest)) => format!("{label}: {rest}"),
            None => line.to_owned(),
        };
        if is_reason { &mut why } else { &mut said }.push(line);
    }
    let [said, why] = [said, why].map(|lines| lines.join("\n").trim().to_owned());
    match said.is_empty() {
        true => Memory::new(at, why),
        false => Memory { why: Some(why).filter(|why| !why.is_empty()), ..Memory::new(at, said) },
    }
}

/// Known by its words, so a copy of the file adds nothing.
pub(super) fn note(at: Timestamp, text: &str) -> Message {
    let text = text.lines().filter(|line| !is_echo(line)).collect::<Vec<_>>().join("\n");
    Message { key: Some(text.clone()), ..Message::new(Role::Note, at, text) }
}

/// `**Why:** words`, `**Why**: words` or `Why: words`.
fn labelled(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.trim().split_once(':')?;
    let (is_bold, label) = (label.starts_with("**"), label.trim_matches('*'));
    let is_label = !label.contains('*') && (is_bold || label == "Why");
    is_label.then(|| (label, rest.trim_start_matches('*').trim()))
}

/// `- [id] a fact (its label)`.
fn is_echo(line: &str) -> bool {
    let line = line.trim().trim_start_matches(['-', '*', '>', ' ']);
    let id = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map(|(id, _)| id);
    let is_digit = |c: char| matches!(c, '0'..='9' | 'a'..='z') && !"ilou".contains(c);
    id.is_some_and(|id| id.len() == ID_CHARS && id.chars().all(is_digit))
        || LABELS.iter().any(|label| line.ends_with(label))
}
