//! Decides which project each imported thing goes to.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result};
use crosslore_memory::{Owner, Project, Store, redact, short_name};

use crate::home::expand_tilde;
use crate::place;
use crate::terminal::{hint, say};

/// Where the person wants something.
#[derive(Clone, Debug)]
pub enum Target {
    Global,
    Nowhere,
    /// A folder, or a known project's name.
    Project(String),
}

/// `NAME=TARGET`.
#[derive(Clone, Debug)]
pub struct Mapping(String, Target);

pub struct Owners<'a> {
    store: &'a Store,
    /// For all that is not mapped, if the person chose one.
    chosen: Option<Project>,
    /// By the name in lower case.
    mapped: HashMap<String, Option<Project>>,
    known: HashMap<Owner, Option<Project>>,
    /// The project of each name that a source used, or none if it is left out.
    pub names: BTreeMap<String, Option<String>>,
    /// The names whose earlier imports have left their wait, each with its project.
    moved: BTreeMap<String, String>,
    /// Whether anything goes to every project without being told to.
    has_global: bool,
}

impl<'a> Owners<'a> {
    pub fn new(store: &'a Store, chosen: Option<&Target>, mappings: &[Mapping]) -> Result<Self> {
        let chosen = chosen.map(|target| target.project(store)).transpose()?.flatten();
        let (mut mapped, mut moved) = (HashMap::new(), BTreeMap::new());
        for Mapping(name, target) in mappings {
            let project = target.project(store)?;
            if let Some(project) = &project {
                moved.extend(map_name(store, name, project)?);
            }
            // Loaded again, since it may have gained spaces.
            mapped.insert(name.to_lowercase(), project.and(store.project_called(name)?));
        }
        let (known, names) = Default::default();
        Ok(Self { store, chosen, mapped, known, names, moved, has_global: false })
    }

    pub fn project_of(&mut self, owner: &Owner) -> Result<Option<Project>> {
        if let Some(project) = self.known.get(owner) {
            return Ok(project.clone());
        }
        let name = match owner {
            Owner::Named(name) => Some(name.clone()),
            Owner::Folder(folder) => Some(folder.to_string_lossy().into_owned()),
            Owner::Person | Owner::Here => None,
        };
        let mut spellings = name.iter().flat_map(|name| spellings(name));
        let project = match (spellings.find_map(|name| self.mapped.get(&name)), &self.chosen) {
            (Some(None), _) => None,
            (Some(Some(project)), _) | (None, Some(project)) => Some(match &name {
                Some(name) if self.store.is_waiting(name)? => {
                    self.moved.extend(map_name(self.store, name, project)?);
                    self.store.project_for(name)?
                }
                _ => self.store.refreshed(project)?,
            }),
            (None, None) => {
                self.has_global |= *owner == Owner::Person;
                Some(self.usual(owner)?)
            }
        };
        self.names.extend(name.map(|name| (name, project.as_ref().map(|it| it.name.clone()))));
        self.known.insert(owner.clone(), project.clone());
        Ok(project)
    }

    /// Where the person wants the project that an export calls `name`, or else the `usual` one.
    pub fn project_or(
        &mut self,
        name: &str,
        usual: impl FnOnce() -> Result<Project>,
    ) -> Result<Option<Project>> {
        if self.chosen.is_some() || self.mapped.contains_key(&name.to_lowercase()) {
            return self.project_of(&Owner::Named(name.into()));
        }
        let project = usual()?;
        self.names.insert(name.into(), Some(project.name.clone()));
        Ok(Some(project))
    }

    /// The names in `--map` that no source used.
    pub fn unused(&self) -> impl Iterator<Item = &String> {
        let used: Vec<_> = self.names.keys().flat_map(|name| spellings(name)).collect();
        self.mapped.keys().filter(move |name| !used.contains(name))
    }

    /// Says where each name goes, and how to correct that.
    pub fn print(&self, is_dry_run: bool) -> Result<()> {
        let (mut is_any_waiting, mut is_any_guessed) = (false, false);
        for (name, project) in &self.names {
            let is_waiting = project.is_some() && self.store.is_waiting(name)?;
            let place = match project {
                _ if is_waiting => "no project yet",
                // A folder that is its own project is no news.
                Some(project) if project == name && !is_dry_run => continue,
                Some(project) => project,
                None => "left out",
            };
            say!("{} -> {place}", redact(name).replace(char::is_control, " "));
            (is_any_waiting, is_any_guessed) = (is_any_waiting || is_waiting, true);
        }
        for (name, project) in &self.moved {
            let verb = if is_dry_run { "Would move" } else { "Moved" };
            let name = redact(name).replace(char::is_control, " ");
            say!("{verb} what was imported earlier as {name} to {project}.");
        }
        if is_any_guessed && self.has_global {
            say!("(no project named) -> global, which every project sees");
        }
        if is_dry_run && is_any_guessed {
            hint!("To send a name elsewhere, add --map NAME=FOLDER, NAME=global or NAME=skip.");
        } else if is_any_waiting {
            hint!(
                "What has no project yet is found with `crosslore search --everywhere`. To give it \
                 one, run `crosslore link NAME` in that project's folder."
            );
        }
        Ok(())
    }

    fn usual(&self, owner: &Owner) -> Result<Project> {
        let store = self.store;
        let here = || -> Result<_> {
            let place = place::current()?;
            let is_project = place.is_repository || store.has_memory_at(&place)?;
            is_project.then(|| store.project(&place)).transpose()
        };
        match owner {
            Owner::Person => Ok(Project::everywhere()),
            // From a folder such as Downloads, no agent would ever find it.
            Owner::Here => Ok(here()?.unwrap_or_else(Project::everywhere)),
            Owner::Folder(folder) => {
                let place = place::of_past_session(folder, None, store)?;
                let is_known =
                    folder.exists() || place.is_repository || store.seen_at(&place.root)?.is_some();
                match folder.is_absolute() && is_known {
                    true => store.project(&place),
                    false => store.project_for(&folder.to_string_lossy()),
                }
            }
            Owner::Named(name) => {
                // So that it can be found by its name.
                here()?;
                store.project_for(name)
            }
        }
    }
}

/// Gives both names if that moves what has waited.
fn map_name(store: &Store, name: &str, project: &Project) -> Result<Option<(String, String)>> {
    let was_waiting = store.is_waiting(name)? && !project.is_same_as(&Project::everywhere());
    store.map_name(name, project)?;
    Ok((was_waiting && !store.is_waiting(name)?).then(|| (name.into(), project.name.clone())))
}

/// What `--map` may call it: a folder also goes by its own name.
fn spellings(name: &str) -> [String; 2] {
    let folder = Path::new(name).file_name().filter(|_| Path::new(name).has_root());
    [name, folder.and_then(|it| it.to_str()).unwrap_or(short_name(name))].map(str::to_lowercase)
}

impl Target {
    fn project(&self, store: &Store) -> Result<Option<Project>> {
        let name = match self {
            Self::Global => return Ok(Some(Project::everywhere())),
            Self::Nowhere => return Ok(None),
            Self::Project(name) => name,
        };
        let folder = expand_tilde(name.into());
        if Path::new(&folder).is_dir() {
            return store.project(&place::of(&std::path::absolute(folder)?)).map(Some);
        }
        let project = store.project_called(name)?.with_context(|| {
            format!("{name:?} is no folder, and names no single project; give the project's folder")
        });
        project.map(Some)
    }
}

impl FromStr for Mapping {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, target) = (text
            .split_once('=')
            .map(|(name, target)| (name.trim(), target.trim())))
        .filter(|(name, target)| !name.is_empty() && !target.is_empty())
        .context(
            "write NAME=PROJECT, where PROJECT is a folder, a project's name, `global` or `skip`",
        )?;
        let target = match &*target.to_lowercase() {
            "global" => Target::Global,
            "skip" => Target::Nowhere,
            _ => Target::Project(target.into()),
        };
        Ok(Self(name.into(), target))
    }
}
