//! A script of our own, for an agent that loads plugins and has no command hooks.

use anyhow::{Result, ensure};

use super::{Found, Part, Setting};
use crate::draft::Draft;
use crate::hook::{Hook, Launch};

/// Opens the line that names the binary, which is how the file is known to be ours.
const DECLARATION: &str = "const COMMAND = ";

pub(crate) struct Bridge {
    pub source: &'static str,
}

/// Reads the command back, even after a formatter has spread it over several lines.
fn hook(draft: &Draft, agent: &str) -> Option<Hook> {
    let (_, rest) = draft.text.split_once(DECLARATION)?;
    let list = rest
        .match_indices(']')
        .find_map(|(end, _)| crate::syntax::json::parse(&rest[..=end]).ok()?)?;
    Hook::from_words(Launch::Direct, serde_json::from_value(list).ok()?, agent)
}

impl Part for Bridge {
    fn title(&self) -> &'static str {
        "plugin"
    }

    fn find(&self, draft: &Draft, agent: &str) -> Vec<Found> {
        hook(draft, agent).map(Found::from).into_iter().collect()
    }

    fn install(&self, draft: &mut Draft, setting: &Setting) -> Result<()> {
        let is_ours = hook(draft, setting.agent).is_some();
        ensure!(
            is_ours || draft.text.is_empty(),
            "{} was not written by crosslore, and must be renamed or removed",
            draft.path.display()
        );
        let command = serde_json::to_string(
            &Hook::new(Launch::Direct, setting.target, setting.agent)?.words,
        )?;
        let declaration = format!("{DECLARATION}{command};");
        let lines = self
            .source
            .lines()
            .map(|line| if line.starts_with(DECLARATION) { &declaration } else { line });
        if !draft.text.lines().eq(lines.clone()) {
            draft.text = lines.flat_map(|line| [line, "\n"]).collect();
            draft
                .edits
                .push(format!("{} a plugin that runs {command}", if is_ours { '~' } else { '+' }));
        }
        Ok(())
    }

    fn uninstall(&self, draft: &mut Draft, agent: &str) -> Result<()> {
        if hook(draft, agent).is_some() {
            draft.text.clear();
            draft.edits.push("- the plugin".into());
        }
        Ok(())
    }
}
