//! Who may manage what: the host everything, and an admin the workspace of their key's project.

use anyhow::Result;
use crosslore_memory::team::admin::{ProjectRecord, is_same_name};
use crosslore_memory::team::wire::{Member, Role};

use super::sql::{Sql, values};
use super::{Actor, Deed, Trail, audit};
use crate::problem::Problem;

pub struct Authority(Option<Member>);

impl Authority {
    /// Whoever can open the database.
    pub const HOST: Self = Self(None);

    pub(crate) fn of(member: &Member) -> Result<Self, Problem> {
        if member.role < Role::Admin {
            let role = member.role;
            let message =
                format!("this takes an admin's key, and yours is a {role}'s; ask an admin");
            return Err(Problem::forbidden(message));
        }
        Ok(Self(Some(member.clone())))
    }

    pub(super) fn member(&self) -> Option<&Member> {
        self.0.as_ref()
    }

    /// The only one within reach, unless all are.
    pub(super) fn workspace(&self) -> Option<&str> {
        self.member().map(|admin| admin.workspace.as_str())
    }

    /// It says the same whether or not the workspace exists.
    pub(super) fn check_reach(&self, workspace: Option<&str>) -> Result<(), Problem> {
        match self.workspace().zip(workspace) {
            Some((own, named)) if !is_same_name(own, named) => {
                let message = format!(
                    "this key manages the workspace {own} and no other; ask whoever runs the server"
                );
                Err(Problem::forbidden(message).about("workspace"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn projects(&self, sql: &mut dyn Sql) -> Result<Vec<ProjectRecord>> {
        let query = "SELECT id, name, workspace, founder FROM projects
                     WHERE workspace = coalesce($1, workspace) ORDER BY workspace, name";
        sql.rows(query, &values![self.workspace()], |row| {
            let (id, name, workspace) = (row.text()?, row.text()?, row.text()?);
            Ok(ProjectRecord { id, name, workspace, founder: row.optional_text()? })
        })
    }

    /// Puts what it did in the audit log of the project with this id.
    pub(super) fn record(
        &self,
        sql: &mut dyn Sql,
        project: &str,
        action: &'static str,
        subject: String,
    ) -> Result<()> {
        let actor = self.member().map_or_else(Actor::host, Actor::from);
        audit::record(sql, &Trail::of_project(project), &[Deed { actor, action, subject }])
    }
}
