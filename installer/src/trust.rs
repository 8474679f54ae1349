//! Reads whether the user has trusted our hooks in Codex. Granting that trust is the user's act
//! alone.
//!
//! Codex files a hash of each reviewed handler under `hooks.state` in its config, by file, event
//! and position. The hash is internal to Codex, so the real-agent tests compare ours with its own.

use std::path::PathBuf;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::agent::Agent;
use crate::draft::Draft;
use crate::parts::{Handler, handlers};
use crate::wiring::Problem;

#[derive(PartialEq)]
enum Trust {
    Given,
    Pending,
    Lost,
    Disabled,
}

pub(crate) fn problems(agent: &Agent, drafts: &[Draft]) -> Vec<Problem> {
    // With a file unread, nothing can be said of trust.
    if !agent.reviews_hooks || drafts.len() < agent.files.len() {
        return Vec::new();
    }
    let states =
        drafts.iter().find_map(|draft| draft.get(&["hooks", "state"])).unwrap_or(&Value::Null);
    let mut found = Vec::new();
    for draft in drafts {
        let ours = handlers(draft, agent.name).into_iter().filter(|handler| handler.hook.is_some());
        found.extend(ours.map(|handler| (trust(draft, &handler, states), handler.event)));
    }
    let Agent { name, title, .. } = agent;
    let review = format!("start `{name}` and trust them at \"Hooks need review\", or under /hooks");
    let reports = [
        (Trust::Pending, "until you trust them, once", review.clone()),
        (Trust::Lost, "because they changed or moved since you trusted them", review),
        (
            Trust::Disabled,
            "because they are disabled",
            format!("start `{name}` and enable them under /hooks"),
        ),
    ];
    let report = |(state, reason, fix)| {
        let events: Vec<_> = found
            .iter()
            .filter(|(trust, _)| *trust == state)
            .map(|(_, event)| event.as_str())
            .collect();
        let which = if events.len() == found.len() {
            String::new()
        } else {
            format!(" ({})", events.join(", "))
        };
        (!events.is_empty()).then(|| Problem {
            what: format!("{title} skips crosslore's hooks{which} {reason}"),
            fix,
        })
    };
    reports.into_iter().filter_map(report).collect()
}

/// Where the handlers of other tools stand, if their trust depends on it.
pub(crate) fn positions_of_others(agent: &Agent, draft: &Draft) -> Vec<String> {
    let others = handlers(draft, agent.name)
        .into_iter()
        .filter(|handler| agent.reviews_hooks && handler.hook.is_none());
    others.map(|handler| position(&handler)).collect()
}

pub(crate) fn shift_note(agent: &Agent, draft: &Draft) -> String {
    format!(
        "Other hooks in {} move up when ours go, and {} ties trust to position. Start `{}` and \
         trust them again.",
        draft.path.display(),
        agent.title,
        agent.name
    )
}

fn trust(draft: &Draft, handler: &Handler, states: &Value) -> Trust {
    // Codex resolves the links in a CODEX_HOME that is set, but not in the default.
    let folder = draft.path.parent().and_then(|folder| folder.canonicalize().ok());
    let resolved = folder.zip(draft.path.file_name()).map(|(folder, name)| folder.join(name));
    let key = |file: PathBuf| format!("{}:{}", file.display(), position(handler));
    let state = [Some(draft.path.clone()), resolved]
        .into_iter()
        .flatten()
        .find_map(|file| states.get(key(file)));
    let state = state.unwrap_or(&Value::Null);
    match state["trusted_hash"].as_str() {
        _ if state["enabled"] == false => Trust::Disabled,
        None => Trust::Pending,
        Some(trusted) if trusted == hash(handler) => Trust::Given,
        Some(_) => Trust::Lost,
    }
}

fn position(handler: &Handler) -> String {
    format!("{}:{}:{}", snake_case(&handler.event), handler.group, handler.index)
}

fn hash(handler: &Handler) -> String {
    let mut fields = json!({ "async": false, "timeout": 600 });
    for key in ["type", "command", "timeout", "async", "statusMessage", "additionalContextLimit"] {
        if !handler.fields[key].is_null() {
            fields[key] = handler.fields[key].clone();
        }
    }
    let mut identity = json!({ "event_name": snake_case(&handler.event), "hooks": [fields] });
    if !handler.matcher.is_null() {
        identity["matcher"] = handler.matcher.clone();
    }
    identity.sort_all_objects();
    let digest: String =
        Sha256::digest(identity.to_string()).iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{digest}")
}

fn snake_case(event: &str) -> String {
    let gap = |at: usize, letter: char| (at > 0 && letter.is_ascii_uppercase()).then_some('_');
    event
        .char_indices()
        .flat_map(|(at, letter)| gap(at, letter).into_iter().chain([letter.to_ascii_lowercase()]))
        .collect()
}
