//! Which project a call is for. Desktop apps start their servers outside any.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use crosslore_memory::{Place, Project, Store};
use crosslore_server::Desk;

use super::client::Client;
use crate::home::expand_tilde;
use crate::place;

const MAX_LISTED: usize = 12;
const MAX_LISTED_BYTES: usize = 240;
/// Where apps are installed, with forward slashes and in lower case.
const APP_FOLDERS: &[&str] = &[
    "/.mount_",
    ".app/contents/",
    "/appdata/local/",
    ":/program files",
    ":/windows/",
    "/usr/lib/",
    "/usr/share/",
];

/// A call has no project. It says how to name one.
#[derive(Debug)]
struct NoProject {
    cause: String,
    known: Vec<(String, PathBuf)>,
}

impl fmt::Display for NoProject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{}. Give `project` with each call: the absolute path of the folder that the user is \
             working on, or a known project's name. If unsure, ask them.",
            self.cause
        )?;
        let names = self.known.iter().map(|(name, folder)| match folder.to_string_lossy() {
            folder if folder == *name => name.clone(),
            folder => format!("{name} ({folder})"),
        });
        let names: Vec<_> =
            names.filter(|name| name.len() <= MAX_LISTED_BYTES).take(MAX_LISTED).collect();
        match self.known.len() - names.len() {
            _ if names.is_empty() => Ok(()),
            0 => write!(f, " Known projects: {}", names.join(", ")),
            more => write!(f, " Known projects: {}, and {more} more", names.join(", ")),
        }
    }
}

impl std::error::Error for NoProject {}

/// A call that names no project, to a server that has none, gets what is global.
pub fn desk(store: Store, client: &Client, named: Option<&str>) -> Result<Desk> {
    let (project, advice) = match place(&store, client, named) {
        Err(error) if named.is_none() && error.is::<NoProject>() => {
            (Project::everywhere(), Some(error.to_string()))
        }
        place => (store.project(&place?)?, None),
    };
    Ok(Desk { store, project, advice })
}

/// The place of the folder or project that is `named`, or else the server's own.
fn place(store: &Store, client: &Client, named: Option<&str>) -> Result<Place> {
    let known = || -> Result<Vec<_>> {
        let mut known = store.known_projects()?;
        known.retain(|(_, folder)| !is_nowhere(&place::of(folder)));
        Ok(known)
    };
    let Some(name) = named.map(str::trim) else {
        // Hooks make a project of any folder, and their agent's tools must agree with them.
        let is_enrolled = |here: &Place| store.seen_at(&here.root).is_ok_and(|seen| seen.is_some());
        let here = place::current().ok();
        let here =
            here.filter(|here| !is_nowhere(here) || client.dialect.is_some() && is_enrolled(here));
        let cause = "This server runs outside any project".into();
        return here.map_or_else(|| Err(NoProject { cause, known: known()? }.into()), Ok);
    };
    let mut path = expand_tilde(name.into());
    if path.starts_with(".") || path.starts_with("..") {
        path = place(store, client, None)?.folder().join(path);
    }
    let cause = if path.is_absolute() {
        match place::of(&path) {
            _ if !path.is_dir() => format!("{name} is not a folder"),
            place if is_nowhere(&place) => format!("{name} is not a project"),
            place => return Ok(place),
        }
    } else {
        match &called(name, known()?)[..] {
            [(_, folder)] => return Ok(place::of(folder)),
            [] => format!("No project is called {name:?}"),
            several => {
                let cause = format!("Several projects are called {name:?}");
                return Err(NoProject { cause, known: several.into() }.into());
            }
        }
    };
    Err(NoProject { cause, known: known()? }.into())
}

/// Those with just this name, or else those whose name or folder ends in it.
fn called(name: &str, mut known: Vec<(String, PathBuf)>) -> Vec<(String, PathBuf)> {
    let name = name.to_lowercase();
    let is_exact = |own: &str| own.to_lowercase() == name;
    let ends_in = |own: &str| Path::new(&own.to_lowercase()).ends_with(&name);
    if known.iter().any(|(own, _)| is_exact(own)) {
        known.retain(|(own, _)| is_exact(own));
    }
    known.retain(|(own, folder)| {
        !name.is_empty() && (ends_in(own) || ends_in(&folder.to_string_lossy()))
    });
    known
}

/// The home folder, even one that is kept in git, a folder above it, or an app's own.
fn is_nowhere(place: &Place) -> bool {
    let folder = place.folder();
    let home = dirs::home_dir().map(|home| place::of(&home).folder());
    let spelled = format!("{}/", folder.display()).replace('\\', "/").to_lowercase();
    folder.parent().is_none()
        || home.is_some_and(|home| home.starts_with(&folder))
        || !place.is_repository && APP_FOLDERS.iter().any(|part| spelled.contains(part))
}
