//! What it takes to run a real agent: its executable, a home, and a model to talk to.

mod codex;
mod launch;
mod model;
mod programs;
mod turn;
mod wire;

pub use launch::Session;
pub use model::{Requests, Step, read_request};
pub use programs::program;
pub use wire::events;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    OpenCode,
    Gemini,
    Copilot,
    Kimi,
    Grok,
}

impl Agent {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::OpenCode => "opencode",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
            Self::Kimi => "kimi",
            Self::Grok => "grok",
        }
    }

    /// What its model knows one of crosslore's tools as.
    pub fn memory_tool(self, tool: &str) -> String {
        let prefix = match self {
            Self::Claude | Self::Codex | Self::Kimi => "mcp__crosslore__",
            Self::OpenCode => "crosslore_",
            Self::Gemini => "mcp_crosslore_",
            Self::Copilot => "crosslore-",
            Self::Grok => "crosslore__",
        };
        format!("{prefix}{tool}")
    }
}

/// Makes one test for each agent with hooks, or each that is listed, of a function that takes it.
macro_rules! in_each_agent {
    ($test:ident) => {
        in_each_agent!(
            $test: claude Claude, codex Codex, opencode OpenCode, gemini Gemini, copilot Copilot
        );
    };
    ($test:ident, and those without hooks) => {
        in_each_agent!(
            $test: claude Claude, codex Codex, opencode OpenCode, gemini Gemini, copilot Copilot,
            grok Grok, #[ignore = "needs Node.js 22.19; scripts/check-slow runs it"] kimi Kimi
        );
    };
    ($test:ident: $($(#[$attribute:meta])* $name:ident $agent:ident),+) => {
        mod $test {
            $(
                #[test]
                $(#[$attribute])*
                fn $name() {
                    super::$test(crate::agents::rig::Agent::$agent);
                }
            )+
        }
    };
}
pub(super) use in_each_agent;
