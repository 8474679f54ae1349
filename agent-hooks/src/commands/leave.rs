use anyhow::Result;

use crate::home::Home;
use crate::team::{Membership, Report};
use crate::terminal::{hint, plural, say};

#[derive(clap::Args)]
pub struct Arguments {
    /// Leave every team on this machine, also that of a project whose folder is gone
    #[arg(long)]
    all: bool,
}

pub fn run(home: &Home, Arguments { all }: Arguments) -> Result<()> {
    let (store, project) = home.here()?;
    let memberships =
        if all { Membership::all(home)? } else { Membership::all_of(home, &store, &project)? };
    if memberships.is_empty() {
        say!("{} has joined no server.", if all { "This machine" } else { "This project" });
        return Ok(());
    }
    for membership in memberships {
        let project = membership.project(&store)?;
        let report = project.map(|project| Report::of(home, &store, &project)).transpose()?;
        membership.end(home, &store)?;
        let (name, server) = (&membership.member.project, &membership.server);
        say!("Left {name} on {server}, and removed the key from this machine.");
        if let Some(Report { waiting: waiting @ 1.., .. }) = report.flatten() {
            hint!("Not sent, unless you join again: {}.", plural(waiting, "change"));
        }
    }
    hint!(
        "The facts that you received stay here, and those that you shared stay with the team. A \
         key works until an admin revokes it."
    );
    Ok(())
}
