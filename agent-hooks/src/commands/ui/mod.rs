//! Shows this machine's store in a browser.

mod health;
mod site;

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crosslore_memory::Project;
use crosslore_memory::team::admin::key_id;
use crosslore_server::dashboard::{Checks, Choice, Opened, Owner, serve_local};

use crate::home::Home;
use crate::terminal::{hint, say};
use crate::{place, worker};
use site::Own;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    /// Listen on this port of 127.0.0.1, say to forward it over SSH [default: a free one]
    #[arg(long)]
    port: Option<u16>,
}

pub fn run(home: Home, Arguments { no_open, port }: Arguments) -> Result<()> {
    let (_, project) = home.here()?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port.unwrap_or(0)))
        .context("could not listen on 127.0.0.1; without --port a free one is taken")?;
    // So that the first search does not wait for the index.
    let _ = worker::wake(&home);
    serve_local(ThisMachine { home, project, opens_browser: !no_open }, listener)
}

struct ThisMachine {
    home: Home,
    /// The one that `ui` was started in.
    project: Project,
    opens_browser: bool,
}

impl ThisMachine {
    fn all_projects(&self) -> Vec<(Choice, PathBuf)> {
        let Project { name, place, .. } = &self.project;
        // A store that cannot be read is for the page to report.
        let known = self.home.store().and_then(|store| store.known_projects()).unwrap_or_default();
        let is_here = |(other, folder): &(String, PathBuf)| {
            let there = place::of(folder);
            other == name
                && (there.root == place.root
                    || place.origin.is_some() && there.origin == place.origin)
        };
        let others = known.into_iter().filter(|known| known.0 != *name || !is_here(known));
        let choice =
            |key, name, folder: PathBuf| (Choice { key, name, place: short(&folder) }, folder);
        let others =
            others.map(|(name, folder)| choice(key_id(&folder.to_string_lossy()), name, folder));
        [choice(String::new(), name.clone(), place.folder())].into_iter().chain(others).collect()
    }

    fn folder_of(&self, project: &Choice) -> Result<PathBuf> {
        if project.key.is_empty() {
            return Ok(self.project.place.folder());
        }
        let found = self.all_projects().into_iter().find(|known| known.0.key == project.key);
        Ok(found.context("the project's folder is gone")?.1)
    }
}

impl Owner for ThisMachine {
    fn projects(&self) -> Vec<Choice> {
        self.all_projects().into_iter().map(|(choice, _)| choice).collect()
    }

    fn open(&self, project: &Choice, searches: bool) -> Result<Opened> {
        Ok(Box::new(Own::open(&self.home, &self.folder_of(project)?, searches)?))
    }

    fn health(&self, project: &Choice) -> Vec<Checks> {
        let own = self.folder_of(project).and_then(|folder| Own::open(&self.home, &folder, false));
        health::sections(&self.home, own)
    }

    fn after_change(&self) {
        worker::wake_for_sync(&self.home);
    }

    fn announce(&self, address: &str, is_first: bool) -> Result<()> {
        if !is_first {
            hint!("A browser has signed in. For another: {address}");
            return Ok(());
        }
        say!("{address}");
        hint!("The address works once. Ctrl-C stops the dashboard.");
        if self.opens_browser && open::that_detached(address).is_err() {
            hint!("No browser could be started; open the address yourself.");
        }
        Ok(())
    }
}

fn short(folder: &Path) -> String {
    let within = dirs::home_dir()
        .and_then(|home| Some(Path::new("~").join(folder.strip_prefix(home).ok()?)));
    within.as_deref().unwrap_or(folder).display().to_string()
}
