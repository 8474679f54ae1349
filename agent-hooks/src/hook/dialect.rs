//! How each agent's hooks differ, as data.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

pub struct Dialect {
    pub agent: &'static str,
    /// What its MCP client calls itself.
    client: &'static str,
    output: Output,
    /// A variable that names the launch folder, where `cwd` follows the model's `cd`.
    pub folder_variable: Option<&'static str>,
    /// The instruction files that it loads: those of the first list of which any exists.
    pub instructions: &'static [&'static [&'static str]],
    /// It keeps one copy of a briefing that it is given twice.
    pub drops_repeats: bool,
    /// All sessions share one database, which the payload does not name. Looking into it is slow,
    /// but it is complete when a turn ends.
    pub has_database: bool,
    /// A folder, in its config folder, where it runs sessions for itself.
    pub own_folder: Option<&'static str>,
    /// The command that reopens a session, but for its id.
    pub resume: &'static [&'static str],
    /// The command that starts it for the person, but for the first prompt.
    pub launch: &'static [&'static str],
}

enum Output {
    /// Codex fails a hook for any field but these.
    Hook,
    /// Read by our own plugin.
    Bridge,
}

const DIALECTS: &[Dialect] = &[
    Dialect {
        agent: "claude",
        client: "claude-code",
        output: Output::Hook,
        folder_variable: Some("CLAUDE_PROJECT_DIR"),
        instructions: &[&["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"], &["AGENTS.md"]],
        drops_repeats: true,
        has_database: false,
        own_folder: None,
        resume: &["claude", "--resume"],
        launch: &["claude"],
    },
    Dialect {
        agent: "codex",
        client: "codex-mcp-client",
        output: Output::Hook,
        folder_variable: None,
        instructions: &[&["AGENTS.override.md"], &["AGENTS.md"]],
        drops_repeats: false,
        has_database: false,
        own_folder: Some("memories"),
        resume: &["codex", "resume"],
        launch: &["codex"],
    },
    Dialect {
        agent: "opencode",
        client: "opencode",
        output: Output::Bridge,
        folder_variable: None,
        instructions: &[&["AGENTS.md"], &["CLAUDE.md"]],
        drops_repeats: false,
        has_database: true,
        own_folder: None,
        resume: &["opencode", "--session"],
        launch: &["opencode", "--prompt"],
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

    /// `context`, an event's name and a text, is for the model, and `notice` for the person. With
    /// neither, nothing is printed.
    pub fn output(&self, context: Option<(&str, &str)>, notice: Option<&str>) -> Option<Value> {
        let notice = notice.map(Value::from);
        let fields = match self.output {
            Output::Hook => {
                let context = context.map(
                    |(event, text)| json!({"hookEventName": event, "additionalContext": text}),
                );
                [("hookSpecificOutput", context), ("systemMessage", notice)]
            }
            Output::Bridge => {
                [("context", context.map(|(_, text)| text.into())), ("notice", notice)]
            }
        };
        let output: Map<_, _> =
            fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect();
        (!output.is_empty()).then_some(output.into())
    }
}
