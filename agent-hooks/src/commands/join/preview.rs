//! Says what a join would send.

use std::cmp::Reverse;

use anyhow::Result;
use crosslore_memory::Scope;
use crosslore_memory::team::{Backlog, Channel};

use crate::terminal::{plural, say};

const MAX_FACTS_SHOWN: usize = 20;

pub fn show(channels: &[Channel], shows_all: bool) -> Result<()> {
    let mut sealed = 0;
    for channel in channels {
        match channel.scope {
            Scope::Project if channel.may_send() => show_shared(channel.backlog()?, shows_all)?,
            Scope::Project => say!("It may only read: you get the team's facts, and share none."),
            _ => sealed += channel.backlog()?.facts.len(),
        }
    }
    if channels.len() == 1 {
        say!("Personal and global facts, candidates, transcripts and local paths stay here.");
    } else {
        say!("Encrypted, for your own machines alone: {}.", plural(sealed, "personal fact"));
        say!("Candidates and transcripts stay here.");
    }
    Ok(())
}

fn show_shared(Backlog { mut facts, withheld, .. }: Backlog, shows_all: bool) -> Result<()> {
    match facts.len() {
        0 => say!("There is no fact to share yet. Project facts are shared as they come."),
        count => {
            say!("{} will be shared now, and new ones as they come:", plural(count, "project fact"))
        }
    }
    facts.sort_by_key(|fact| Reverse(fact.updated_at));
    let shown = if shows_all { facts.len() } else { facts.len().min(MAX_FACTS_SHOWN) };
    for fact in &facts[..shown] {
        say!("  {}  {}", fact.id, fact.sentence());
    }
    if shown < facts.len() {
        say!("  and {} more, which --dry-run lists", facts.len() - shown);
    }
    if !withheld.is_empty() {
        say!("Held back for `crosslore review`: {}.", plural(withheld.len(), "fact"));
    }
    Ok(())
}
