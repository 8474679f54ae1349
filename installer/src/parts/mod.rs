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
use crate::target::{Target, as_text};

/// What an entry is written for.
pub(crate) struct Setting<'a> {
    pub agent: &'a str,
    pub os: Os,
    pub target: &'a Target,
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
    /// Adds what is missing and updates the rest in place.
    fn install(&self, draft: &mut Draft, setting: &Setting) -> Result<()>;
    fn uninstall(&self, draft: &mut Draft, agent: &str) -> Result<()>;
}

/// Reads a manifest, with the target's paths in place of `{binary}` and `{store}`.
fn fill(manifest: &str, target: &Target) -> Result<Value> {
    fn visit(value: &mut Value, target: &Target) -> Result<()> {
        match value {
            Value::String(text) if text == "{binary}" => *text = as_text(&target.binary)?.into(),
            Value::String(text) if text == "{store}" => *text = as_text(&target.store)?.into(),
            Value::Array(items) => items.iter_mut().try_for_each(|item| visit(item, target))?,
            Value::Object(fields) => {
                fields.values_mut().try_for_each(|field| visit(field, target))?
            }
            _ => {}
        }
        Ok(())
    }
    let mut value = serde_json::from_str(manifest)?;
    visit(&mut value, target)?;
    Ok(value)
}

/// Sets our fields one by one, so that those the user added stay.
fn update(draft: &mut Draft, path: &[&str], wanted: &Value) -> Result<()> {
    for (key, value) in wanted.as_object().into_iter().flatten() {
        draft.set(&[path, &[key]].concat(), value)?;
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
