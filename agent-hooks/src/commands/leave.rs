use anyhow::Result;

use crate::home::Home;
use crate::team::{Membership, Report};
use crate::terminal::{hint, plural, say};

pub fn run(home: &Home) -> Result<()> {
    let (store, project) = home.here()?;
    let Some(report) = Report::of(home, &store, &project)? else {
        say!("This project has joined no server.");
        return Ok(());
    };
    for membership in Membership::all_of(home, &store, &project)? {
        membership.end(home, &store)?;
        let (name, server) = (&membership.member.project, &membership.server);
        say!("Left {name} on {server}, and removed the key from this machine.");
    }
    hint!(
        "The facts that you received stay here, and those that you shared stay with the team. The \
         key works until an admin revokes it."
    );
    if report.waiting > 0 {
        let changes = plural(report.waiting, "change");
        hint!("Not sent, unless you join again: {changes}.");
    }
    Ok(())
}
