//! Drives the real executable, and the real agents, in throwaway homes.

#![cfg(unix)]

mod agents;
mod cli;
#[cfg(feature = "server")]
mod dashboard;
mod encoder;
#[cfg(target_os = "linux")]
mod faults;
mod hooks;
mod import;
mod judge;
mod mcp;
mod memory_tool;
mod model;
mod recall;
mod support;
#[cfg(feature = "symbols")]
mod symbols;
#[cfg(feature = "server")]
mod team;
mod trust;
