//! The conditions under which a set is scored.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::{Chat, Sandbox};

#[derive(Clone, Copy)]
pub struct Setup {
    pub has_encoder: bool,
    /// Whether the agent runs a command for each turn, rather than only answering "OK.".
    pub is_worked_on: bool,
}

impl Setup {
    /// An empty store, and a repository.
    pub fn start(self) -> (Sandbox, PathBuf) {
        let sandbox = if self.has_encoder { Sandbox::new().with_encoder() } else { Sandbox::new() };
        let app = sandbox.repository("work/app");
        (sandbox, app)
    }

    /// A session of one turn, through the hooks and then the worker. It is now, unless dated.
    pub fn say(self, sandbox: &Sandbox, app: &Path, text: &str, date: Option<&'static str>) {
        let mut chat = Chat::new(sandbox, app);
        chat.date = date;
        chat.prompt(text);
        if self.is_worked_on {
            chat.tool("Bash", json!({"command": "ls"}), "src", false);
        }
        chat.reply("OK.").stop();
        if self.has_encoder {
            sandbox.run(app, &["worker"]);
        }
    }
}
