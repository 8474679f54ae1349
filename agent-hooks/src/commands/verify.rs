use anyhow::{Result, ensure};

use crate::home::Home;
use crate::terminal::{plural, say, say_json};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let integrity = home.store()?.verify()?;
    if arguments.json {
        say_json(&integrity)?;
    } else if integrity.faults.is_empty() {
        say!("The log is intact: {}.", plural(integrity.events, "event"));
    } else {
        say!("{}", integrity.faults.join("\n"));
    }
    ensure!(
        integrity.faults.is_empty(),
        "the log is not as it was written; `crosslore doctor` says how to recover"
    );
    Ok(())
}
