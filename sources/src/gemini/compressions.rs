//! Finds where the model lost its briefing. No hook of Gemini CLI tells.

use serde::{Deserialize, Serialize};

use super::{log, message};
use crate::json::Object;

#[derive(Default, Serialize, Deserialize)]
pub struct Compressions {
    /// Since the client reopened the file, it has written only messages.
    is_reopened: bool,
    /// The id of the latest message that carries a briefing.
    briefed: Option<String>,
}

impl Compressions {
    /// Whether `line` completes a compression, or takes back the prompt that carried the briefing,
    /// as the client does when a request fails.
    pub fn ends_at(&mut self, line: &Object) -> bool {
        let is_compressed = self.is_reopened && log::is_copied_reply(line);
        self.is_reopened = line.object("$set").has("sessionId")
            || (self.is_reopened && line.text("type") == "user");
        let removed = line.object("$patch").get("removeIds").items().chain([line.get("$rewindTo")]);
        let is_lost = |id: &String| removed.map(|id| id.text()).any(|removed| removed == *id);
        let is_taken_back = self.briefed.as_ref().is_some_and(is_lost);
        if is_compressed || is_taken_back {
            self.briefed = None;
        } else if line.text("type") == "user" && carries_briefing(line) {
            self.briefed = line.string("id");
        }
        is_compressed || is_taken_back
    }
}

fn carries_briefing(message: &Object) -> bool {
    let parts = message::texts(message.get("content"));
    parts.iter().any(|part| part.contains("<hook_context>") && part.contains("crosslore-briefing"))
}
