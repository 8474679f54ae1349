//! Manages a team server: on its host through the database, or from anywhere with an admin's key.

#[cfg(feature = "server")]
mod host;
mod remote;
pub mod witness;

use anyhow::{Context, Result, ensure};
use crosslore_memory::team::admin::{
    AuditPage, Findings, IssuedKey, KeyRecord, NewKey, NewRules, ProjectRecord, TeamRules,
    is_same_name,
};

use crate::home::Home;
use crate::team::{Client, Key, Membership, Server};
use crate::terminal::hint;
#[cfg(feature = "server")]
use host::open as open_ledger;

pub trait Admin {
    fn create_key(&self, new: &NewKey) -> Result<IssuedKey>;
    fn keys(&self) -> Result<Vec<KeyRecord>>;
    /// `id` is hex digits.
    fn revoke_key(&self, id: &str) -> Result<KeyRecord>;
    fn projects(&self) -> Result<Vec<ProjectRecord>>;
    fn move_project(&self, project: &str, from: Option<&str>, to: &str) -> Result<ProjectRecord>;
    fn rules(&self, workspace: Option<&str>) -> Result<TeamRules>;
    fn set_rules(&self, new: &NewRules) -> Result<TeamRules>;
    /// With no project's id: the host's log of what belongs to no project, or an admin's own.
    fn audit(&self, project: Option<&str>, after: i64, limit: usize) -> Result<AuditPage>;
    fn verify(&self) -> Result<Findings>;
    fn is_host(&self) -> bool;
}

// Which server a command is about. clap would take a doc comment for the command's own.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Which server (by default this project's, or the one hosted here)")]
pub struct Target {
    /// The server's address; the key is asked for, or read from CROSSLORE_KEY
    #[arg(long, value_name = "URL", conflicts_with = "db")]
    server: Option<String>,
    /// Allow plain HTTP beyond this machine
    #[arg(long, requires = "server")]
    allow_http: bool,
    /// The server's postgres:// URL [default: CROSSLORE_DB]
    #[arg(long, value_name = "URL")]
    db: Option<String>,
}

impl Target {
    pub fn open(&self, home: &Home) -> Result<Box<dyn Admin>> {
        self.find(home)?.with_context(|| {
            format!(
                "this project has joined no team, and {} holds no server's data; name a server \
                 with --server, or its database with --db",
                home.folder().display()
            )
        })
    }

    /// If there is no server, this is the host of a new one.
    pub fn open_or_create(&self, home: &Home) -> Result<Box<dyn Admin>> {
        if let Some(admin) = self.find(home)? {
            return Ok(admin);
        }
        let admin = open_ledger(home, None, true)?.context("the server's data was not created")?;
        hint!(
            "Set up a server's data in {}, for `crosslore serve`. For a server that runs \
             elsewhere, add --server.",
            home.folder().display()
        );
        Ok(admin)
    }

    /// The server that `--server` names.
    pub fn remote(&self) -> Result<Option<Client>> {
        let Some(url) = &self.server else { return Ok(None) };
        Ok(Some(Client::new(&Server::parse(url, self.allow_http)?, &Key::ask()?)))
    }

    /// The server whose database is named, or lies in the data folder.
    pub fn hosted(&self, home: &Home) -> Result<Option<Box<dyn Admin>>> {
        open_ledger(home, database_url(self.db.as_deref()).as_deref(), false)
    }

    fn find(&self, home: &Home) -> Result<Option<Box<dyn Admin>>> {
        if let Some(client) = self.remote()? {
            return Ok(Some(Box::new(client)));
        }
        let hosted = self.hosted(home)?;
        let membership =
            if database_url(self.db.as_deref()).is_some() { None } else { joined_here(home)? };
        let Some(Membership { server, key, member, .. }) = membership else { return Ok(hosted) };
        // Whoever has joined their own server is still its host.
        if let Some(hosted) = hosted
            && hosted.projects()?.iter().any(|project| project.id == member.project_id)
        {
            return Ok(Some(hosted));
        }
        Ok(Some(Box::new(Client::new(&server, &Key::from_environment()?.unwrap_or(key)))))
    }
}

/// From `--db`, or else the environment.
pub fn database_url(flag: Option<&str>) -> Option<String> {
    let url = flag.map(String::from).or_else(|| std::env::var("CROSSLORE_DB").ok());
    url.filter(|url| !url.is_empty())
}

#[cfg(not(feature = "server"))]
fn open_ledger(_: &Home, url: Option<&str>, creates: bool) -> Result<Option<Box<dyn Admin>>> {
    ensure!(
        url.is_none() && !creates,
        "this build has no server, so it cannot open one's database; name a running one with \
         --server"
    );
    Ok(None)
}

/// A machine that has joined no team is not given a store for asking.
pub fn joined_here(home: &Home) -> Result<Option<Membership>> {
    if Membership::all(home)?.is_empty() {
        return Ok(None);
    }
    let (store, project) = home.here()?;
    Membership::of(home, &store, &project)
}

// Narrows a list to some of the projects.
#[derive(clap::Args)]
pub struct Selection {
    /// Only this project
    #[arg(long)]
    project: Option<String>,
    /// Only this workspace
    #[arg(long)]
    workspace: Option<String>,
}

impl Selection {
    pub fn is_all(&self) -> bool {
        self.project.is_none() && self.workspace.is_none()
    }

    pub fn projects(&self, admin: &dyn Admin) -> Result<Vec<ProjectRecord>> {
        let fits = |wanted: &Option<String>, name: &str| {
            wanted.as_ref().is_none_or(|wanted| is_same_name(wanted, name))
        };
        let mut selected = admin.projects()?;
        selected.retain(|it| fits(&self.project, &it.name) && fits(&self.workspace, &it.workspace));
        ensure!(
            self.is_all() || !selected.is_empty(),
            "there is no such project or workspace; `crosslore workspace list` shows them"
        );
        Ok(selected)
    }
}
