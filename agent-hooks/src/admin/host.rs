//! On a server's host, where whoever can open the database may do anything.

use anyhow::Result;
use crosslore_memory::team::admin::{
    AuditPage, Findings, IssuedKey, KeyRecord, NewKey, NewRules, ProjectRecord, TeamRules,
};
use crosslore_server::team::{Authority, Ledger};

use super::Admin;
use crate::home::Home;

pub fn open(home: &Home, url: Option<&str>, creates: bool) -> Result<Option<Box<dyn Admin>>> {
    if url.is_none() && !creates && !Ledger::is_in(home.folder()) {
        return Ok(None);
    }
    Ok(Some(Box::new(Host(Ledger::open(home.folder(), url)?))))
}

struct Host(Ledger);

impl Admin for Host {
    fn create_key(&self, new: &NewKey) -> Result<IssuedKey> {
        self.0.create_key(&Authority::HOST, new)
    }

    fn keys(&self) -> Result<Vec<KeyRecord>> {
        self.0.keys(&Authority::HOST)
    }

    fn revoke_key(&self, id: &str) -> Result<KeyRecord> {
        self.0.revoke_key(&Authority::HOST, id)
    }

    fn projects(&self) -> Result<Vec<ProjectRecord>> {
        self.0.projects(&Authority::HOST)
    }

    fn move_project(&self, project: &str, from: Option<&str>, to: &str) -> Result<ProjectRecord> {
        self.0.move_project(project, from, to)
    }

    fn rules(&self, workspace: Option<&str>) -> Result<TeamRules> {
        self.0.rules(&Authority::HOST, workspace)
    }

    fn set_rules(&self, new: &NewRules) -> Result<TeamRules> {
        self.0.set_rules(&Authority::HOST, new)
    }

    fn audit(&self, project: Option<&str>, after: i64, limit: usize) -> Result<AuditPage> {
        self.0.audit(&Authority::HOST, project, after, limit)
    }

    fn verify(&self) -> Result<Findings> {
        self.0.verify()
    }

    fn is_host(&self) -> bool {
        true
    }
}
