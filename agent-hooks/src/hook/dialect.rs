//! How each agent's hooks differ, as data.

use anyhow::{Context, Result};

use super::payload::Moment;
use super::reply::Shape;

pub struct Dialect {
    pub agent: &'static str,
    /// What its MCP client calls itself.
    client: &'static str,
    pub(super) events: &'static [(&'static str, Moment)],
    pub(super) shape: Shape,
    pub(super) log: Log,
    /// A variable that names the launch folder, where `cwd` follows the model's `cd`.
    pub folder_variable: Option<&'static str>,
    /// A variable in which it gives its hooks the session's id.
    pub session_variable: Option<&'static str>,
    /// The instruction files that it loads: those of the first list of which any exists.
    pub instructions: &'static [&'static [&'static str]],
    /// It keeps one copy of a briefing that it is given twice.
    pub drops_repeats: bool,
    /// It loses what it is told at a start, and announces no compaction.
    pub is_briefed_at_prompt: bool,
    /// A folder, in its config folder, where it runs sessions for itself.
    pub own_folder: Option<&'static str>,
    /// The command that reopens a session, but for its id.
    pub resume: &'static [&'static str],
    /// The command that starts it for the person, but for the first prompt.
    pub launch: &'static [&'static str],
}

/// How the transcript of a session is found.
#[derive(PartialEq)]
pub enum Log {
    /// The payload names it.
    Named,
    /// All sessions share one database. Looking into it is slow, but it is complete when a turn ends.
    Database,
    /// This file, in a folder that is named for the session, in this folder of the agent's. It is
    /// written in batches, the last one after a turn's hook has begun.
    Batched { folder: &'static str, file: &'static str },
}

const CLAUDE_EVENTS: &[(&str, Moment)] = &[
    ("SessionStart", Moment::Start),
    ("UserPromptSubmit", Moment::Prompt),
    ("PreToolUse", Moment::Edit),
    ("SubagentStart", Moment::Subagent),
    ("Stop", Moment::Stop),
    ("SessionEnd", Moment::End),
];

/// What the dialects start from.
const USUAL: Dialect = Dialect {
    agent: "",
    client: "",
    events: CLAUDE_EVENTS,
    shape: Shape::Nested,
    log: Log::Named,
    folder_variable: None,
    session_variable: None,
    instructions: &[],
    drops_repeats: false,
    is_briefed_at_prompt: false,
    own_folder: None,
    resume: &[],
    launch: &[],
};

const DIALECTS: &[Dialect] = &[
    Dialect {
        agent: "claude",
        client: "claude-code",
        folder_variable: Some("CLAUDE_PROJECT_DIR"),
        session_variable: Some("CLAUDE_CODE_SESSION_ID"),
        instructions: &[&["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"], &["AGENTS.md"]],
        drops_repeats: true,
        resume: &["claude", "--resume"],
        launch: &["claude"],
        ..USUAL
    },
    Dialect {
        agent: "codex",
        client: "codex-mcp-client",
        instructions: &[&["AGENTS.override.md"], &["AGENTS.md"]],
        own_folder: Some("memories"),
        resume: &["codex", "resume"],
        launch: &["codex"],
        ..USUAL
    },
    Dialect {
        agent: "opencode",
        client: "opencode",
        shape: Shape::Bridge,
        instructions: &[&["AGENTS.md"], &["CLAUDE.md"]],
        log: Log::Database,
        resume: &["opencode", "--session"],
        launch: &["opencode", "--prompt"],
        ..USUAL
    },
    Dialect {
        agent: "gemini",
        client: "gemini-cli-mcp-client",
        events: &[
            ("BeforeAgent", Moment::Prompt),
            ("BeforeTool", Moment::Edit),
            ("AfterTool", Moment::Edited),
            ("AfterAgent", Moment::Stop),
            ("SessionEnd", Moment::End),
        ],
        shape: Shape::NestedWide,
        instructions: &[&["GEMINI.md"]],
        is_briefed_at_prompt: true,
        resume: &["gemini", "--resume"],
        launch: &["gemini", "--prompt-interactive"],
        ..USUAL
    },
    Dialect {
        agent: "copilot",
        client: "copilot-cli",
        shape: Shape::Flat,
        log: Log::Batched { folder: "session-state", file: "events.jsonl" },
        instructions: &[&[
            "AGENTS.md",
            "CLAUDE.md",
            "GEMINI.md",
            ".github/copilot-instructions.md",
        ]],
        is_briefed_at_prompt: true,
        resume: &["copilot", "--resume"],
        launch: &["copilot", "--interactive"],
        ..USUAL
    },
];

impl Dialect {
    pub fn of(agent: &str) -> Result<&'static Self> {
        let name = crosslore_installer::agent(agent)?.name;
        DIALECTS
            .iter()
            .find(|dialect| dialect.agent == name)
            .with_context(|| format!("{name} has no hooks"))
    }

    pub fn of_client(name: &str) -> Option<&'static Self> {
        DIALECTS.iter().find(|dialect| name == dialect.client || name == dialect.agent)
    }

    pub(super) fn has(&self, moment: Moment) -> bool {
        self.events.iter().any(|event| event.1 == moment)
    }
}
