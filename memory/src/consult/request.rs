//! What a model is sent.

use serde_json::{Value, json};

use crate::{Kind, Role};

/// Few enough that code and Chinese are not underestimated.
const BYTES_PER_TOKEN: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// A JSON object for each turn, so that no text can pose as another speaker.
    pub conversation: String,
}

impl Request {
    /// They describe the answer's shape too, since some servers ignore the schema.
    pub const INSTRUCTIONS: &str = include_str!("instructions.txt");

    /// Within what both OpenAI's strict mode and Anthropic accept.
    pub fn schema() -> Value {
        let object = |properties: Value, required: &[&str]| json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
        let (text, kind) =
            (json!({"type": "string"}), json!({"type": "string", "enum": Kind::WORDS}));
        let fact = object(
            json!({"quote": text, "text": text, "why": text, "kind": kind}),
            &["quote", "text", "why", "kind"],
        );
        object(json!({"facts": {"type": "array", "items": fact}}), &["facts"])
    }

    /// An estimate, with the instructions.
    pub fn tokens(&self) -> usize {
        (Self::INSTRUCTIONS.len() + self.conversation.len()).div_ceil(BYTES_PER_TOKEN)
    }

    /// The bytes that can be added within `tokens`.
    pub(super) fn room(&self, tokens: usize) -> usize {
        tokens.saturating_sub(self.tokens()) * BYTES_PER_TOKEN
    }

    pub(super) fn line(role: Role, text: &str) -> String {
        let from = if role == Role::Reply { "agent" } else { "person" };
        format!("{}\n", json!({"from": from, "text": text}))
    }
}
