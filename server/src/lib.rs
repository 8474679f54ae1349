//! Serves the memory to agents over MCP.
//!
//! `tools` knows nothing of the protocol, and `mcp` nothing of facts.

mod arguments;
mod mcp;
mod tools;

pub use mcp::{Caller, Desk, serve_stdio};
