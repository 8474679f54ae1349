//! Command hooks in Claude Code's layout: `hooks.<event>` lists groups, and a group lists handlers.
//! In Copilot's flat layout, a group is its own only handler.
//!
//! Our groups are appended and then updated where they stand, because Codex ties trust to position.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Found, Part, Setting, fill, update, words};
use crate::draft::Draft;
use crate::hook::{Hook, Launch};
use crate::machine::Os;

pub(crate) struct Hooks {
    /// One group for each event, with one handler whose command is filled in here.
    pub manifest: &'static str,
    pub on_windows: Launch,
}

/// A handler of any tool, and where it stands.
pub(crate) struct Handler {
    pub event: String,
    pub group: String,
    pub index: String,
    pub matcher: Value,
    pub fields: Value,
    pub is_alone: bool,
    is_flat: bool,
    /// Set if it is ours.
    pub hook: Option<Hook>,
}

impl Handler {
    fn path(&self) -> Vec<&str> {
        let inside: &[&str] = if self.is_flat { &[] } else { &["hooks", &self.index] };
        [&self.group_path(), inside].concat()
    }

    fn group_path(&self) -> [&str; 3] {
        ["hooks", &self.event, &self.group]
    }

    fn remove(&self, draft: &mut Draft) -> Result<()> {
        if self.is_alone { draft.remove(&self.group_path()) } else { draft.remove(&self.path()) }
    }
}

pub(crate) fn handlers(draft: &Draft, agent: &str) -> Vec<Handler> {
    let mut found = Vec::new();
    for (event, groups) in draft.get(&["hooks"]).and_then(Value::as_object).into_iter().flatten() {
        for (position, group) in groups.as_array().into_iter().flatten().enumerate() {
            let members = members(group);
            found.extend(members.iter().enumerate().map(|(index, fields)| Handler {
                event: event.clone(),
                group: position.to_string(),
                index: index.to_string(),
                matcher: group["matcher"].clone(),
                fields: fields.clone(),
                is_alone: members.len() == 1,
                is_flat: is_flat(group),
                hook: match words(fields) {
                    line if line.len() == 1 => Hook::from_line(&line[0], agent),
                    words => Hook::from_words(Launch::Direct, words, agent),
                },
            }));
        }
    }
    found
}

fn is_flat(group: &Value) -> bool {
    !group["hooks"].is_array()
}

fn members(group: &Value) -> &[Value] {
    group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice)
}

fn ours(draft: &Draft, agent: &str) -> Vec<Handler> {
    handlers(draft, agent).into_iter().filter(|handler| handler.hook.is_some()).collect()
}

impl Part for Hooks {
    fn title(&self) -> &'static str {
        "hooks"
    }

    fn find(&self, draft: &Draft, agent: &str) -> Vec<Found> {
        handlers(draft, agent)
            .into_iter()
            .filter_map(|handler| handler.hook)
            .map(Found::from)
            .collect()
    }

    fn install(&self, draft: &mut Draft, setting: &Setting) -> Result<()> {
        let launch = if setting.os == Os::Windows { self.on_windows } else { Launch::Posix };
        let hook = Hook::new(launch, setting.target, setting.agent)?;
        let manifest = fill(self.manifest, setting.target)?;

        // Each removal moves the handlers after it, so they are looked up afresh.
        while let Some(spare) = spare(ours(draft, setting.agent), &manifest) {
            spare.remove(draft)?;
        }
        for (event, group) in manifest.as_object().into_iter().flatten() {
            let mut group = group.clone();
            let fields = if is_flat(&group) { &mut group } else { &mut group["hooks"][0] };
            if launch == Launch::Direct {
                fields["command"] = json!(hook.words[0]);
                fields["args"] = json!(hook.words[1..]);
            } else {
                fields["command"] = json!(hook.to_string());
            }
            draft.list(&["hooks", event])?;
            match ours(draft, setting.agent).iter().find(|handler| handler.event == *event) {
                Some(handler) => refresh(draft, handler, &group)?,
                None => draft.push(&["hooks", event], &group)?,
            }
        }
        Ok(())
    }

    fn uninstall(&self, draft: &mut Draft, agent: &str) -> Result<()> {
        while let Some(handler) = ours(draft, agent).pop() {
            handler.remove(draft)?;
        }
        Ok(())
    }
}

/// A handler for an event that we no longer use, or a second one for the same event.
fn spare(mut ours: Vec<Handler>, manifest: &Value) -> Option<Handler> {
    let repeats = |at: usize| ours[..at].iter().any(|earlier| earlier.event == ours[at].event);
    let at = (0..ours.len()).find(|&at| manifest.get(&ours[at].event).is_none() || repeats(at))?;
    Some(ours.swap_remove(at))
}

fn refresh(draft: &mut Draft, handler: &Handler, group: &Value) -> Result<()> {
    let wanted = &members(group)[0];
    update(draft, &handler.path(), wanted)?;
    if wanted.get("args").is_none() && handler.fields.get("args").is_some() {
        draft.remove(&[&handler.path()[..], &["args"]].concat())?;
    }
    // The matcher of a shared group is the other handlers' too.
    if handler.is_alone && handler.matcher != group["matcher"] {
        let path = [&handler.group_path()[..], &["matcher"]].concat();
        match group.get("matcher") {
            Some(matcher) => draft.set(&path, matcher)?,
            None => draft.remove(&path)?,
        }
    }
    Ok(())
}
