//! Serves the memory to agents over MCP.
