//! Claude Code.

use crate::agent::{Agent, File, History};
use crate::draft::Format;
use crate::hook::Launch;
use crate::machine::Folder;
use crate::own_memory::{MemorySettings, OwnMemory};
use crate::parts::{Hooks, Permission, Server};
use crate::rules::RulesFile;
use crate::wiring::Obstacle::{LooseJson, Switch};

const CONFIG: Folder = Folder::moved_by("CLAUDE_CONFIG_DIR", ".claude");

pub(super) const AGENT: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    executables: &["claude"],
    folders: &[CONFIG],
    files: &[
        File {
            parts: &[
                &Hooks {
                    manifest: include_str!("../../../plugins/claude/hooks.json"),
                    on_windows: Launch::Direct,
                },
                &Permission { list: &["permissions", "allow"], rule: "mcp__crosslore" },
            ],
            obstacles: &[
                LooseJson,
                Switch("disableAllHooks", "true", "all hooks"),
                Switch("permissions.deny", "\"mcp__crosslore\"", "the memory tools"),
            ],
            ..File::new(CONFIG, "settings.json", Format::JSON)
        },
        File {
            parts: &[&Server {
                table: "mcpServers",
                manifest: include_str!("../../../plugins/claude/server.json"),
                remote: Some(include_str!("../../../plugins/claude/remote.json")),
            }],
            ..File::new(Folder::moved_by("CLAUDE_CONFIG_DIR", ""), ".claude.json", Format::JSON)
        },
    ],
    rules: &[RulesFile { imports: true, ..RulesFile::new(CONFIG, "CLAUDE.md") }],
    history: &[History { folder: CONFIG, variable: None, names: &["projects"] }],
    memory: Some(OwnMemory {
        way: "projects/*/memory",
        settings: Some(MemorySettings {
            own_file: "settings.json",
            project_files: &[".claude/settings.local.json", ".claude/settings.json"],
            switch: "autoMemoryEnabled",
            folder: "autoMemoryDirectory",
        }),
    }),
    expands: &["${"],
    ..Agent::PLAIN
};
