//! Gemini CLI's log, which says many things more than once.
//!
//! A reply is written again under its id as its tool calls progress. To compress or shorten the
//! history, the client writes what it keeps again under new ids, and then a `$patch` that removes
//! the old ones. What a `$patch` or a `$rewindTo` removes was still said, and stays.

use std::collections::VecDeque;

use crosslore_memory::Act;
use serde::{Deserialize, Serialize};

use super::message::{self, HISTORY_OPENINGS};
use crate::json::Object;
use crate::jsonl::{Call, Dialect, Intent, OpenCalls, Told};
use crate::key::key;
use crate::text;

#[derive(Default, Serialize, Deserialize)]
pub struct Log {
    is_subagent: bool,
    stage: Stage,
    told: Told,
    /// Hashes of the latest prompt as it was typed, and as it was sent.
    prompt: Option<(String, String)>,
    /// The keys of the current line's acts.
    #[serde(skip)]
    keys: VecDeque<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
enum Stage {
    /// Nothing has been said, so there is nothing to copy.
    #[default]
    Opening,
    Live,
    /// The session was resumed or compressed.
    Reopened,
    /// The message at this place came next. Only the line after it tells a prompt from a summary.
    Undecided(String),
    Copying,
}

impl Dialect for Log {
    /// A prompt waits like a call, since it may have to be kept until the next line.
    fn calls(line: &Object) -> Vec<Call> {
        let call = |words| Call { id: message::place(line), intent: Intent::Say(words) };
        message::typed(line).map(call).into_iter().collect()
    }

    fn acts(&mut self, line: &Object, open: &mut OpenCalls) -> Vec<Act> {
        let mut acts = Vec::new();
        if let Stage::Undecided(place) = &self.stage {
            let is_summary = is_copied_reply(line);
            acts.extend(take_prompt(open, place).filter(|_| !is_summary));
            self.stage = if is_summary { Stage::Copying } else { Stage::Live };
        }
        self.follow(line);
        let place = message::place(line);
        match &*line.text("type") {
            "user" if self.stage == Stage::Reopened => self.stage = Stage::Undecided(place),
            "user" => {
                let prompt = take_prompt(open, &place).filter(|_| self.stage != Stage::Copying);
                acts.extend(prompt.filter(|(_, prompt)| !self.is_prod(line, prompt)));
            }
            "gemini" if self.stage != Stage::Copying => acts.extend(message::done(line, &place)),
            _ => {}
        }
        acts.retain(|(key, _)| !self.is_subagent && self.told.is_new(key));
        if self.stage == Stage::Opening && !acts.is_empty() {
            self.stage = Stage::Live;
        }
        let (keys, acts) = acts.into_iter().unzip();
        self.keys = keys;
        acts
    }

    fn key(&mut self, _: &Object, _: &Act, _: &str) -> String {
        self.keys.pop_front().unwrap_or_default()
    }
}

impl Log {
    /// Moves on to the stage that `line` belongs to.
    fn follow(&mut self, line: &Object) {
        let opens_history = || {
            let parts = message::texts(line.get("content"));
            parts.iter().any(|part| text::starts_with_any(part, HISTORY_OPENINGS))
        };
        if super::is_header(line) {
            self.is_subagent = super::is_of_subagent(line);
        } else if line.object("$set").has("sessionId") {
            self.stage = Stage::Reopened;
        } else if line.has("$patch") || line.has("model") || line.object("$set").has("messages") {
            self.stage = Stage::Live;
        } else if self.stage != Stage::Opening && line.text("type") == "user" && opens_history() {
            self.stage = Stage::Copying;
        }
    }

    /// When a hook sends the model back to work, its reason is shown as the turn's prompt.
    fn is_prod(&mut self, line: &Object, prompt: &Act) -> bool {
        let sent = message::words(line.get("content")).unwrap_or_default();
        let (typed, sent) = (Told::mark(&key("", prompt)), Told::mark(&sent));
        let is_prod = line.has("displayContent")
            && !message::texts(line.get("displayContent")).concat().starts_with('/')
            && self.prompt.as_ref().is_some_and(|last| last.0 == typed && last.1 != sent);
        if !is_prod {
            self.prompt = Some((typed, sent));
        }
        is_prod
    }
}

/// A reply that comes from the model names it.
pub fn is_copied_reply(line: &Object) -> bool {
    line.text("type") == "gemini" && !line.has("model") && line.get("content").is_list()
}

fn take_prompt(open: &mut OpenCalls, place: &str) -> Option<(String, Act)> {
    let Intent::Say(words) = open.close(place)? else { return None };
    let prompt = Act::Prompt(words);
    Some((key(place, &prompt), prompt))
}
