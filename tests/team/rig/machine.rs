//! A member's machine: a throwaway home with one checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use serde_json::Value;

use super::Team;
use crate::support::{Chat, Sandbox, files_holding, succeed, texts};

pub struct Machine {
    pub sandbox: Sandbox,
    pub app: PathBuf,
}

impl Machine {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        Self { app: sandbox.repository("work/app"), sandbox }
    }

    /// It has joined the project `app`, with a key of its own.
    #[track_caller]
    pub fn of(team: &Team, user: &str, role: &str) -> Self {
        let machine = Self::new();
        succeed(machine.join(&team.node.url, &team.key("app", user, role), &[]));
        machine
    }

    pub fn join(&self, url: &str, key: &str, flags: &[&str]) -> Output {
        let mut command = self.sandbox.command(self.sandbox.binary(), &self.app);
        command.args(["join", url]).args(flags).env("CROSSLORE_KEY", key).output().unwrap()
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        self.sandbox.run(&self.app, args)
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.sandbox.json(&self.app, args)
    }

    /// Saves a project fact, and gives its id.
    #[track_caller]
    pub fn add(&self, text: &str) -> String {
        self.run(&["add", text, "--scope", "project"]).trim().into()
    }

    #[track_caller]
    pub fn sync(&self) -> Value {
        self.json(&["sync"])
    }

    #[track_caller]
    pub fn facts(&self) -> Vec<Value> {
        self.sandbox.facts(&self.app)
    }

    /// Of the active facts, sorted.
    #[track_caller]
    pub fn texts(&self) -> Vec<String> {
        texts(&self.facts())
    }

    pub fn chat(&self) -> Chat<'_> {
        Chat::new(&self.sandbox, &self.app)
    }

    /// Whether the bytes of any file in the data folder hold `text`.
    pub fn holds(&self, text: &str) -> bool {
        !files_holding(&self.sandbox.data(), text).is_empty()
    }

    /// Outside the data folder.
    pub fn back_up(&self) -> PathBuf {
        self.run(&["backup", self.sandbox.folder("copies").to_str().unwrap()]).trim().into()
    }

    pub fn restore(&self, backup: &Path) {
        self.run(&["backup", "--restore", backup.to_str().unwrap()]);
        fs::remove_dir_all(self.sandbox.data().join("backups")).unwrap();
    }

    /// Makes the last sync old.
    pub fn let_time_pass(&self) {
        for entry in fs::read_dir(self.sandbox.data().join("state")).unwrap().flatten() {
            let name = entry.file_name().into_string().unwrap();
            if name.starts_with("sync-") && name.ends_with(".json") {
                fs::remove_file(entry.path()).unwrap();
            }
        }
    }

    /// Changes the store behind its back.
    pub fn tamper(&self, sql: &str) {
        let file = self.sandbox.data().join("memory.db");
        rusqlite::Connection::open(file).unwrap().execute_batch(sql).unwrap();
    }
}

pub fn sync_all(machines: &[&Machine]) {
    machines.iter().for_each(|machine| drop(machine.sync()));
}
