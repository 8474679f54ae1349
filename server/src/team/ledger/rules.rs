//! A workspace's rules, which open the briefing in each of its projects.

use anyhow::{Context, Result};
use crosslore_memory::find_secret;
use crosslore_memory::team::admin::{MAX_RULES_BYTES, NewRules, TeamRules};

use super::sql::{Sql, values};
use super::{Authority, Ledger, projects, sha256_hex};
use crate::problem::Problem;

pub(super) const SET: &str = "rules.set";

impl Ledger {
    /// A workspace needs naming only if several are within reach.
    pub fn rules(&self, authority: &Authority, workspace: Option<&str>) -> Result<TeamRules> {
        self.read(|sql| current(sql, authority, workspace))
    }

    /// Empty text removes them.
    pub fn set_rules(&self, authority: &Authority, new: &NewRules) -> Result<TeamRules> {
        self.replace_rules(authority, new, None)
    }

    /// `seen` is a hash of the rules that the new ones were made from.
    pub(crate) fn replace_rules(
        &self,
        authority: &Authority,
        new: &NewRules,
        seen: Option<&str>,
    ) -> Result<TeamRules> {
        let rules = checked(&new.rules)?;
        self.administer(|sql| {
            let TeamRules { workspace, rules: old } =
                current(sql, authority, new.workspace.as_deref())?;
            if rules != old {
                if seen.is_some_and(|seen| seen != sha256_hex(&old)) {
                    let message = "someone changed the rules while you were editing them";
                    return Err(Problem::outdated(message).into());
                }
                let query = "UPDATE workspaces SET rules = $1 WHERE name = $2";
                sql.run(query, &values![&rules, &workspace])?;
                for project in
                    authority.projects(sql)?.iter().filter(|it| it.workspace == workspace)
                {
                    authority.record(sql, &project.id, SET, subject(&rules))?;
                }
            }
            Ok(TeamRules { workspace, rules })
        })
    }
}

pub(super) fn subject(rules: &str) -> String {
    match rules.len() {
        0 => "none".into(),
        bytes => format!("{bytes} bytes, sha256 {}", sha256_hex(rules)),
    }
}

fn current(sql: &mut dyn Sql, authority: &Authority, named: Option<&str>) -> Result<TeamRules> {
    authority.check_reach(named)?;
    let mut all: Vec<_> = authority.projects(sql)?.into_iter().map(|it| it.workspace).collect();
    all.dedup();
    let only = all.first().filter(|_| all.len() == 1).map(String::as_str);
    let found = named.or(only).map(|name| projects::workspace(sql, name)).transpose()?;
    found.flatten().context("give --workspace one of the names in `crosslore workspace list`")
}

/// With `\n` between lines, and no blank ones around them.
fn checked(text: &str) -> Result<String, Problem> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<_> = text.trim_end().lines().skip_while(|line| line.trim().is_empty()).collect();
    let rules = lines.join("\n");
    if rules.len() > MAX_RULES_BYTES {
        let message = format!(
            "the rules have {} bytes, and a team's may have {MAX_RULES_BYTES}; shorten them",
            rules.len()
        );
        return Err(Problem::too_large("rules", message));
    }
    let in_line = (1..).zip(text.lines()).find_map(|(number, line)| {
        fault(line).map(|fault| format!("line {number} of the rules {fault}"))
    });
    match in_line.or_else(|| fault(&rules).map(|fault| format!("the text of the rules {fault}"))) {
        Some(message) => Err(Problem::invalid("rules", message)),
        None => Ok(rules),
    }
}

fn fault(text: &str) -> Option<String> {
    if text.contains(|c: char| c.is_control() && !"\t\n".contains(c) || c == '\u{fffd}') {
        return Some("is not readable text; save them as plain UTF-8".into());
    }
    // They would end the block in a member's own files.
    if text.contains("<!-- crosslore:") {
        return Some("holds one of crosslore's own markers; take it out".into());
    }
    find_secret(text).map(|secret| {
        format!("holds {secret}, which agents would send to their models; name a variable instead")
    })
}
