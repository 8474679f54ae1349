//! The MCP server's entry, named `crosslore`.

use anyhow::{Result, bail};
use crosslore_memory::team::wire::KEY_PREFIX;
use serde_json::Value;

use super::{Found, Part, Setting, fill, fill_blanks, update, words};
use crate::draft::Draft;
use crate::remote::Remote;
use crate::target::Target;

const NAME: &str = "crosslore";

pub(crate) struct Server {
    /// The top-level key under which the agent lists its servers.
    pub table: &'static str,
    pub manifest: &'static str,
    /// The entry for a team server, if the agent can call one.
    pub remote: Option<&'static str>,
}

impl Server {
    fn target(&self, draft: &Draft) -> Option<Target> {
        let words = words(draft.get(&[self.table, NAME])?);
        let plain = match &words[..] {
            [plain @ .., flag, _agent] if flag == "--agent" => plain,
            all => all,
        };
        Target::from_words(plain, &["mcp"])
    }

    fn is_ours(&self, draft: &Draft) -> bool {
        self.target(draft).is_some() || self.find_remote(draft).is_some()
    }
}

impl Part for Server {
    fn title(&self) -> &'static str {
        "MCP server"
    }

    fn find(&self, draft: &Draft, _agent: &str) -> Vec<Found> {
        self.target(draft).map(|target| Found { target, hook: None }).into_iter().collect()
    }

    fn suits_remote(&self) -> bool {
        self.remote.is_some()
    }

    fn find_remote(&self, draft: &Draft) -> Option<Remote> {
        let entry = draft.get(&[self.table, NAME])?;
        let manifest = serde_json::from_str(self.remote?).ok()?;
        let key = filling("{bearer}", &manifest, entry)?.strip_prefix("Bearer ")?;
        let url = filling("{url}", &manifest, entry)?;
        key.starts_with(KEY_PREFIX).then(|| Remote { url: url.into(), key: key.into() })
    }

    fn install(&self, draft: &mut Draft, setting: &Setting) -> Result<()> {
        let path = [self.table, NAME];
        let wanted = match self.remote.zip(setting.remote) {
            Some((manifest, Remote { url, key })) => {
                fill_blanks(manifest, &[("{url}", url), ("{bearer}", &format!("Bearer {key}"))])?
            }
            None => fill(self.manifest, setting.target)?,
        };
        if draft.object(&path)?.is_none() {
            draft.set(&path, &wanted)?;
        } else if !self.is_ours(draft) {
            bail!(
                "{} already has an MCP server named `{NAME}`, which must be renamed or removed",
                draft.path.display()
            );
        } else if self.find_remote(draft).is_some() == setting.remote.is_some() {
            update(draft, &path, &wanted)?;
        } else {
            // Agents refuse an entry with fields of both kinds.
            draft.remove(&path)?;
            draft.set(&path, &wanted)?;
        }
        if let Some(Remote { key, .. }) = setting.remote {
            draft.holds_key = true;
            draft.edits.iter_mut().for_each(|edit| *edit = edit.replace(key, "(your key)"));
        }
        Ok(())
    }

    fn uninstall(&self, draft: &mut Draft, _agent: &str) -> Result<()> {
        if self.is_ours(draft) { draft.remove(&[self.table, NAME]) } else { Ok(()) }
    }
}

/// What `entry` has where `manifest` has `blank`.
fn filling<'a>(blank: &str, manifest: &Value, entry: &'a Value) -> Option<&'a str> {
    match manifest.as_object() {
        Some(fields) => fields.iter().find_map(|(key, field)| filling(blank, field, &entry[key])),
        None => entry.as_str().filter(|_| manifest == blank),
    }
}
