use anyhow::Result;
use crosslore_memory::{Change, Source};

use crate::home::Home;
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Make the facts active again
    #[arg(long)]
    undo: bool,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let (store, project) = home.here()?;
    let facts: Vec<_> =
        arguments.ids.iter().map(|id| store.fact_anywhere(&project, id)).collect::<Result<_>>()?;
    for fact in facts {
        if arguments.undo {
            store.update(&project, &fact, &Change::default(), &Source::by_hand())?;
            say!("{} is active again: {}", fact.id, fact.sentence());
        } else {
            store.retire(&project, &fact)?;
            say!("Retired {0} (undo: crosslore retire --undo {0}): {1}", fact.id, fact.sentence());
        }
    }
    Ok(())
}
