use std::path::Path;

use anyhow::{Result, ensure};
use crosslore_memory::Status;

use crate::home::Home;
use crate::place;
use crate::terminal::{hint, plural, say};

#[derive(clap::Args)]
#[command(
    after_help = "Folders that are linked to one name share a memory. In a subfolder, a new name \
                  starts a separate one."
)]
pub struct Arguments {
    /// A name, or the path of another project's folder, such as ../api
    #[arg(required_unless_present = "remove")]
    project: Option<String>,
    /// Undo the link that covers this folder
    #[arg(long, conflicts_with = "project")]
    remove: bool,
}

pub fn run(home: &Home, arguments: Arguments) -> Result<()> {
    let (store, before) = home.here()?;
    let here = &before.place;
    let after = match arguments.project.as_deref() {
        Some(name) if store.is_waiting(name)? => {
            store.map_name(name, &before)?;
            say!("What was imported as {name} is now in the memory of {}.", before.name);
            return Ok(());
        }
        // The project of a repository that has moved goes by the path that it left.
        Some(path) if !Path::new(path).exists() && store.seen_at(Path::new(path))?.is_some() => {
            store.link_by_name(here, path)?
        }
        Some(path) if path.starts_with('.') || Path::new(path).is_absolute() => {
            ensure!(
                Path::new(path).is_dir(),
                "{path} is not a folder; give another project's folder, or a name"
            );
            store.link(here, &store.project(&place::of(&std::path::absolute(path)?))?)?
        }
        Some(name) => store.link_by_name(here, name)?,
        None => {
            ensure!(store.unlink(here)?, "this folder is not linked");
            store.project(here)?
        }
    };
    say!("{} now uses the memory of {}.", here.folder().display(), after.name);
    let left = store.count(&before, Status::Active)?;
    if !arguments.remove && !after.is_same_as(&before) && left > 0 {
        hint!(
            "{} keeps its {}; `crosslore link --remove` goes back.",
            before.name,
            plural(left, "fact")
        );
    }
    Ok(())
}
