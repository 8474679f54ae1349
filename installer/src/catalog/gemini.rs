//! Gemini CLI.

use crate::agent::{Agent, File, History};
use crate::draft::Format;
use crate::hook::Launch;
use crate::machine::Folder;
use crate::parts::{Hooks, Server};
use crate::rules::RulesFile;
use crate::wiring::Obstacle::{AllowList, Bom, Switch, TrailingComma};

const CONFIG: Folder = Folder::moved_by("GEMINI_CLI_HOME", "").then(".gemini");

pub(super) const AGENT: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    executables: &["gemini"],
    folders: &[CONFIG],
    files: &[File {
        parts: &[
            &Hooks {
                manifest: include_str!("../../../plugins/gemini/hooks.json"),
                on_windows: Launch::PowerShell,
            },
            &Server {
                table: "mcpServers",
                manifest: include_str!("../../../plugins/gemini/server.json"),
                remote: Some(include_str!("../../../plugins/gemini/remote.json")),
            },
        ],
        obstacles: &[
            Bom,
            TrailingComma,
            AllowList("mcp.allowed"),
            Switch("hooksConfig.enabled", "false", "all hooks"),
            Switch("hooksConfig.disabled", "\"crosslore\"", "crosslore's hooks"),
            Switch("mcp.excluded", "\"crosslore\"", "the memory tools"),
        ],
        ..File::new(CONFIG, "settings.json", Format::JSON)
    }],
    rules: &[RulesFile::new(CONFIG, "GEMINI.md")],
    history: &[History { folder: CONFIG, variable: None, names: &["tmp"] }],
    expands: &["${"],
    ..Agent::PLAIN
};
