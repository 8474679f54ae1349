//! What each kind of entry becomes: knowledge, skills and preferences are memories, and the rest
//! is history.

use std::collections::BTreeMap;

use crosslore_memory::{Kind, Memory, Message, Owner, Parcel, Role};
use jiff::Timestamp;

use super::OUR_TAG;
use crate::import::Entry;
use crate::json::{Json, Object};

/// What its own agent doubted is only searchable.
const LEAST_CONFIDENCE: f64 = 0.5;
/// A parcel is one transaction.
const MEMORIES_AT_ONCE: usize = 200;

/// The time and the id of an entry.
type Oldest = (Timestamp, String);

pub(super) struct Parcels {
    /// What they all begin as.
    blank: Parcel,
    written_at: Timestamp,
    /// By their project and session, where crosslore wrote those down. Each with its oldest entry.
    parcels: BTreeMap<[Option<String>; 2], (Parcel, Oldest)>,
}

/// One entry on its way into a parcel.
struct Item<'a> {
    parcel: &'a mut Parcel,
    id: &'a str,
    at: Timestamp,
    /// How many things it has given.
    count: usize,
}

impl Parcels {
    pub fn new(file: &Object, entry: &Entry) -> Self {
        let agent = file.object("source_agent").string("name").unwrap_or("unnamed".into());
        let blank = Parcel {
            source: "pam".into(),
            title: Some(format!("Memory of {agent}")),
            id: agent,
            link: Some(entry.location().into()),
            owner: Owner::Here,
            ..Parcel::default()
        };
        let written_at = file.time("created_at").unwrap_or(entry.modified());
        Self { blank, written_at, parcels: BTreeMap::new() }
    }

    pub fn add(&mut self, list: &str, id: &str, entry: &Object) {
        let tags: Vec<_> = entry.get("tags").items().map(Json::text).collect();
        let is_ours = tags.iter().any(|tag| tag == OUR_TAG);
        let tag = |name: &str| {
            let mut tags = tags.iter().filter(|_| is_ours);
            tags.find_map(|tag| Some(tag.strip_prefix(name)?.strip_prefix(':')?.to_owned()))
        };
        let at = entry.time("timestamp").or(entry.time("created_at")).unwrap_or(self.written_at);
        let session = tag("session").filter(|_| list == "episodic");
        let (parcel, oldest) = self.parcels.entry([tag("project"), session]).or_insert_with(|| {
            let owner = tag("project").map_or(Owner::Here, Owner::Named);
            let (title, link) = (
                tag("title").or(self.blank.title.clone()),
                tag("link").or(self.blank.link.clone()),
            );
            (Parcel { owner, title, link, ..self.blank.clone() }, (at, id.into()))
        });
        *oldest = (at, id.into()).min(oldest.clone());
        let mut item = Item { parcel, id, at, count: 0 };
        let text = |name| entry.text(name).trim().to_owned();
        match list {
            "episodic" => {
                let role = match (&*text("actor").to_lowercase(), &*text("event_type")) {
                    ("user" | "human", _) => Role::Prompt,
                    (_, "interaction") => Role::Reply,
                    _ => Role::Note,
                };
                let role = tag("role").and_then(|role| role.parse().ok()).unwrap_or(role);
                item.message(role, lines(entry, &["observation", "content"]));
            }
            "semantic" if is_ours => {
                let (kind, scope) = (
                    tag("kind").and_then(|it| it.parse().ok()),
                    tag("scope").and_then(|it| it.parse().ok()),
                );
                item.memory(Memory {
                    why: tag("why"),
                    kind,
                    scope,
                    ..Memory::new(at, text("object"))
                });
            }
            "semantic" => {
                let triple = [
                    text("subject"),
                    text("predicate").replace('_', " "),
                    lines(entry, &["object"]),
                ];
                match entry.get("confidence").source().parse() {
                    Ok(..LEAST_CONFIDENCE) => item.message(Role::Note, joined(triple, " ")),
                    _ => item.memory(Memory::new(at, joined(triple, " "))),
                }
            }
            "procedural" => {
                let heading = joined([text("name"), text("description")], ": ");
                let label = |label, name| {
                    Some(lines(entry, &[name]))
                        .filter(|it| !it.is_empty())
                        .map(|it| format!("{label}: {it}"))
                };
                let rest = [
                    Some(lines(entry, &["body", "steps"])),
                    label("Requires", "preconditions"),
                    label("Parameters", "parameters"),
                ];
                let stop = if heading.ends_with(char::is_alphanumeric) { "." } else { "" };
                let parts = [heading + stop].into_iter().chain(rest.into_iter().flatten());
                item.memory(Memory::new(at, joined(parts, "\n")));
            }
            "working" => {
                let parts = ["content", "goals", "subgoals", "scratch", "pending_actions"];
                item.message(Role::Note, lines(entry, &parts));
            }
            _ => item.identity(entry),
        }
    }

    /// A file has no id, and many agents have one name. Its oldest entry tells it from others, and
    /// stays when it grows.
    pub fn finish(self) -> impl Iterator<Item = Parcel> {
        self.parcels.into_values().flat_map(|(mut parcel, (_, oldest))| {
            parcel.id =
                format!("{:.100}-{:.12}", parcel.id, oldest.rsplit(':').next().unwrap_or_default());
            parcel.messages.sort_by_key(|message| message.at);
            parcel.memories.sort_by_key(|memory| memory.at);
            let later = parcel.memories.split_off(parcel.memories.len().min(MEMORIES_AT_ONCE));
            let (messages, memories) =
                (std::mem::take(&mut parcel.messages), std::mem::take(&mut parcel.memories));
            let later = later
                .chunks(MEMORIES_AT_ONCE)
                .map(|some| Parcel { memories: some.into(), ..parcel.clone() });
            [Parcel { messages, memories, ..parcel.clone() }]
                .into_iter()
                .chain(later)
                .collect::<Vec<_>>()
        })
    }
}

impl Item<'_> {
    /// A persona describes the other agent, so ours are not told that it is theirs.
    fn identity(&mut self, entry: &Object) {
        let mut settings: Vec<_> = (entry.object("preferences").fields())
            .map(|(name, value)| (name.to_owned(), words(value)))
            .chain([(entry.text("key").into(), words(entry.get("value")))])
            .chain(
                entry.string("language").filter(|it| it != "en").map(|it| ("language".into(), it)),
            )
            .filter(|setting| !setting.1.is_empty())
            .collect();
        settings.sort();
        for (name, value) in settings {
            let text = joined([name.replace('_', " "), value], ": ");
            self.memory(Memory { kind: Some(Kind::Preference), ..Memory::new(self.at, text) });
        }
        for rule in entry.get("policies").items().chain([entry.get("custom_instructions")]) {
            self.memory(Memory::new(self.at, words(rule)));
        }
        self.message(Role::Note, lines(entry, &["persona"]));
    }

    fn memory(&mut self, memory: Memory) {
        if !memory.text.is_empty() {
            let key = self.next_key();
            self.parcel.memories.push(Memory { key, ..memory });
        }
    }

    fn message(&mut self, role: Role, text: String) {
        if !text.is_empty() {
            let key = self.next_key();
            self.parcel.messages.push(Message { key, ..Message::new(role, self.at, text) });
        }
    }

    fn next_key(&mut self) -> Option<String> {
        self.count += 1;
        Some(format!("{}\n{}", self.id, self.count))
    }
}

fn lines(entry: &Object, names: &[&str]) -> String {
    joined(names.iter().map(|name| words(entry.get(name))), "\n")
}

/// A value of any shape, in words. A field keeps its name, which redaction may need.
/// Its depth was checked along with its hash.
fn words(value: Json) -> String {
    match value.source().as_bytes().first() {
        None | Some(b'n') => String::new(),
        Some(b'"') => value.text().trim().into(),
        Some(b'[') => joined(value.items().map(words), "; "),
        Some(b'{') => {
            let fields: BTreeMap<_, _> = value
                .object()
                .fields()
                .map(|(name, value)| (name.to_owned(), words(value)))
                .collect();
            let fields = fields.into_iter().filter(|field| !field.1.is_empty());
            joined(fields.map(|(name, value)| format!("{name}: {value}")), ", ")
        }
        Some(_) => value.source().into(),
    }
}

fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}
