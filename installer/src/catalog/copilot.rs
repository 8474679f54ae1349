//! GitHub Copilot CLI.

use crate::agent::{Agent, File, History};
use crate::draft::Format;
use crate::hook::Launch;
use crate::machine::Folder;
use crate::parts::{Hooks, Server};
use crate::rules::RulesFile;
use crate::wiring::Obstacle::Switch;

const CONFIG: Folder = Folder::moved_by("COPILOT_HOME", ".copilot");

pub(super) const AGENT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    aliases: &["GitHub Copilot", "GitHub Copilot CLI"],
    executables: &["copilot"],
    folders: &[CONFIG],
    files: &[
        File {
            parts: &[&Hooks {
                manifest: include_str!("../../../plugins/copilot/hooks.json"),
                on_windows: Launch::PowerShell,
            }],
            obstacles: &[Switch("disableAllHooks", "true", "crosslore's hooks")],
            ..File::new(CONFIG, "hooks/crosslore.json", Format::Json("{\n  \"version\": 1\n}"))
        },
        File {
            parts: &[&Server {
                table: "mcpServers",
                manifest: include_str!("../../../plugins/copilot/server.json"),
                remote: Some(include_str!("../../../plugins/copilot/remote.json")),
            }],
            ..File::new(CONFIG, "mcp-config.json", Format::JSON)
        },
    ],
    rules: &[RulesFile::new(CONFIG, "copilot-instructions.md")],
    history: &[History { folder: CONFIG, variable: None, names: &["session-state"] }],
    expands: &["${"],
    ..Agent::PLAIN
};
