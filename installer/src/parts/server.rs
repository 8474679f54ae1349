//! The MCP server's entry, named `crosslore`.

use anyhow::{Result, bail};

use super::{Found, Part, Setting, fill, update, words};
use crate::draft::Draft;
use crate::target::Target;

const NAME: &str = "crosslore";

pub(crate) struct Server {
    /// The top-level key under which the agent lists its servers.
    pub table: &'static str,
    pub manifest: &'static str,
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
}

impl Part for Server {
    fn title(&self) -> &'static str {
        "MCP server"
    }

    fn find(&self, draft: &Draft, _agent: &str) -> Vec<Found> {
        self.target(draft).map(|target| Found { target, hook: None }).into_iter().collect()
    }

    fn install(&self, draft: &mut Draft, setting: &Setting) -> Result<()> {
        let path = [self.table, NAME];
        let wanted = fill(self.manifest, setting.target)?;
        match (draft.object(&path)?, self.target(draft)) {
            (None, _) => draft.set(&path, &wanted),
            (Some(_), Some(_)) => update(draft, &path, &wanted),
            (Some(_), None) => {
                bail!(
                    "{} already has an MCP server named `{NAME}`, which must be renamed or removed",
                    draft.path.display()
                )
            }
        }
    }

    fn uninstall(&self, draft: &mut Draft, _agent: &str) -> Result<()> {
        if self.target(draft).is_some() { draft.remove(&[self.table, NAME]) } else { Ok(()) }
    }
}
