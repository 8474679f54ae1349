//! Decides which project each imported thing goes to.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result};
use crosslore_memory::{Owner, Project, Store};

use crate::home::expand_tilde;
use crate::place;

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
    mapped: HashMap<String, Option<Project>>,
    known: HashMap<Owner, Option<Project>>,
    /// The project of each name that a source used, or none if it is left out.
    pub names: BTreeMap<String, Option<String>>,
}

impl<'a> Owners<'a> {
    pub fn new(store: &'a Store, chosen: Option<&Target>, mappings: &[Mapping]) -> Result<Self> {
        let chosen = chosen.map(|target| target.project(store)).transpose()?.flatten();
        let mut mapped = HashMap::new();
        for Mapping(name, target) in mappings {
            let project = target.project(store)?;
            project.iter().try_for_each(|project| store.map_name(name, project))?;
            // Loaded again, since it may have gained spaces.
            mapped.insert(name.to_lowercase(), project.and(store.project_called(name)?));
        }
        Ok(Self { store, chosen, mapped, known: HashMap::new(), names: BTreeMap::new() })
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
        let project = match (
            name.as_ref().and_then(|name| self.mapped.get(&name.to_lowercase())),
            &self.chosen,
        ) {
            (Some(project), _) => project.clone(),
            (None, Some(project)) => Some(project.clone()),
            (None, None) => Some(self.usual(owner)?),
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
        self.mapped
            .keys()
            .filter(|name| self.names.keys().all(|used| used.to_lowercase() != **name))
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
            Owner::Folder(folder) if folder.exists() => store.project(&place::of(folder)),
            Owner::Folder(folder) => match store.project_called(&folder.to_string_lossy())? {
                Some(project) => Ok(project),
                None => store.project_for(&folder.to_string_lossy()),
            },
            Owner::Named(name) => {
                // So that it can be found by its name.
                here()?;
                store.project_called(name)?.map_or_else(|| store.project_for(name), Ok)
            }
        }
    }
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
