//! Projects, and the workspaces that group them. Only the host makes a workspace.

use anyhow::{Context, Result, ensure};
use crosslore_memory::find_secret;
use crosslore_memory::team::admin::{ProjectRecord, TeamRules, is_same_name};
use crosslore_memory::team::wire::is_name;

use super::sql::{Sql, values};
use super::{Authority, Ledger, random, rules};
use crate::problem::Problem;

pub(super) const CREATE: &str = "project.create";
pub(super) const MOVE: &str = "project.move";
/// That an admin can bring a workspace to. Each costs every node a mirror.
const MAX_PROJECTS: usize = 1000;

impl Ledger {
    pub fn projects(&self, authority: &Authority) -> Result<Vec<ProjectRecord>> {
        self.read(|sql| authority.projects(sql))
    }

    /// For the host alone, since it changes who manages both workspaces. `to` is made if it is new.
    pub fn move_project(
        &self,
        project: &str,
        from: Option<&str>,
        to: &str,
    ) -> Result<ProjectRecord> {
        let (host, project, to) =
            (&Authority::HOST, name("project", project)?, name("workspace", to)?);
        self.administer(|sql| {
            let mut moved = find(sql, host, &project, from)?.with_context(|| {
                format!(
                    "there is no project {project} to move; `crosslore workspace list` shows them"
                )
            })?;
            let TeamRules { workspace, rules } = open_workspace(sql, &to)?;
            if moved.workspace != workspace {
                ensure!(
                    find(sql, host, &project, Some(&workspace))?.is_none(),
                    "{workspace} has a project called {project} already; choose another workspace"
                );
                let query = "UPDATE projects SET workspace = $1 WHERE id = $2";
                sql.run(query, &values![&workspace, &moved.id])?;
                host.record(sql, &moved.id, MOVE, subject(&moved.name, &workspace))?;
                host.record(sql, &moved.id, rules::SET, rules::subject(&rules))?;
                moved.workspace = workspace;
            }
            Ok(moved)
        })
    }
}

/// A name as typed, with its blanks put right. A bad one is not repeated, since it may be a key.
pub(super) fn name(field: &str, typed: &str) -> Result<String, Problem> {
    let words: Vec<_> = typed.split([' ', '\u{a0}']).filter(|word| !word.is_empty()).collect();
    let name = words.join(" ").trim().to_owned();
    // A user's name is part of their spaces' names.
    let (slash, stand_in) = if field == "user" { ("", "/") } else { (" /", "-") };
    let fault = match find_secret(&name) {
        Some(secret) => format!("looks like {secret}; give a name"),
        None if is_name(&name.replace('/', stand_in)) => return Ok(name),
        None => format!(
            "must have 1 to 100 characters: a letter or digit, and then those, spaces and \
             . ' _ - @ +{slash}"
        ),
    };
    Err(Problem::invalid(field, format!("the {field}'s name {fault}")))
}

pub(super) fn find(
    sql: &mut dyn Sql,
    authority: &Authority,
    name: &str,
    workspace: Option<&str>,
) -> Result<Option<ProjectRecord>> {
    authority.check_reach(workspace)?;
    let mut found = authority.projects(sql)?;
    found.retain(|project| is_same_name(&project.name, name));
    if let Some(workspace) = workspace.or(authority.workspace()) {
        return Ok(found.into_iter().find(|project| is_same_name(&project.workspace, workspace)));
    }
    // Or an admin could take a name early, and be given the people who were meant for another.
    let hosts: Vec<_> = found.iter().filter(|project| project.founder.is_none()).collect();
    let workspaces: Vec<_> = found.iter().map(|project| project.workspace.as_str()).collect();
    ensure!(
        hosts.len() == 1 || found.is_empty(),
        "there is a project {name} in the workspace {}, which may not be the one that you mean; \
         name a workspace with --workspace",
        workspaces.join(" and in ")
    );
    Ok(hosts.first().copied().cloned())
}

/// With no workspace named it gets a new one, which is beyond an admin.
pub(super) fn create(
    sql: &mut dyn Sql,
    authority: &Authority,
    name: &str,
    workspace: Option<&str>,
) -> Result<ProjectRecord> {
    let workspace = match (workspace, authority.workspace()) {
        (None, None) => unused_workspace(sql, name)?,
        (None, Some(own)) => {
            let message = format!(
                "the workspace {own} has no project {name}; to make one there, give the workspace \
                 too (--workspace)"
            );
            return Err(Problem::forbidden(message).about("project").into());
        }
        (Some(_), Some(own)) if authority.projects(sql)?.len() >= MAX_PROJECTS => {
            let message = format!("{own} has {MAX_PROJECTS} projects; only the host can add more");
            return Err(Problem::too_large("project", message).into());
        }
        (Some(named), _) => named.into(),
    };
    let TeamRules { workspace, rules } = open_workspace(sql, &workspace)?;
    let (id, founder) = (random(12)?, authority.member().map(|admin| admin.user.clone()));
    let row = values![&id, name, &workspace, founder.as_deref()];
    sql.insert("projects (id, name, workspace, founder)", &[row])?;
    authority.record(sql, &id, CREATE, subject(name, &workspace))?;
    if !rules.is_empty() {
        authority.record(sql, &id, rules::SET, rules::subject(&rules))?;
    }
    Ok(ProjectRecord { id, name: name.into(), workspace, founder })
}

pub(super) fn subject(project: &str, workspace: &str) -> String {
    format!("{project} in the workspace {workspace}")
}

/// One that has lost its projects stays, with its rules.
pub(super) fn workspace(sql: &mut dyn Sql, name: &str) -> Result<Option<TeamRules>> {
    let names = sql.rows("SELECT name FROM workspaces", &[], |row| row.text())?;
    let Some(workspace) = names.into_iter().find(|it| is_same_name(it, name)) else {
        return Ok(None);
    };
    let query = "SELECT rules FROM workspaces WHERE name = $1";
    sql.row(query, &values![&workspace], |row| Ok(TeamRules { workspace, rules: row.text()? }))
}

fn open_workspace(sql: &mut dyn Sql, name: &str) -> Result<TeamRules> {
    if let Some(known) = workspace(sql, name)? {
        return Ok(known);
    }
    sql.insert("workspaces (name, rules)", &[values![name, ""]])?;
    Ok(TeamRules { workspace: name.into(), rules: String::new() })
}

/// The project's own name, with a number if that is taken.
fn unused_workspace(sql: &mut dyn Sql, project: &str) -> Result<String> {
    let (mut name, mut number) = (project.to_owned(), 1);
    while workspace(sql, &name)?.is_some() {
        number += 1;
        name = format!("{project:.90}-{number}");
    }
    Ok(name)
}
