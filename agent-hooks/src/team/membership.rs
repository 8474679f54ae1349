//! This machine's ties to team servers, in the one file that holds their keys.
//!
//! The store knows a membership only by its id, which goes with the project through links and
//! merges. A store that has never heard of it, such as an old backup, is matched by the folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use crosslore_memory::team::wire::Member;
use crosslore_memory::team::{Channel, Terms};
use crosslore_memory::{Place, Project, Scope, Store};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::seal::Seal;
use super::{Attempt, Client, Code, Key, Server, hex, random_hex};
use crate::admin::witness;
use crate::config::{self, Config};
use crate::home::{Home, replace_file};
use crate::state::State;
use crate::terminal::read_text;
use crate::{place, rules};

#[derive(Clone, Serialize, Deserialize)]
pub struct Membership {
    pub id: String,
    pub server: Server,
    pub key: Key,
    /// As the server last told it.
    pub member: Member,
    /// Where `join` ran, and the remote there.
    pub folder: PathBuf,
    pub origin: Option<String>,
    /// How many memories the project was made of then.
    pub memories: usize,
    /// The person has said that this remote is rightly not the team's.
    pub is_fork: bool,
    /// With one, personal and global facts sync too.
    pub code: Option<Code>,
    /// The team's rules go into the agents' global files too.
    #[serde(default)]
    pub adopts_rules: bool,
}

impl Membership {
    pub fn new(server: Server, key: Key, member: Member, project: &Project) -> Result<Self> {
        let (id, place, memories) = (random_hex::<8>()?, &project.place, project.memories());
        let (folder, origin) = (place.folder(), place.origin.clone());
        let (is_fork, code, adopts_rules) = Default::default();
        Ok(Self { id, server, key, member, folder, origin, memories, is_fork, code, adopts_rules })
    }

    pub fn file(home: &Home) -> PathBuf {
        home.folder().join("teams.json")
    }

    pub fn all(home: &Home) -> Result<Vec<Self>> {
        let path = Self::file(home);
        let text = match read_text(&path) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                return Ok(Vec::new());
            }
            text => text.with_context(|| format!("could not read {}", path.display()))?,
        };
        // The parser's own message could quote a key.
        serde_json::from_str(&text).ok().with_context(|| {
            format!("{} is damaged; remove it, and run `crosslore join` again", path.display())
        })
    }

    pub fn of(home: &Home, store: &Store, project: &Project) -> Result<Option<Self>> {
        Ok(Self::all_of(home, store, project)?.into_iter().next())
    }

    /// There are several only after joined projects have turned out to be one.
    pub fn all_of(home: &Home, store: &Store, project: &Project) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for membership in Self::all(home)? {
            let is_its = match store.is_member(project, &membership.id)? {
                Some(is_its) => is_its,
                None => membership.project(store)?.is_some_and(|it| it.is_same_as(project)),
            };
            found.extend(is_its.then_some(membership));
        }
        Ok(found)
    }

    /// None if the store does not know it, and its folder is gone or holds another repository.
    pub fn project(&self, store: &Store) -> Result<Option<Project>> {
        let place = place::of(&self.folder);
        match store.joined_project(&self.id, &place)? {
            None if self.folder.is_dir() && place.origin == self.origin => {
                store.project(&place).map(Some)
            }
            project => Ok(project),
        }
    }

    pub fn client(&self) -> Client {
        Client::new(&self.server, &self.key)
    }

    /// Whether the key's project was first joined from another remote than that of `place`.
    pub fn is_mismatched(&self, place: &Place) -> bool {
        let origins = origin_hash(place, &self.member).zip(self.member.origin.clone());
        let is_fork = self.is_fork && place.origin == self.origin;
        !is_fork && origins.is_some_and(|(here, there)| here != there)
    }

    pub fn scopes(&self) -> &'static [Scope] {
        match self.code {
            Some(_) => &[Scope::Project, Scope::Personal, Scope::Global],
            None => &[Scope::Project],
        }
    }

    pub fn channels<'a>(
        &self,
        home: &Home,
        store: &'a Store,
        project: &'a Project,
    ) -> Result<Vec<Channel<'a>>> {
        self.scopes().iter().map(|&scope| self.channel(home, store, project, scope)).collect()
    }

    pub(super) fn channel<'a>(
        &self,
        home: &Home,
        store: &'a Store,
        project: &'a Project,
        scope: Scope,
    ) -> Result<Channel<'a>> {
        let config = Config::load(home);
        // What has left cannot be called back, and a faulty line may be this very setting.
        let is_reviewed =
            config.text(&config::SHARE).map_or(!config.faults.is_empty(), |it| it == "reviewed");
        let terms = Terms { member: self.member.clone(), is_reviewed, home: dirs::home_dir() };
        Channel::find(store, project, &self.id, scope, terms)
    }

    pub(super) fn seal(&self, scope: Scope) -> Result<Option<Seal>> {
        let code = self.code.as_ref().filter(|_| scope != Scope::Project);
        code.map(|code| code.seal(&self.member, scope)).transpose()
    }

    pub(super) fn lock_name(&self) -> String {
        format!("sync-{}", self.id)
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        change(home, |all| match all.iter_mut().find(|it| it.id == self.id) {
            Some(old) => *old = self.clone(),
            None => all.push(self.clone()),
        })
    }

    /// Keeps what the server now says of this key.
    pub fn refresh(&mut self, home: &Home, member: Member) -> Result<()> {
        if member == self.member {
            return Ok(());
        }
        self.member = member;
        change(home, |all| {
            let same = all.iter_mut().filter(|it| it.id == self.id && it.key == self.key);
            same.for_each(|it| it.member = self.member.clone());
            // Or two projects of one workspace would put two versions in the agents' files.
            let Member { workspace, rules, .. } = &self.member;
            let siblings = all
                .iter_mut()
                .filter(|it| it.server == self.server && it.member.workspace == *workspace);
            siblings.for_each(|it| it.member.rules = rules.clone());
        })?;
        // The briefing has them in any case, and `doctor` says what is wrong with a file.
        let _ = rules::spread_adopted(home);
        Ok(())
    }

    /// Waits for a sync that is under way, so that nothing leaves afterwards.
    pub fn end(&self, home: &Home, store: &Store) -> Result<()> {
        let _lock = State::lock(home, &self.lock_name())?;
        change(home, |all| all.retain(|it| it.id != self.id))?;
        Attempt::remove(home, self);
        witness::forget(home, self);
        store.close_channels(&self.id)?;
        rules::spread_adopted(home)
    }
}

/// A remote on this machine says nothing of the project, since each clone has another.
pub fn origin_hash(place: &Place, member: &Member) -> Option<String> {
    let origin = place.origin.as_ref().filter(|origin| !Path::new(origin).is_absolute())?;
    Some(hex(&Sha256::digest(format!("{} {origin}", member.project_id))))
}

fn change(home: &Home, change: impl FnOnce(&mut Vec<Membership>)) -> Result<()> {
    let _lock = State::lock(home, "teams")?;
    let (path, mut all) = (Membership::file(home), Membership::all(home)?);
    change(&mut all);
    if all.is_empty() && path.exists() {
        return fs::remove_file(&path)
            .with_context(|| format!("could not remove {}", path.display()));
    }
    replace_file(&path, &serde_json::to_string_pretty(&all)?)
}
