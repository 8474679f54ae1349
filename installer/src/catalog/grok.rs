//! xAI's Grok Build.

use crate::agent::{Agent, File};
use crate::draft::Format;
use crate::machine::Folder;
use crate::parts::{Permission, Server};
use crate::rules::RulesFile;
use crate::wiring::Obstacle::Switch;

const CONFIG: Folder = Folder::moved_by("GROK_HOME", ".grok");

pub(super) const AGENT: Agent = Agent {
    name: "grok",
    title: "Grok",
    aliases: &["Grok CLI", "Grok Build"],
    executables: &["grok"],
    folders: &[CONFIG],
    files: &[File {
        parts: &[
            &Server {
                table: "mcp_servers",
                manifest: include_str!("../../../plugins/grok/server.json"),
                remote: Some(include_str!("../../../plugins/grok/remote.json")),
            },
            &Permission { list: &["permission", "allow"], rule: "MCPTool(crosslore__*)" },
        ],
        obstacles: &[Switch("mcp_servers.crosslore.enabled", "false", "the memory tools")],
        ..File::new(CONFIG, "config.toml", Format::Toml)
    }],
    rules: &[RulesFile::new(CONFIG, "rules/crosslore.md")],
    expands: &["${"],
    ..Agent::PLAIN
};
