//! The user's rules, for an agent that does not find them in a file of its own.

use crosslore_installer::{Machine, Rules};

use crate::home::Home;

/// Empty if there are none, or `agent` has them already. It reads a few small files at most.
pub fn for_briefing(home: &Home, agent: &str) -> String {
    let are_missed = |rules: &Rules| match (crosslore_installer::agent(agent), Machine::current()) {
        (Ok(agent), Ok(machine)) => !rules.are_read_by(agent, &machine),
        _ => true,
    };
    let rules = Rules::load(home.folder()).ok().filter(|rules| !rules.text().is_empty());
    rules.filter(are_missed).map(|rules| rules.text().into()).unwrap_or_default()
}
