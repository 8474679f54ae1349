//! Custom instructions. Each chat has a copy of them as they were then, and the newest counts.

use std::collections::BTreeMap;

use crosslore_memory::{Memory, Parcel};
use jiff::Timestamp;

use super::SOURCE;
use crate::json::Object;

/// Each box of the settings, as a message's metadata and its content name it.
const BOXES: [(&str, &str); 2] =
    [("about_user_message", "user_profile"), ("about_model_message", "user_instructions")];

#[derive(Default)]
pub struct Instructions(BTreeMap<&'static str, (Timestamp, String)>);

impl Instructions {
    pub fn notice(&mut self, content: &Object, metadata: &Object, at: Timestamp) {
        let typed = metadata.object("user_context_message_data");
        for (in_metadata, name) in BOXES {
            let text = typed.string(in_metadata).or_else(|| content.string(name).map(unwrapped));
            let Some(copy) = text.map(|text| (at, text)) else { continue };
            if self.0.get(name).is_none_or(|known| *known < copy) {
                self.0.insert(name, copy);
            }
        }
    }

    pub fn into_parcel(self) -> Parcel {
        let memory = |(name, (at, text)): (&str, (_, String))| Memory {
            key: Some(name.into()),
            ..Memory::new(at, text)
        };
        Parcel {
            source: SOURCE.into(),
            id: "custom-instructions".into(),
            title: Some("Custom instructions".into()),
            memories: self.0.into_iter().map(memory).collect(),
            ..Parcel::default()
        }
    }
}

/// The person's words are fenced, after ChatGPT's own words to its model.
fn unwrapped(text: String) -> String {
    let fenced = text.split_once("```").filter(|_| text.starts_with("The user provided"));
    fenced.and_then(|(_, rest)| rest.rsplit_once("```")).map_or(&*text, |(words, _)| words).into()
}
