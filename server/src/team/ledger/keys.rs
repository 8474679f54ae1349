//! Keys. Each is 160 random bits, so a plain hash is enough to keep it by.

use anyhow::Result;
use crosslore_memory::team::admin::{IssuedKey, KeyRecord, NewKey, is_same_name, key_id};
use crosslore_memory::team::wire::{KEY_PREFIX, Member};

use super::projects::{self, name};
use super::sql::{Row, Sql, values};
use super::{Authority, Deed, Ledger, Trail, audit, now, random, sha256_hex, timestamp};
use crate::problem::Problem;

pub(super) const CREATE: &str = "key.create";
pub(super) const REVOKE: &str = "key.revoke";
pub(super) const ORIGIN: &str = "project.origin";
pub(super) const SELECT_MEMBERS: &str =
    "SELECT keys.id, person, role, projects.name, projects.id, workspace, rules, origin, revoked_at
     FROM keys JOIN projects ON projects.id = project JOIN workspaces ON workspaces.name = workspace";

impl Ledger {
    /// Makes the project too, if it is new. The key is never seen again.
    pub fn create_key(&self, authority: &Authority, new: &NewKey) -> Result<IssuedKey> {
        let (user, project) = (name("user", &new.user)?, name("project", &new.project)?);
        let workspace = new.workspace.as_ref().map(|it| name("workspace", it)).transpose()?;
        let (key, role, workspace) =
            (format!("{KEY_PREFIX}{}", random(20)?), new.role, workspace.as_deref());
        self.administer(|sql| {
            let (project, new_project) = match projects::find(sql, authority, &project, workspace)?
            {
                Some(project) => (project, false),
                None => (projects::create(sql, authority, &project, workspace)?, true),
            };
            // A person's facts are theirs by the exact name, so its first spelling stays.
            let query = "SELECT DISTINCT person FROM keys WHERE project = $1";
            let people = sql.rows(query, &values![&project.id], |row| row.text())?;
            let user = people.into_iter().find(|it| is_same_name(it, &user)).unwrap_or(user);
            let (id, at) = (key_id(&key), now());
            let row = values![&id, &sha256_hex(&key), &project.id, &user, role.as_str(), at];
            sql.insert("keys (id, hash, project, person, role, created_at)", &[row])?;
            authority.record(sql, &project.id, CREATE, subject(&id, &user, role.as_str()))?;
            let (project, workspace, created_at) = (project.name, project.workspace, timestamp(at));
            let record =
                KeyRecord { id, user, role, project, workspace, created_at, revoked_at: None };
            Ok(IssuedKey { key, record, new_project })
        })
    }

    /// Revoked ones too.
    pub fn keys(&self, authority: &Authority) -> Result<Vec<KeyRecord>> {
        Ok(self.read(|sql| keys(sql, authority))?.into_iter().map(|(_, key)| key).collect())
    }

    /// `id` may be cut short. To revoke a key twice changes nothing.
    pub fn revoke_key(&self, authority: &Authority, id: &str) -> Result<KeyRecord> {
        let start = id.trim().to_lowercase();
        self.administer(|sql| {
            let mut found = keys(sql, authority)?;
            found.retain(|(_, key)| !start.is_empty() && key.id.starts_with(&start));
            if found.len() > 1 {
                let message = format!("{} keys' ids begin so; give more of it", found.len());
                return Err(Problem::invalid("id", message).into());
            }
            let (project, mut key) = found.pop().ok_or_else(|| {
                Problem::not_found("no key has that id; `crosslore key list` shows them")
                    .about("id")
            })?;
            if key.revoked_at.is_none() {
                let (at, subject) = (now(), subject(&key.id, &key.user, key.role.as_str()));
                sql.run("UPDATE keys SET revoked_at = $1 WHERE id = $2", &values![at, &key.id])?;
                authority.record(sql, &project, REVOKE, subject)?;
                key.revoked_at = Some(timestamp(at));
            }
            Ok(key)
        })
    }

    /// Whose key this is, and whether it was revoked.
    pub(crate) fn member(&self, key: &str) -> Result<Option<(Member, bool)>> {
        let query = format!("{SELECT_MEMBERS} WHERE hash = $1");
        self.read(|sql| sql.row(&query, &values![&sha256_hex(key)], read_member))
    }

    /// Sets the origin of the member's project, unless it has one, and gives the one that holds.
    pub(crate) fn set_origin(&self, member: &Member, origin: &str) -> Result<String> {
        let (set, get) = (
            "UPDATE projects SET origin = $1 WHERE id = $2 AND origin IS NULL RETURNING id",
            "SELECT origin FROM projects WHERE id = $1",
        );
        self.write(|sql| {
            if !sql.query(set, &values![origin, &member.project_id])?.is_empty() {
                let deed = Deed { actor: member.into(), action: ORIGIN, subject: origin.into() };
                audit::record(sql, &Trail::of_project(&member.project_id), &[deed])?;
            }
            Ok(sql.row(get, &values![&member.project_id], |row| row.text())?.unwrap_or_default())
        })
    }
}

/// With whether the key was revoked.
pub(super) fn read_member(row: &mut Row) -> Result<(Member, bool)> {
    let member = Member {
        key: row.text()?,
        user: row.text()?,
        role: row.text()?.parse()?,
        project: row.text()?,
        project_id: row.text()?,
        workspace: row.text()?,
        rules: row.text()?,
        origin: row.optional_text()?,
    };
    Ok((member, row.optional_integer()?.is_some()))
}

/// Those within reach, each with its project's id.
fn keys(sql: &mut dyn Sql, authority: &Authority) -> Result<Vec<(String, KeyRecord)>> {
    let query = "SELECT project, keys.id, person, role, name, workspace, created_at, revoked_at
                 FROM keys JOIN projects ON projects.id = project
                 WHERE workspace = coalesce($1, workspace)
                 ORDER BY workspace, name, created_at, keys.id";
    sql.rows(query, &values![authority.workspace()], |row| {
        let project = row.text()?;
        let key = KeyRecord {
            id: row.text()?,
            user: row.text()?,
            role: row.text()?.parse()?,
            project: row.text()?,
            workspace: row.text()?,
            created_at: timestamp(row.integer()?),
            revoked_at: row.optional_integer()?.map(timestamp),
        };
        Ok((project, key))
    })
}

pub(super) fn subject(id: &str, user: &str, role: &str) -> String {
    format!("{id} for {user} as {role}")
}
