//! Windsurf, which became Devin Desktop. Its older and newer agents each have their own files.

use crate::agent::{Agent, File};
use crate::draft::Format;
use crate::machine::Folder;
use crate::parts::Server;
use crate::rules::RulesFile;
use crate::wiring::Obstacle::Switch;

const OLDER: Folder = Folder::in_home(".codeium/windsurf");
const NEWER: Folder = Folder::TOOLS.then("devin");

const SERVER: Server = Server {
    table: "mcpServers",
    manifest: include_str!("../../../plugins/windsurf/server.json"),
    remote: Some(include_str!("../../../plugins/windsurf/remote.json")),
};
const NEWER_SERVER: Server =
    Server { remote: Some(include_str!("../../../plugins/windsurf/remote-devin.json")), ..SERVER };

const SERVERS: File = File {
    parts: &[&SERVER],
    obstacles: &[Switch("mcpServers.crosslore.disabled", "true", "the memory tools")],
    ..File::new(OLDER, "mcp_config.json", Format::JSON)
};

pub(super) const AGENT: Agent = Agent {
    name: "windsurf",
    title: "Windsurf",
    aliases: &["Devin Desktop"],
    executables: &["windsurf", "devin"],
    folders: &[OLDER, NEWER],
    files: &[SERVERS, File { folder: NEWER, parts: &[&NEWER_SERVER], ..SERVERS }],
    rules: &[
        RulesFile { max_characters: 6000, ..RulesFile::new(OLDER, "memories/global_rules.md") },
        RulesFile::new(NEWER, "AGENTS.md"),
    ],
    expands: &["${"],
    ..Agent::PLAIN
};
