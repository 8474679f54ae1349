//! OpenCode.

use crate::agent::{Agent, File, History};
use crate::draft::Format;
use crate::machine::Folder;
use crate::parts::{Bridge, Server};
use crate::rules::{Fallback, RulesFile};
use crate::wiring::Obstacle::Switch;

const CONFIG: Folder = Folder::moved_by("XDG_CONFIG_HOME", ".config").then("opencode");

/// OpenCode would add this key itself, and the file would then seem to be the user's.
const NEW_CONFIG: &str = "{\n  \"$schema\": \"https://opencode.ai/config.json\"\n}";

const SETTINGS: File = File {
    names: &["opencode.jsonc", "opencode.json", "config.json"],
    parts: &[&Server {
        table: "mcp",
        manifest: include_str!("../../../plugins/opencode/server.json"),
        remote: Some(include_str!("../../../plugins/opencode/remote.json")),
    }],
    obstacles: &[Switch("mcp.crosslore.enabled", "false", "the memory tools")],
    ..File::new(CONFIG, "opencode.json", Format::Json(NEW_CONFIG))
};

pub(super) const AGENT: Agent = Agent {
    name: "opencode",
    title: "OpenCode",
    executables: &["opencode"],
    folders: &[CONFIG],
    files: &[
        File {
            parts: &[&Bridge { source: include_str!("../../../plugins/opencode/crosslore.js") }],
            ..File::new(CONFIG, "plugins/crosslore.js", Format::Script)
        },
        SETTINGS,
    ],
    rules: &[RulesFile {
        hides: Some(Fallback {
            path: "~/.claude/CLAUDE.md",
            unless: &["OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"],
            settings: &SETTINGS,
            list: "instructions",
        }),
        ..RulesFile::new(CONFIG, "AGENTS.md")
    }],
    history: &[History {
        folder: Folder::moved_by("XDG_DATA_HOME", ".local/share").then("opencode"),
        variable: Some("OPENCODE_DB"),
        names: &["opencode.db", "opencode-*.db", "storage"],
    }],
    expands: &["{env:", "{file:"],
    note_without: Some((
        "node_modules",
        "OpenCode downloads its plugin package when it first starts with a plugin. \
         Start it once while online: until then, each start without a network waits about 90 seconds.",
    )),
    ..Agent::PLAIN
};
