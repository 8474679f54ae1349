//! Codex.

use crate::agent::{Agent, File, History};
use crate::draft::Format;
use crate::hook::Launch;
use crate::machine::Folder;
use crate::own_memory::OwnMemory;
use crate::parts::{Hooks, Server};
use crate::rules::RulesFile;
use crate::wiring::Obstacle::{Bom, KeysBeyond, LooseJson, Switch};

const CONFIG: Folder = Folder::moved_by("CODEX_HOME", ".codex");

pub(super) const AGENT: Agent = Agent {
    name: "codex",
    title: "Codex",
    executables: &["codex"],
    folders: &[CONFIG],
    files: &[
        File {
            // Codex takes no list of arguments, so on Windows its shell cannot be avoided.
            parts: &[&Hooks {
                manifest: include_str!("../../../plugins/codex/hooks.json"),
                on_windows: Launch::PowerShell,
            }],
            obstacles: &[LooseJson, Bom, KeysBeyond(&["hooks", "description"])],
            ..File::new(CONFIG, "hooks.json", Format::JSON)
        },
        File {
            parts: &[&Server {
                table: "mcp_servers",
                manifest: include_str!("../../../plugins/codex/server.json"),
                remote: Some(include_str!("../../../plugins/codex/remote.json")),
            }],
            obstacles: &[
                Switch("features.hooks", "false", "all hooks"),
                Switch("features.codex_hooks", "false", "all hooks"),
                Switch("mcp_servers.crosslore.enabled", "false", "the memory tools"),
            ],
            ..File::new(CONFIG, "config.toml", Format::Toml)
        },
    ],
    rules: &[
        RulesFile::new(CONFIG, "AGENTS.md"),
        RulesFile { overrides: true, ..RulesFile::new(CONFIG, "AGENTS.override.md") },
    ],
    history: &[History {
        folder: CONFIG,
        variable: None,
        names: &["sessions", "archived_sessions"],
    }],
    memory: Some(OwnMemory { way: "memories", settings: None }),
    reviews_hooks: true,
    ..Agent::PLAIN
};
