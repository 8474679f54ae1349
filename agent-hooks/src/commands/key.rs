use anyhow::Result;
use crosslore_memory::team::wire::Role;
use crosslore_server::team::{Actor, NewKey};

use super::one_of;
use super::serve::Database;
use crate::home::Home;
use crate::terminal::say;

#[derive(clap::Subcommand)]
pub enum Action {
    /// Make a key, and print it once
    Create {
        #[arg(long)]
        project: String,
        #[arg(long)]
        user: String,
        #[arg(long, value_parser = one_of::<Role>(Role::WORDS), ignore_case = true)]
        role: Role,
        #[command(flatten)]
        database: Database,
    },
}

pub fn run(home: &Home, action: Action) -> Result<()> {
    let Action::Create { project, user, role, database } = action;
    say!("{}", database.open(home)?.create_key(Actor::host(), &NewKey { project, user, role })?);
    Ok(())
}
