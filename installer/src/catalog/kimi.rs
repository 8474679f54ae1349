//! Kimi Code.

use crate::agent::{Agent, File};
use crate::draft::Format;
use crate::machine::Folder;
use crate::parts::Server;
use crate::rules::RulesFile;
use crate::wiring::Obstacle::{LooseJson, Switch};

const CONFIG: Folder = Folder::moved_by("KIMI_CODE_HOME", ".kimi-code");

pub(super) const AGENT: Agent = Agent {
    name: "kimi",
    title: "Kimi Code",
    aliases: &["Kimi CLI", "Kimi Code CLI"],
    executables: &["kimi"],
    folders: &[CONFIG],
    files: &[File {
        parts: &[&Server {
            table: "mcpServers",
            manifest: include_str!("../../../plugins/kimi/server.json"),
            remote: Some(include_str!("../../../plugins/kimi/remote.json")),
        }],
        obstacles: &[
            LooseJson,
            Switch("mcpServers.crosslore.enabled", "false", "the memory tools"),
        ],
        ..File::new(CONFIG, "mcp.json", Format::JSON)
    }],
    rules: &[RulesFile::new(CONFIG, "AGENTS.md")],
    ..Agent::PLAIN
};
