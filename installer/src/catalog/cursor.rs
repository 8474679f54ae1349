//! Cursor's editor and its command-line agent.

use crate::agent::{Agent, File, History};
use crate::draft::Format;
use crate::machine::Folder;
use crate::parts::Server;

const CONFIG: Folder = Folder::in_home(".cursor");
const EDITOR_STATE: Folder = Folder::APPLICATIONS.then("Cursor/User/globalStorage");

pub(super) const AGENT: Agent = Agent {
    name: "cursor",
    title: "Cursor",
    aliases: &["Cursor CLI"],
    executables: &["cursor", "cursor-agent"],
    folders: &[CONFIG, EDITOR_STATE],
    files: &[File {
        parts: &[&Server {
            table: "mcpServers",
            manifest: include_str!("../../../plugins/cursor/server.json"),
            remote: Some(include_str!("../../../plugins/cursor/remote.json")),
        }],
        ..File::new(CONFIG, "mcp.json", Format::JSON)
    }],
    history: &[
        History { folder: EDITOR_STATE, variable: None, names: &["state.vscdb"] },
        History { folder: CONFIG, variable: None, names: &["projects"] },
    ],
    expands: &["${"],
    ..Agent::PLAIN
};
