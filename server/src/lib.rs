//! Serves the memory to agents over MCP, and to applications as Anthropic's memory tool.
//!
//! `tools` knows nothing of the protocol, `mcp` nothing of facts, and neither of this machine,
//! which is the [`Host`]'s part.

mod arguments;
mod host;
mod mcp;
pub mod memory_tool;
mod stdio;
#[cfg(feature = "team")]
#[doc(hidden)]
pub mod team;
mod tools;

pub use arguments::parse_since;
pub use host::{Caller, Desk, Host, Surroundings, TimelineRequest, Welcome};
pub use stdio::serve_stdio;

fn ensure_unpaused(project: &crosslore_memory::Project) -> anyhow::Result<()> {
    let refusal = "the user has paused memory for this project; carry on without it";
    anyhow::ensure!(!project.is_paused(), refusal);
    Ok(())
}
