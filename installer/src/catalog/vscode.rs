//! Copilot in VS Code, with the editor's default profile.

use crate::agent::{Agent, File};
use crate::draft::Format;
use crate::machine::Folder;
use crate::parts::Server;

const CONFIG: Folder = Folder::APPLICATIONS.then("Code/User");

pub(super) const AGENT: Agent = Agent {
    name: "vscode",
    title: "VS Code",
    aliases: &["Visual Studio Code"],
    executables: &["code"],
    folders: &[CONFIG],
    files: &[File {
        parts: &[&Server {
            table: "servers",
            manifest: include_str!("../../../plugins/vscode/server.json"),
            remote: Some(include_str!("../../../plugins/vscode/remote.json")),
        }],
        ..File::new(CONFIG, "mcp.json", Format::JSON)
    }],
    expands: &["${"],
    ..Agent::PLAIN
};
