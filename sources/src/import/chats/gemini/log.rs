//! Tells prompts from other activity, and gathers them into chats.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use crosslore_memory::{Message, Parcel, Role};
use jiff::{SignedDuration, Timestamp};

use super::{Activity, CHAT_ADDRESS, SOURCE};
use crate::import::chats::attachment::Attachments;
use crate::import::chats::spool::{Spool, Ticket};
use crate::import::chats::{chat, deliver};
use crate::import::{Entry, Sink};

const PROMPTED: &[&str] = &["Prompted", "送信したメッセージ:"];
const NOT_PROMPTED: &[&str] = &["Answered", "Created", "Gave", "Selected", "Used"];
/// Prompts that name no chat belong together until a pause of this length.
const PAUSE: SignedDuration = SignedDuration::from_mins(30);
const ACTIVITY_ADDRESS: &str = "https://myactivity.google.com/product/gemini";

pub struct Log<'a> {
    entry: &'a Entry,
    spool: Spool<'a>,
    chats: BTreeMap<Option<String>, Vec<Waiting>>,
    answered: usize,
    /// How many of the answered titles begin with each of these.
    openings: HashMap<String, usize>,
}

struct Waiting {
    at: Timestamp,
    title: Ticket,
    answer: Ticket,
    files: Vec<(String, String)>,
}

impl<'a> Log<'a> {
    pub fn new(entry: &'a Entry) -> Result<Self> {
        let (chats, openings) = Default::default();
        Ok(Self { entry, spool: Spool::new(entry)?, chats, answered: 0, openings })
    }

    pub fn add(&mut self, Activity { at, title, answer, chat, files }: Activity) -> Result<()> {
        if !answer.is_empty() {
            self.answered += 1;
            for opening in openings(&title) {
                *self.openings.entry(opening.into()).or_default() += 1;
            }
        }
        let (title, answer) = (self.spool.put(&title)?, self.spool.put(&answer)?);
        self.chats.entry(chat).or_default().push(Waiting { at, title, answer, files });
        Ok(())
    }

    pub fn deliver(mut self, sink: &mut dyn Sink) -> Result<()> {
        if self.chats.is_empty() {
            sink.note(&format!(
                "{} holds no Gemini activity. In Takeout, tick My Activity and then Gemini Apps.",
                self.entry.location()
            ));
        }
        let opening = self.usual_opening();
        for (id, mut entries) in std::mem::take(&mut self.chats) {
            // The export lists the newest first.
            entries.reverse();
            entries.sort_by_key(|entry| entry.at);
            for group in entries.chunk_by(|a, b| id.is_some() || b.at.duration_since(a.at) < PAUSE)
            {
                deliver(self.parcel(id.as_deref(), group, opening.as_deref(), sink)?, sink)?;
            }
        }
        Ok(())
    }

    /// The word for "Prompted" in a language that is not known here.
    fn usual_opening(&self) -> Option<String> {
        let is_usual = |(opening, count): &(&String, &usize)| {
            2 * **count > self.answered && (**count > 1 || opening.ends_with([':', '：']))
        };
        self.openings.iter().filter(is_usual).map(|(it, _)| it.clone()).max_by_key(String::len)
    }

    fn parcel(
        &mut self,
        id: Option<&str>,
        group: &[Waiting],
        usual: Option<&str>,
        sink: &mut dyn Sink,
    ) -> Result<Parcel> {
        let (mut messages, mut attachments) = (Vec::new(), Attachments::new(self.entry));
        for &Waiting { at, title, answer, ref files } in group {
            let (title, answer) = (self.spool.take(title)?, self.spool.take(answer)?);
            let Some(prompt) = prompt_in(&title, usual, !answer.is_empty()) else { continue };
            let key = |part: &str| Some(format!("{}\n{}\n{part}", at.as_second(), mark_of(&title)));
            messages.push(Message { key: key("prompt"), ..Message::new(Role::Prompt, at, prompt) });
            for (name, file) in files {
                messages.push(Message {
                    key: key(file),
                    ..attachments.with_file(at, name, &[file], sink)
                });
            }
            messages.push(Message { key: key("reply"), ..Message::new(Role::Reply, at, answer) });
        }
        messages.retain(|message| !message.text.is_empty());
        let Some(first) = messages.first() else { return Ok(Parcel::default()) };
        let title = first.text.lines().next().unwrap_or_default();
        let (id, title, link) = match id {
            Some(id) => (id.into(), title.into(), format!("{CHAT_ADDRESS}{id}")),
            None => (
                first.at.strftime("%Y%m%d-%H%M%S").to_string(),
                format!("{title}{}", Parcel::GROUPED),
                ACTIVITY_ADDRESS.into(),
            ),
        };
        Ok(Parcel { messages, ..chat(SOURCE, &id, Some(title), Some(link)) })
    }
}

/// Its first word, and a few words that end in a colon.
fn openings(title: &str) -> impl Iterator<Item = &str> {
    const MAX_BYTES: usize = 48;
    let word = title.split(char::is_whitespace).next();
    let label = title.split_inclusive([':', '：']).next().filter(|it| it.ends_with([':', '：']));
    word.into_iter().chain(label.filter(|_| label != word)).filter(|it| it.len() <= MAX_BYTES)
}

fn prompt_in<'t>(title: &'t str, usual: Option<&str>, is_answered: bool) -> Option<&'t str> {
    if NOT_PROMPTED.contains(&title.split(char::is_whitespace).next()?) {
        return None;
    }
    let rest = PROMPTED.iter().copied().chain(usual).find_map(|it| title.strip_prefix(it));
    rest.or(is_answered.then_some(title)).map(str::trim)
}

/// With its second, this tells a prompt in both forms and in any language: the page adds lines
/// after a prompt, and the language changes the words before it.
fn mark_of(title: &str) -> String {
    let line = title.lines().next().unwrap_or_default();
    line.chars().rev().filter(|c| c.is_alphanumeric()).take(8).collect()
}
