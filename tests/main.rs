//! Drives the real executable, and the real agents, in throwaway homes.

#![cfg(unix)]

mod agents;
mod cli;
mod hooks;
mod mcp;
mod model;
mod support;
mod trust;
