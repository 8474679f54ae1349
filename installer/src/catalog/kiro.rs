//! Kiro's editor and its CLI.

use crate::agent::{Agent, File};
use crate::draft::Format;
use crate::machine::Folder;
use crate::parts::Server;
use crate::rules::RulesFile;
use crate::wiring::Obstacle::Switch;

const CONFIG: Folder = Folder::moved_by("KIRO_HOME", ".kiro");

pub(super) const AGENT: Agent = Agent {
    name: "kiro",
    title: "Kiro",
    executables: &["kiro", "kiro-cli"],
    folders: &[CONFIG],
    files: &[File {
        parts: &[&Server {
            table: "mcpServers",
            manifest: include_str!("../../../plugins/kiro/server.json"),
            remote: Some(include_str!("../../../plugins/kiro/remote.json")),
        }],
        obstacles: &[Switch("mcpServers.crosslore.disabled", "true", "the memory tools")],
        ..File::new(CONFIG, "settings/mcp.json", Format::JSON)
    }],
    rules: &[RulesFile::new(CONFIG, "steering/crosslore.md")],
    expands: &["${"],
    ..Agent::PLAIN
};
