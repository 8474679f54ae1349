use anyhow::{Result, ensure};
use crosslore_memory::team::admin::{IssuedKey, KeyRecord, NewKey, key_id};
use crosslore_memory::team::wire::{KEY_PREFIX, Role};

use super::one_of;
use crate::admin::{Admin, Selection, Target};
use crate::home::Home;
use crate::terminal::{hint, local_day, printable, say, say_json, say_table};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Make a key, and print it once
    Create {
        /// It is made if it is new
        #[arg(long)]
        project: String,
        /// The name that their facts carry
        #[arg(long)]
        user: String,
        /// An admin manages the project's whole workspace
        #[arg(long, value_parser = one_of::<Role>(Role::WORDS), ignore_case = true)]
        role: Role,
        /// The project's workspace [default for a new project: one of its own]
        #[arg(long)]
        workspace: Option<String>,
        #[command(flatten)]
        target: Target,
    },
    /// List keys by their ids
    List {
        #[command(flatten)]
        selection: Selection,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        target: Target,
    },
    /// End a key for good, from its next request
    Revoke {
        /// Its id, the start of that, or the key itself
        id: String,
        #[command(flatten)]
        target: Target,
    },
}

pub fn run(home: &Home, action: Action) -> Result<()> {
    match action {
        Action::Create { project, user, role, workspace, target } => {
            create(&*target.open_or_create(home)?, &NewKey { project, workspace, user, role })
        }
        Action::List { selection, json, target } => list(&*target.open(home)?, &selection, json),
        Action::Revoke { id, target } => revoke(&*target.open(home)?, id.trim()),
    }
}

fn create(admin: &dyn Admin, new: &NewKey) -> Result<()> {
    let IssuedKey { key, record, new_project } = admin.create_key(new)?;
    let (project, workspace) = (printable(&record.project), printable(&record.workspace));
    if new_project {
        hint!("Made the project {project}, in the workspace {workspace}.");
    }
    hint!("Made {}. It is shown only now:", describe(&record));
    say!("{}", printable(&key));
    Ok(())
}

fn list(admin: &dyn Admin, selection: &Selection, json: bool) -> Result<()> {
    let (mut keys, projects) = (admin.keys()?, selection.projects(admin)?);
    keys.retain(|key| {
        projects.iter().any(|it| it.name == key.project && it.workspace == key.workspace)
    });
    if json {
        return say_json(&keys);
    }
    if keys.is_empty() {
        hint!("No keys yet. Make one with `crosslore key create`.");
    }
    let rows = keys.into_iter().map(|key| {
        let (role, created) = (key.role.to_string(), local_day(key.created_at));
        let revoked = key.revoked_at.map(local_day).unwrap_or_default();
        [key.id, key.user, role, key.project, key.workspace, created, revoked]
    });
    say_table(["id", "user", "role", "project", "workspace", "created", "revoked"], rows)
}

fn revoke(admin: &dyn Admin, typed: &str) -> Result<()> {
    // The key itself never goes into an address, which a proxy may log.
    let id = if typed.starts_with(KEY_PREFIX) { key_id(typed) } else { typed.into() };
    ensure!(
        !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit()),
        "that is not a key's id; `crosslore key list` shows them"
    );
    say!("Revoked {}.", describe(&admin.revoke_key(&id)?));
    Ok(())
}

fn describe(KeyRecord { id, user, role, project, .. }: &KeyRecord) -> String {
    printable(&format!("the key {id}, for {user} as {role} in {project}"))
}
