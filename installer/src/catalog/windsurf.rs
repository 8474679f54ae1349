//! Windsurf, which became Devin Desktop. Its older and newer agents each have their own files.

use crate::agent::{Agent, File};
use crate::draft::Format;
use crate::machine::Folder;
use crate::parts::Server;
use crate::rules::RulesFile;
use crate::wiring::Obstacle::Switch;

const OLDER: Folder = Folder::in_home(".codeium/windsurf");
const NEWER: Folder = Folder::TOOLS.then("devin");

const SERVERS: File = File {
    parts: &[&Server {
        table: "mcpServers",
        manifest: include_str!("../../../plugins/windsurf/server.json"),
    }],
    obstacles: &[Switch("mcpServers.crosslore.disabled", "true", "the memory tools")],
    ..File::new(OLDER, "mcp_config.json", Format::JSON)
};

pub(super) const AGENT: Agent = Agent {
    name: "windsurf",
    title: "Windsurf",
    aliases: &["Devin Desktop"],
    executables: &["windsurf", "devin"],
    folders: &[OLDER, NEWER],
    files: &[SERVERS, File { folder: NEWER, ..SERVERS }],
    rules: &[
        RulesFile { max_characters: 6000, ..RulesFile::new(OLDER, "memories/global_rules.md") },
        RulesFile::new(NEWER, "AGENTS.md"),
    ],
    expands: &["${"],
    ..Agent::PLAIN
};
