//! How each agent's hooks differ, as data.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

pub struct Dialect {
    pub agent: &'static str,
    output: Output,
    /// A variable that names the launch folder, where `cwd` follows the model's `cd`.
    pub folder_variable: Option<&'static str>,
    /// The instruction files that it loads: the first that exists of each list.
    pub instructions: &'static [&'static [&'static str]],
    /// It keeps one copy of a briefing that it is given twice.
    pub drops_repeats: bool,
    /// All sessions share one database, which the payload does not name. Looking into it is slow,
    /// but it is complete when a turn ends.
    pub has_database: bool,
    /// A folder, in its config folder, where it runs sessions for itself.
    pub own_folder: Option<&'static str>,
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
        output: Output::Hook,
        folder_variable: Some("CLAUDE_PROJECT_DIR"),
        instructions: &[&["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"], &["CLAUDE.local.md"]],
        drops_repeats: true,
        has_database: false,
        own_folder: None,
    },
    Dialect {
        agent: "codex",
        output: Output::Hook,
        folder_variable: None,
        instructions: &[&["AGENTS.override.md", "AGENTS.md"]],
        drops_repeats: false,
        has_database: false,
        own_folder: Some("memories"),
    },
    Dialect {
        agent: "opencode",
        output: Output::Bridge,
        folder_variable: None,
        instructions: &[&["AGENTS.md", "CLAUDE.md"]],
        drops_repeats: false,
        has_database: true,
        own_folder: None,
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

    /// `briefing` is for the model and `notice` for the person. With neither, nothing is printed.
    pub fn output(&self, briefing: Option<&str>, notice: Option<&str>) -> Option<Value> {
        let fields = match self.output {
            Output::Hook => {
                let context = briefing.map(
                    |text| json!({"hookEventName": "SessionStart", "additionalContext": text}),
                );
                [("hookSpecificOutput", context), ("systemMessage", notice.map(Value::from))]
            }
            Output::Bridge => {
                [("context", briefing.map(Value::from)), ("notice", notice.map(Value::from))]
            }
        };
        let output: Map<_, _> =
            fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect();
        (!output.is_empty()).then_some(output.into())
    }
}
