//! Keys. Each is 160 random bits, so a plain hash is enough to keep it by.

use anyhow::Result;
use crosslore_memory::team::wire::{KEY_PREFIX, Member, Role};

use super::sql::values;
use super::{Actor, Deed, Ledger, Trail, audit, now, random, sha256_hex};

pub struct NewKey {
    pub project: String,
    pub user: String,
    pub role: Role,
}

impl Ledger {
    /// Makes the project too, if it is new. The key is never seen again.
    pub fn create_key(
        &self,
        actor: Actor,
        NewKey { project, user, role }: &NewKey,
    ) -> Result<String> {
        let (id, key) = (random(4)?, format!("{KEY_PREFIX}{}", random(20)?));
        self.write(|sql| {
            let query =
                "INSERT INTO workspaces (name, rules) VALUES ($1, '') ON CONFLICT DO NOTHING";
            sql.run(query, &values![project])?;
            let query = "INSERT INTO projects (id, name, workspace) VALUES ($1, $2, $2)
                         ON CONFLICT (name) DO UPDATE SET name = $2 RETURNING id";
            let project =
                sql.rows(query, &values![&random(12)?, project], |row| row.text())?.remove(0);
            let row = values![&id, &sha256_hex(&key), &project, user, role.as_str(), now()];
            sql.insert("keys (id, hash, project, person, role, created_at)", &[row])?;
            let deed = Deed { actor, action: "key.create", subject: format!("{id} {user} {role}") };
            audit::record(sql, &Trail::of_project(&project), &[deed])
        })?;
        Ok(key)
    }

    /// Whose key this is, and whether it was revoked.
    pub(crate) fn member(&self, key: &str) -> Result<Option<(Member, bool)>> {
        let query = "SELECT keys.id, person, role, projects.name, projects.id, workspace, rules,
                            origin, revoked_at
                     FROM keys JOIN projects ON projects.id = project
                     JOIN workspaces ON workspaces.name = workspace WHERE hash = $1";
        self.read(|sql| {
            sql.row(query, &values![&sha256_hex(key)], |row| {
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
            })
        })
    }

    /// Sets the origin of the member's project, unless it has one, and gives the one that holds.
    pub(crate) fn set_origin(&self, member: &Member, origin: &str) -> Result<String> {
        let (set, get) = (
            "UPDATE projects SET origin = $1 WHERE id = $2 AND origin IS NULL RETURNING id",
            "SELECT origin FROM projects WHERE id = $1",
        );
        self.write(|sql| {
            if !sql.query(set, &values![origin, &member.project_id])?.is_empty() {
                let deed =
                    Deed { actor: member.into(), action: "project.origin", subject: origin.into() };
                audit::record(sql, &Trail::of_project(&member.project_id), &[deed])?;
            }
            Ok(sql.row(get, &values![&member.project_id], |row| row.text())?.unwrap_or_default())
        })
    }
}
