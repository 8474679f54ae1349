//! Over HTTP, as far as the key reaches.

use anyhow::{Result, bail, ensure};
use crosslore_memory::team::admin::{
    AuditPage, Findings, IssuedKey, KeyRecord, Listing, NewKey, NewRules, ProjectRecord, TeamRules,
    is_same_name,
};
use crosslore_memory::team::wire::Member;

use super::{Admin, witness};
use crate::team::Client;

impl Admin for Client {
    fn create_key(&self, new: &NewKey) -> Result<IssuedKey> {
        Ok(self.post("/v1/keys", new)?)
    }

    fn keys(&self) -> Result<Vec<KeyRecord>> {
        Ok(self.get::<Listing<_>>("/v1/keys")?.results)
    }

    fn revoke_key(&self, id: &str) -> Result<KeyRecord> {
        Ok(self.delete(&format!("/v1/keys/{id}"))?)
    }

    fn projects(&self) -> Result<Vec<ProjectRecord>> {
        Ok(self.get::<Listing<_>>("/v1/projects")?.results)
    }

    fn move_project(&self, _: &str, _: Option<&str>, _: &str) -> Result<ProjectRecord> {
        bail!("no key manages two workspaces, so a project is moved on the server's host")
    }

    fn rules(&self, named: Option<&str>) -> Result<TeamRules> {
        let Member { workspace, rules, .. } = self.member()?;
        ensure!(
            named.is_none_or(|named| is_same_name(named, &workspace)),
            "this key belongs to the workspace {}; leave --workspace out",
            self.tame(&workspace)
        );
        Ok(TeamRules { workspace, rules })
    }

    fn set_rules(&self, new: &NewRules) -> Result<TeamRules> {
        Ok(self.put("/v1/rules", new)?)
    }

    fn audit(&self, project: Option<&str>, after: i64, limit: usize) -> Result<AuditPage> {
        let project = project.map(|id| format!("&project={id}")).unwrap_or_default();
        Ok(self.get(&format!("/v1/audit?after={after}&limit={limit}{project}"))?)
    }

    fn verify(&self) -> Result<Findings> {
        witness::verify(self, None)
    }

    fn is_host(&self) -> bool {
        false
    }
}
