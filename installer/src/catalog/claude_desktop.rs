//! Claude Desktop.

use crate::agent::{Agent, File};
use crate::draft::Format;
use crate::machine::Folder;
use crate::parts::Server;
use crate::wiring::Obstacle::LooseJson;

const CONFIG: Folder = Folder::APPLICATIONS.then("Claude");
/// Windows gives an app from its store a private copy of that folder.
const PACKAGED: Folder = Folder::moved_by("LOCALAPPDATA", "AppData/Local")
    .then("Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude");

const SERVERS: File = File {
    parts: &[&Server {
        table: "mcpServers",
        manifest: include_str!("../../../plugins/claude-desktop/server.json"),
        remote: None,
    }],
    obstacles: &[LooseJson],
    ..File::new(CONFIG, "claude_desktop_config.json", Format::JSON)
};

pub(super) const AGENT: Agent = Agent {
    name: "claude-desktop",
    title: "Claude Desktop",
    executables: &["claude-desktop"],
    folders: &[CONFIG, PACKAGED],
    files: &[SERVERS, File { folder: PACKAGED, needs_folder: true, ..SERVERS }],
    ..Agent::PLAIN
};
