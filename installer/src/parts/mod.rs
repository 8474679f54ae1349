//! The kinds of entry that we add to an agent's files.

mod bridge;
mod hooks;
mod permission;
mod server;

use anyhow::Result;
use serde_json::Value;

pub(crate) use bridge::Bridge;
pub(crate) use hooks::{Handler, Hooks, handlers};
pub(crate) use permission::Permission;
pub(crate) use server::Server;

use crate::draft::Draft;
use crate::hook::Hook;
use crate::machine::Os;
use crate::remote::Remote;
use crate::target::{Target, as_text};

/// What an entry is written for.
pub(crate) struct Setting<'a> {
    pub agent: &'a str,
    pub os: Os,
    pub target: &'a Target,
    /// Where the tools are served, if not by the target.
    pub remote: Option<&'a Remote>,
}

/// An entry of ours in a file.
pub(crate) struct Found {
    pub target: Target,
    pub hook: Option<Hook>,
}

impl From<Hook> for Found {
    fn from(hook: Hook) -> Self {
        Self { target: hook.target.clone(), hook: Some(hook) }
    }
}

pub(crate) trait Part: Sync {
    /// What messages call it.
    fn title(&self) -> &'static str;
    /// Our entries that run the binary.
    fn find(&self, draft: &Draft, agent: &str) -> Vec<Found>;
    /// Whether it belongs with a team server's tools too.
    fn suits_remote(&self) -> bool {
        false
    }
    /// Our entry that names a team server.
    fn find_remote(&self, _draft: &Draft) -> Option<Remote> {
        None
    }
    /// Adds what is missing and updates the rest in place.
    fn install(&self, draft: &mut Draft, setting: &Setting) -> Result<()>;
    fn uninstall(&self, draft: &mut Draft, agent: &str) -> Result<()>;
}

/// Reads a manifest, with the target's paths in place of `{binary}` and `{store}`.
fn fill(manifest: &str, target: &Target) -> Result<Value> {
    let (binary, store) = (as_text(&target.binary)?, as_text(&target.store)?);
    fill_blanks(manifest, &[("{binary}", binary), ("{store}", store)])
}

fn fill_blanks(manifest: &str, blanks: &[(&str, &str)]) -> Result<Value> {
    fn visit(value: &mut Value, blanks: &[(&str, &str)]) {
        match value {
            Value::String(text) => {
                if let Some((_, filling)) = blanks.iter().find(|(blank, _)| blank == text) {
                    *text = (*filling).into();
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| visit(item, blanks)),
            Value::Object(fields) => fields.values_mut().for_each(|field| visit(field, blanks)),
            _ => {}
        }
    }
    let mut value = serde_json::from_str(manifest)?;
    visit(&mut value, blanks);
    Ok(value)
}

/// Sets our fields one by one, so that those the user added stay.
fn update(draft: &mut Draft, path: &[&str], wanted: &Value) -> Result<()> {
    for (key, value) in wanted.as_object().into_iter().flatten() {
        let path = [path, &[key]].concat();
        if value.is_object() && draft.get(&path).is_some_and(Value::is_object) {
            update(draft, &path, value)?;
        } else {
            draft.set(&path, value)?;
        }
    }
    Ok(())
}

/// The `command` and `args` of an entry, as one list.
fn words(entry: &Value) -> Vec<String> {
    let fields = [&entry["command"], &entry["args"]].into_iter().filter(|field| !field.is_null());
    let words = fields
        .flat_map(|field| field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice));
    words.map(|word| word.as_str().unwrap_or_default().to_owned()).collect()
}
