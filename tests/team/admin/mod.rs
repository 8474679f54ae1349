//! Keys, workspaces, team rules, the audit log and `verify`.

mod audit;
mod format;
mod keys;
mod matrix;
mod rules;
mod verify;
mod workspaces;

use std::path::PathBuf;

use serde_json::Value;

use super::rig::Team;
use crate::support::Sandbox;

/// A machine away from the server, with a key in its environment.
struct Remote {
    sandbox: Sandbox,
    folder: PathBuf,
    /// What names the server, until it has joined.
    server: Vec<String>,
}

impl Remote {
    fn new(team: &Team, key: &str) -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.variables.push(("CROSSLORE_KEY", key.into()));
        let folder = sandbox.folder("app");
        Self { sandbox, folder, server: vec!["--server".into(), team.node.url.clone()] }
    }

    /// The key is then only in its data folder.
    fn joined(team: &Team, key: &str) -> Self {
        let mut remote = Self { server: Vec::new(), ..Self::new(team, key) };
        remote.run(&["join", &team.node.url]);
        remote.sandbox.variables.clear();
        remote
    }

    #[track_caller]
    fn run(&self, args: &[&str]) -> String {
        self.sandbox.run(&self.folder, &self.with_server(args))
    }

    #[track_caller]
    fn refuse(&self, args: &[&str]) -> String {
        self.sandbox.refuse(&self.folder, &self.with_server(args))
    }

    #[track_caller]
    fn json(&self, args: &[&str]) -> Value {
        self.sandbox.json(&self.folder, &self.with_server(args))
    }

    fn with_server<'a>(&'a self, args: &[&'a str]) -> Vec<&'a str> {
        args.iter().copied().chain(self.server.iter().map(String::as_str)).collect()
    }
}

fn create<'a>(project: &'a str, user: &'a str, role: &'a str) -> Vec<&'a str> {
    vec!["key", "create", "--project", project, "--user", user, "--role", role]
}

fn create_in<'a>(
    workspace: &'a str,
    project: &'a str,
    user: &'a str,
    role: &'a str,
) -> Vec<&'a str> {
    [create(project, user, role), vec!["--workspace", workspace]].concat()
}

#[track_caller]
fn host_json(team: &Team, args: &[&str]) -> Value {
    team.host.json(&team.host.home(), args)
}

#[track_caller]
fn host_refuses(team: &Team, args: &[&str]) -> String {
    team.host.refuse(&team.host.home(), args)
}

#[track_caller]
fn me(team: &Team, key: &str, field: &str) -> String {
    team.get(key.trim(), "/v1/me").ok()[field].as_str().unwrap().into()
}

/// These fields of each object, with a space between them.
fn fields(objects: &Value, names: &[&str]) -> Vec<String> {
    let line = |object: &Value| {
        names.iter().map(|name| object[name].as_str().unwrap_or("-")).collect::<Vec<_>>().join(" ")
    };
    objects.as_array().unwrap().iter().map(line).collect()
}
