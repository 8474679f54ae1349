//! Rules reach an agent through its global file, or else in its briefing.
//!
//! The user's own go into the files wherever they can. A team's do only if the user adopts them,
//! since those files are read in every project.

use std::fs;

use anyhow::{Context, Result};
use crosslore_installer::{Machine, Rules};
use crosslore_memory::team::wire::Member;
use crosslore_memory::{Project, Store};

use crate::home::{Home, replace_file};
use crate::state::State;
use crate::team::Membership;
use crate::terminal::printable;

/// Each is empty if there are none, or the agent has them already.
#[derive(Default)]
pub struct Unread {
    pub own: String,
    pub team: String,
}

/// It reads a few small files at most. With no agent named, the user's own count as read.
pub fn for_briefing(home: &Home, store: &Store, project: &Project, agent: Option<&str>) -> Unread {
    let member = Membership::of(home, store, project).ok().flatten().map(|joined| joined.member);
    let team = member.as_ref().map(|member| plain(&member.rules)).unwrap_or_default();
    let rules = Rules::load(home.folder()).ok().filter(|rules| !rules.is_empty());
    let Some((agent, rules)) = agent.zip(rules) else {
        return Unread { team, ..Unread::default() };
    };
    match (crosslore_installer::agent(agent), Machine::current()) {
        (Ok(agent), Ok(machine)) if rules.are_read_by(agent, &machine) => {
            let is_adopted = member.is_some_and(|it| rules.team_text().contains(&section(&it)));
            Unread { team: if is_adopted { String::new() } else { team }, ..Unread::default() }
        }
        _ => Unread { own: rules.text().into(), team },
    }
}

/// Brings the agents' files in line with the rules that are adopted, if those have changed.
pub fn spread_adopted(home: &Home) -> Result<()> {
    let _lock = State::lock(home, "team-rules")?;
    let memberships = Membership::all(home)?;
    let adopted = memberships.iter().filter(|it| it.adopts_rules && !it.member.rules.is_empty());
    let mut sections: Vec<_> = adopted.map(|it| section(&it.member) + "\n").collect();
    sections.sort();
    sections.dedup();
    let (file, text) = (Rules::team_file(home.folder()), sections.join("\n"));
    if fs::read_to_string(&file).unwrap_or_default() == text {
        return Ok(());
    }
    let spread = || {
        if text.is_empty() {
            fs::remove_file(&file)?
        } else {
            replace_file(&file, &text)?
        }
        Rules::load(home.folder())?.plan(&Machine::current()?)?.0.apply()
    };
    spread()
        .context("the team's rules in your agents' files are out of date; see `crosslore doctor`")
}

/// A server's text, whatever that server checks.
pub fn plain(rules: &str) -> String {
    rules.trim().replace(|c: char| c.is_control() && !"\t\n".contains(c), "")
}

fn section(Member { workspace, rules, .. }: &Member) -> String {
    format!("The rules of the team {}, set by its admins:\n{}", printable(workspace), plain(rules))
}
