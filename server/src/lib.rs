//! Serves the memory: to agents over MCP, to applications as Anthropic's memory tool, to people
//! as a dashboard, and to teams.
//!
//! `tools` knows nothing of the protocol, `mcp` nothing of facts, and neither of this machine,
//! which is the [`Host`]'s part.

mod arguments;
#[cfg(feature = "team")]
#[doc(hidden)]
pub mod dashboard;
mod host;
mod mcp;
pub mod memory_tool;
#[cfg(feature = "team")]
mod problem;
#[cfg(feature = "team")]
mod secret;
mod stdio;
#[cfg(feature = "team")]
#[doc(hidden)]
pub mod team;
mod tools;

pub use arguments::parse_since;
pub use host::{Caller, Desk, Host, Surroundings, TimelineRequest, Welcome};
#[doc(hidden)]
pub use mcp::ROOM_AT_CONNECTION;
pub use stdio::serve_stdio;

fn ensure_unpaused(project: &crosslore_memory::Project) -> anyhow::Result<()> {
    let refusal = "the user has paused memory for this project; carry on without it";
    anyhow::ensure!(!project.is_paused(), refusal);
    Ok(())
}
