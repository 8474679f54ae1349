//! Projects, and the spaces that each one sees.

mod exported;
mod foreign;
mod identity;
mod known;
mod pause;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use foreign::{short_name, slug};

use crate::{Fact, Scope, Store};

/// What the file system says about a folder. The caller looks; the store decides the project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The top of the checkout, or the folder itself outside a repository.
    pub checkout: PathBuf,
    /// The folder, relative to `checkout`.
    pub subfolder: PathBuf,
    /// The main checkout, which all worktrees share.
    pub root: PathBuf,
    pub is_repository: bool,
    /// The URL of the remote `origin`, normalised.
    pub origin: Option<String>,
    /// When the git folder was made. It tells a renamed remote from another clone at the same path.
    pub born: Option<Timestamp>,
    pub branch: Option<String>,
}

impl Place {
    /// A folder that is in no repository.
    pub fn plain(folder: &Path) -> Self {
        Self { checkout: folder.into(), root: folder.into(), ..Self::default() }
    }

    pub fn folder(&self) -> PathBuf {
        self.checkout.components().chain(self.subfolder.components()).collect()
    }

    /// With forward slashes, as facts name it.
    pub(crate) fn subfolder_name(&self) -> String {
        self.subfolder.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    /// The branch, as it is stored.
    pub(crate) fn branch_name(&self) -> Option<String> {
        self.branch.as_deref().map(|branch| crate::redact(branch).into())
    }

    /// The branch, unless it is one that everything happens on.
    pub(crate) fn topic_branch(&self) -> Option<&str> {
        self.branch
            .as_deref()
            .filter(|branch| !matches!(*branch, "main" | "master" | "trunk" | "develop" | "dev"))
    }

    /// The same folder in the main checkout, so that a link or a pause covers every worktree.
    fn main_folder(&self) -> PathBuf {
        self.root.components().chain(self.subfolder.components()).collect()
    }
}

/// A project, as seen from one place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Project {
    pub name: String,
    pub place: Place,
    pub(crate) id: i64,
    /// Oldest first. Two projects that turned out to be one keep the spaces of both.
    spaces: Vec<(i64, Scope)>,
    pauses: Vec<Range<Timestamp>>,
}

impl Project {
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.id == other.id
    }

    /// Where new facts of `scope` go. History is personal.
    pub(crate) fn space(&self, scope: Scope) -> i64 {
        self.spaces.iter().find(|space| space.1 == scope).unwrap_or(&self.spaces[0]).0
    }

    pub(crate) fn is_global(&self, space: i64) -> bool {
        self.spaces.contains(&(space, Scope::Global))
    }

    /// As a server has it: facts of every scope go to the shared space.
    pub(crate) fn shared_only(mut self) -> Self {
        self.spaces.retain(|space| space.1 == Scope::Project);
        self
    }

    /// A server's has none.
    pub(crate) fn has_checkout(&self) -> bool {
        self.spaces.iter().any(|space| space.1 == Scope::Personal)
    }

    pub(crate) fn spaces(&self) -> impl Iterator<Item = i64> {
        self.spaces.iter().map(|space| space.0)
    }

    /// More than one once projects have turned out to be the same.
    #[doc(hidden)]
    pub fn memories(&self) -> usize {
        self.spaces_of(Scope::Project).count()
    }

    pub(crate) fn spaces_of(&self, scope: Scope) -> impl Iterator<Item = i64> {
        self.spaces.iter().filter(move |space| space.1 == scope).map(|space| space.0)
    }

    pub(crate) fn has(&self, fact: &Fact) -> bool {
        self.spaces().any(|space| space == fact.filing.space)
    }

    /// A condition for SQL: the row is in one of this project's spaces.
    pub(crate) fn holds(&self) -> String {
        format!(
            "space IN ({})",
            self.spaces().map(|space| space.to_string()).collect::<Vec<_>>().join(", ")
        )
    }
}

impl Store {
    /// The name of the project that each space belongs to.
    pub(crate) fn project_name(&self, space: i64) -> Result<Option<String>> {
        self.memory.value(
            "SELECT name FROM projects JOIN spaces ON project = projects.id WHERE spaces.id = ?",
            [space],
        )
    }

    fn create_project(&self, name: &str) -> Result<i64> {
        let id = self
            .memory
            .insert("INSERT INTO projects (name) VALUES (?)", [name])?
            .context("no project was made")?;
        self.memory.run(
            "INSERT INTO spaces (project, scope) VALUES (?1, 'project'), (?1, 'personal')",
            [id],
        )?;
        Ok(id)
    }

    pub(crate) fn load_project(&self, id: i64, place: &Place) -> Result<Project> {
        let sql = "SELECT id, scope FROM spaces WHERE project = ? OR project IS NULL ORDER BY id";
        let spaces: Vec<(i64, Scope)> = self.memory.rows(sql, [id], |row| row.try_into())?;
        let is_whole = [Scope::Project, Scope::Personal, Scope::Global]
            .iter()
            .all(|scope| spaces.iter().any(|space| space.1 == *scope));
        let name =
            self.memory.value("SELECT name FROM projects WHERE id = ?", [id])?.filter(|_| is_whole);
        let name = name.context(
            "the store has lost a project's rows; `crosslore doctor` says how to recover",
        )?;
        Ok(Project { name, place: place.clone(), id, spaces, pauses: self.pauses(id, place)? })
    }
}
