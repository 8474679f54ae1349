use anyhow::Result;
use crosslore_memory::NotFound;

use crate::home::Home;
use crate::state::State;
use crate::terminal::{ask, is_attended, plural, say};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    // A reply that repeats the fact may still be waiting to be read.
    let (store, project) = super::caught_up(home)?;
    State::of(home).drop_held();
    for id in &arguments.ids {
        let fact = match store.fact_anywhere(&project, id) {
            Err(error) if error.is::<NotFound>() && store.forget_again(id)? => {
                say!("{id} is forgotten already.");
                continue;
            }
            found => found?,
        };
        if is_attended()
            && !arguments.yes
            && !ask(&format!("{}\nErase this for good?", fact.sentence()), false)?
        {
            continue;
        }
        let erasure = store.forget(&project, &fact)?;
        let scrubbed = [(erasure.scrubbed_turns, "turn"), (erasure.scrubbed_files, "file")];
        let scrubbed = scrubbed.iter().filter(|(count, _)| *count > 0);
        match &scrubbed.map(|&(count, noun)| plural(count, noun)).collect::<Vec<_>>()[..] {
            [] => say!("Forgot {}.", fact.id),
            places => say!("Forgot {}, and scrubbed it from {}.", fact.id, places.join(" and ")),
        }
    }
    Ok(())
}
