//! A workspace's rules, which its admins set on the server.

use anyhow::{Context, Result};
use crosslore_installer::{Machine, Rules};
use crosslore_memory::team::admin::{NewRules, TeamRules};

use super::{Whose, own};
use crate::admin::{Admin, Target, joined_here};
use crate::home::{Home, replace_file};
use crate::rules::{plain, spread_adopted};
use crate::team::Membership;
use crate::terminal::{hint, printable, say};

pub struct Workspace<'a> {
    home: &'a Home,
    admin: Box<dyn Admin>,
    name: Option<String>,
}

impl<'a> Workspace<'a> {
    pub fn open(home: &'a Home, Whose { workspace, target, .. }: Whose) -> Result<Self> {
        let admin = target.open(home)?;
        let name = match joined_here(home)? {
            Some(joined) if workspace.is_none() && admin.is_host() => {
                let mut projects = admin.projects()?.into_iter();
                projects.find(|it| it.id == joined.member.project_id).map(|it| it.workspace)
            }
            _ => workspace,
        };
        Ok(Self { home, admin, name })
    }

    pub fn rules(&self) -> Result<String> {
        Ok(self.admin.rules(self.name.as_deref())?.rules)
    }

    pub fn set(&self, text: &str) -> Result<()> {
        let old = self.rules()?;
        let new = NewRules { workspace: self.name.clone(), rules: text.into() };
        let TeamRules { workspace, rules } = self.admin.set_rules(&new)?;
        let workspace = printable(&workspace);
        if rules.is_empty() {
            say!("The workspace {workspace} has no rules now.");
        } else {
            say!("The workspace {workspace} has these rules now. Members get them when they sync.");
        }
        // Empty input may be a slip, such as a pipe from a command that failed.
        if rules.is_empty() && !old.is_empty() {
            let backup = self.home.folder().join("team-rules-removed.md");
            replace_file(&backup, &(old + "\n"))?;
            hint!("The old ones are kept in {}.", backup.display());
        }
        // If this fails, they come with the next sync.
        if let Some(mut joined) = joined_here(self.home)?
            && let Ok(member) = joined.client().member()
        {
            joined.refresh(self.home, member)?;
        }
        Ok(())
    }
}

/// A member is shown what their agents are told, with no need of the server.
pub fn show(home: &Home, whose: Whose) -> Result<()> {
    let is_about_here = whose.workspace.is_none() && whose.target == Target::default();
    let rules = match joined_here(home)?.filter(|_| is_about_here) {
        Some(joined) => joined.member.rules,
        None => Workspace::open(home, whose)?.rules()?,
    };
    match plain(&rules).as_str() {
        "" => {
            hint!("The team has no rules. An admin writes them with `crosslore rules edit --team`.")
        }
        text => say!("{text}"),
    }
    Ok(())
}

pub fn adopt(home: &Home, is_wanted: bool) -> Result<()> {
    let joined = joined_here(home)?;
    let joined =
        joined.context("this project has joined no team; run `crosslore join URL` first")?;
    let joined = Membership { adopts_rules: is_wanted, ..joined };
    joined.save(home)?;
    spread_adopted(home)?;
    if !is_wanted {
        say!("The team's rules are now in the briefing alone, in its projects.");
        return Ok(());
    }
    if joined.member.rules.is_empty() {
        say!("The team has no rules yet. They will go into your agents' files when it has.");
        return Ok(());
    }
    own::report(&Rules::load(home.folder())?.plan(&Machine::current()?)?.1)
}
