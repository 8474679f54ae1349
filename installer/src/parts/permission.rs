//! The rule that lets the model call our tools without a prompt.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Found, Part, Setting};
use crate::draft::Draft;

pub(crate) struct Permission {
    pub list: &'static [&'static str],
    pub rule: &'static str,
}

impl Part for Permission {
    fn title(&self) -> &'static str {
        "tool permission"
    }

    fn find(&self, _draft: &Draft, _agent: &str) -> Vec<Found> {
        Vec::new()
    }

    fn suits_remote(&self) -> bool {
        true
    }

    fn install(&self, draft: &mut Draft, _setting: &Setting) -> Result<()> {
        let is_allowed = draft.list(self.list)?.iter().any(|rule| rule == self.rule);
        if let Some(origin) = draft.origin.as_mut().filter(|_| !is_allowed || draft.is_new_to_us) {
            origin.added_permission = Some(!is_allowed);
        }
        if is_allowed { Ok(()) } else { draft.push(self.list, &json!(self.rule)) }
    }

    fn uninstall(&self, draft: &mut Draft, agent: &str) -> Result<()> {
        // With no receipt, the rule counts as ours only beside our hooks or server.
        let added = draft.origin.as_ref().and_then(|origin| origin.added_permission);
        let is_ours = added.unwrap_or_else(|| {
            super::handlers(draft, agent).iter().any(|handler| handler.hook.is_some())
                || draft.get(&["mcp_servers", "crosslore"]).is_some()
        });
        let rules = draft.get(self.list).and_then(Value::as_array);
        match rules.and_then(|rules| rules.iter().rposition(|rule| rule == self.rule)) {
            Some(index) if is_ours => draft.remove(&[self.list, &[&index.to_string()]].concat()),
            _ => Ok(()),
        }
    }
}
