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
}

impl Agent {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::OpenCode => "opencode",
        }
    }
}

/// Makes one test for each agent of a function that takes the agent.
macro_rules! in_each_agent {
    ($test:ident) => {
        mod $test {
            use crate::agents::rig::Agent;

            #[test]
            fn claude() {
                super::$test(Agent::Claude);
            }

            #[test]
            fn codex() {
                super::$test(Agent::Codex);
            }

            #[test]
            fn opencode() {
                super::$test(Agent::OpenCode);
            }
        }
    };
}
pub(super) use in_each_agent;
