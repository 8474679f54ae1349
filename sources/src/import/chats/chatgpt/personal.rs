//! Saved memories and custom instructions. The export has them only as they were during each chat,
//! and does not say what was deleted since, so they are candidates.

use std::collections::BTreeMap;

use crosslore_memory::{Memory, Parcel};
use jiff::Timestamp;

use super::SOURCE;
use crate::json::Object;

pub const NOTE: &str = "ChatGPT's memories and custom instructions may have been deleted there \
                        since, so they are candidates. `crosslore review` accepts them.";
/// Each box of the settings, as a message's metadata and its content name it.
const BOXES: [(&str, &str); 2] =
    [("about_user_message", "user_profile"), ("about_model_message", "user_instructions")];
const SAVED: &str = "model_set_context";

/// The newest copy of each box, and of the list of memories.
#[derive(Default)]
pub struct Personal(BTreeMap<&'static str, (Timestamp, String)>);

impl Personal {
    pub fn notice(&mut self, content: &Object, metadata: &Object, at: Timestamp) {
        let typed = metadata.object("user_context_message_data");
        let boxes = BOXES.map(|(in_metadata, name)| {
            (name, typed.string(in_metadata).or_else(|| content.string(name).map(unwrapped)))
        });
        for (name, text) in boxes.into_iter().chain([(SAVED, content.string(SAVED))]) {
            let Some(copy) = text.map(|text| (at, text)) else { continue };
            if self.0.get(name).is_none_or(|known| *known < copy) {
                self.0.insert(name, copy);
            }
        }
    }

    pub fn into_parcel(mut self) -> Parcel {
        let (at, saved) = self.0.remove(SAVED).unwrap_or_default();
        let saved = saved.lines().filter_map(|line| listed(line, at));
        let typed = |(name, (at, text)): (&str, (_, String))| Memory {
            key: Some(name.into()),
            ..candidate(at, &text)
        };
        Parcel {
            source: SOURCE.into(),
            id: "personalization".into(),
            title: Some("ChatGPT's memory and custom instructions".into()),
            memories: self.0.into_iter().map(typed).chain(saved).collect(),
            ..Parcel::default()
        }
    }
}

/// What the model sent to its `bio` tool, which is also told to forget, and at times is sent JSON.
pub fn written(text: &str, at: Timestamp) -> Option<Memory> {
    let text = text.trim();
    let is_memory = !text.is_empty() && !text.starts_with('{') && !text.starts_with("Forget ");
    is_memory.then(|| candidate(at, text))
}

/// `1. [2025-03-02]. Keeps bees.`, where the date may be missing.
fn listed(line: &str, copied_at: Timestamp) -> Option<Memory> {
    let (number, rest) = line.split_once(". ")?;
    number.ends_with(|c: char| c.is_ascii_digit()).then_some(())?;
    let dated = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let (day, text) = dated.unwrap_or(("", rest));
    let at = format!("{day}T00:00:00Z").parse().unwrap_or(copied_at);
    written(text.trim_start_matches('.'), at)
}

fn candidate(at: Timestamp, text: &str) -> Memory {
    Memory { is_candidate: true, ..Memory::new(at, text) }
}

/// The person's words are fenced, after ChatGPT's own words to its model.
fn unwrapped(text: String) -> String {
    let fenced = text.split_once("```").filter(|_| text.starts_with("The user provided"));
    fenced.and_then(|(_, rest)| rest.rsplit_once("```")).map_or(&*text, |(words, _)| words).into()
}
