//! The agents that crosslore knows, a file for each. Their manifests are in `plugins/`.
//!
//! Some agents also load another's list of servers. Ours has one name in every list, so that it is
//! started once.

mod claude;
mod claude_desktop;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod grok;
mod kimi;
mod kiro;
mod opencode;
mod vscode;
mod windsurf;

use anyhow::{Context, Result};

use crate::agent::Agent;

static AGENTS: [Agent; 12] = [
    claude::AGENT,
    codex::AGENT,
    opencode::AGENT,
    gemini::AGENT,
    copilot::AGENT,
    cursor::AGENT,
    windsurf::AGENT,
    vscode::AGENT,
    kiro::AGENT,
    claude_desktop::AGENT,
    kimi::AGENT,
    grok::AGENT,
];

pub fn agents() -> &'static [Agent] {
    &AGENTS
}

/// Finds an agent by any of its names, in any letter case and with any punctuation.
pub fn agent(name: &str) -> Result<&'static Agent> {
    let letters = |text: &str| text.replace(['-', '_', ' '], "").to_lowercase();
    let wanted = letters(name);
    let found = AGENTS.iter().find(|agent| agent.names().any(|name| letters(name) == wanted));
    found.with_context(|| {
        let names: Vec<_> = AGENTS.iter().map(|agent| agent.name).collect();
        format!("unknown agent `{name}`; choose from {}", names.join(", "))
    })
}
