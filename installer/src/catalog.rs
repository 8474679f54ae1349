//! The agents that crosslore knows. Their manifests are in `plugins/`.

use anyhow::{Context, Result};

use crate::agent::{Agent, File, History};
use crate::draft::Format;
use crate::hook::Launch;
use crate::machine::Folder;
use crate::parts::{Bridge, Hooks, Permission, Server};
use crate::wiring::Obstacle::{Bom, KeysBeyond, LooseJson, Switch};

static AGENTS: [Agent; 3] = [CLAUDE, CODEX, OPENCODE];

pub fn agents() -> &'static [Agent] {
    &AGENTS
}

/// Finds an agent by its name or title, in any letter case and with any punctuation.
pub fn agent(name: &str) -> Result<&'static Agent> {
    let letters = |text: &str| text.replace(['-', '_', ' '], "").to_lowercase();
    let found =
        AGENTS.iter().find(|agent| [agent.name, agent.title].map(letters).contains(&letters(name)));
    found.with_context(|| {
        let names: Vec<_> = AGENTS.iter().map(|agent| agent.name).collect();
        format!("unknown agent `{name}`; choose from {}", names.join(", "))
    })
}

const CLAUDE_HOME: Folder = Folder { variable: "CLAUDE_CONFIG_DIR", default: ".claude", then: "" };

const CLAUDE: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    config: CLAUDE_HOME,
    files: &[
        File {
            folder: CLAUDE_HOME,
            names: &["settings.json"],
            create: "settings.json",
            format: Format::Json("{}"),
            parts: &[
                &Hooks {
                    manifest: include_str!("../../plugins/claude/hooks.json"),
                    on_windows: Launch::Direct,
                },
                &Permission { list: &["permissions", "allow"], rule: "mcp__crosslore" },
            ],
            obstacles: &[
                LooseJson,
                Switch("disableAllHooks", "true", "all hooks"),
                Switch("permissions.deny", "\"mcp__crosslore\"", "the memory tools"),
            ],
        },
        File {
            folder: Folder { default: "", ..CLAUDE_HOME },
            names: &[".claude.json"],
            create: ".claude.json",
            format: Format::Json("{}"),
            parts: &[&Server {
                table: "mcpServers",
                manifest: include_str!("../../plugins/claude/server.json"),
            }],
            obstacles: &[],
        },
    ],
    history: History { folder: CLAUDE_HOME, variable: None, names: &["projects"] },
    expands: &["${"],
    reviews_hooks: false,
    note_without: None,
};

const CODEX_HOME: Folder = Folder { variable: "CODEX_HOME", default: ".codex", then: "" };

const CODEX: Agent = Agent {
    name: "codex",
    title: "Codex",
    config: CODEX_HOME,
    files: &[
        File {
            folder: CODEX_HOME,
            names: &["hooks.json"],
            create: "hooks.json",
            format: Format::Json("{}"),
            // Codex takes no list of arguments, so on Windows its shell cannot be avoided.
            parts: &[&Hooks {
                manifest: include_str!("../../plugins/codex/hooks.json"),
                on_windows: Launch::PowerShell,
            }],
            obstacles: &[LooseJson, Bom, KeysBeyond(&["hooks", "description"])],
        },
        File {
            folder: CODEX_HOME,
            names: &["config.toml"],
            create: "config.toml",
            format: Format::Toml,
            parts: &[&Server {
                table: "mcp_servers",
                manifest: include_str!("../../plugins/codex/server.json"),
            }],
            obstacles: &[
                Switch("features.hooks", "false", "all hooks"),
                Switch("features.codex_hooks", "false", "all hooks"),
                Switch("mcp_servers.crosslore.enabled", "false", "the memory tools"),
            ],
        },
    ],
    history: History {
        folder: CODEX_HOME,
        variable: None,
        names: &["sessions", "archived_sessions"],
    },
    expands: &[],
    reviews_hooks: true,
    note_without: None,
};

const OPENCODE_CONFIG: Folder =
    Folder { variable: "XDG_CONFIG_HOME", default: ".config", then: "opencode" };

const OPENCODE: Agent = Agent {
    name: "opencode",
    title: "OpenCode",
    config: OPENCODE_CONFIG,
    files: &[
        File {
            folder: OPENCODE_CONFIG,
            names: &["plugins/crosslore.js"],
            create: "plugins/crosslore.js",
            format: Format::Script,
            parts: &[&Bridge { source: include_str!("../../plugins/opencode/crosslore.js") }],
            obstacles: &[],
        },
        File {
            folder: OPENCODE_CONFIG,
            names: &["opencode.jsonc", "opencode.json", "config.json"],
            create: "opencode.json",
            // OpenCode would add this key itself, and the file would then seem to be the user's.
            format: Format::Json("{\n  \"$schema\": \"https://opencode.ai/config.json\"\n}"),
            parts: &[&Server {
                table: "mcp",
                manifest: include_str!("../../plugins/opencode/server.json"),
            }],
            obstacles: &[Switch("mcp.crosslore.enabled", "false", "the memory tools")],
        },
    ],
    history: History {
        folder: Folder { variable: "XDG_DATA_HOME", default: ".local/share", then: "opencode" },
        variable: Some("OPENCODE_DB"),
        names: &["opencode.db", "opencode-*.db", "storage"],
    },
    expands: &["{env:", "{file:"],
    reviews_hooks: false,
    note_without: Some((
        "node_modules",
        "OpenCode downloads its plugin package when it first starts with a plugin. \
         Start it once while online: until then, each start without a network waits about 90 seconds.",
    )),
};
