//! The installer at work on a throwaway home.

mod catalog;
mod commands;
mod edits;
#[cfg(unix)]
mod files;
mod inspect;
mod layouts;
mod places;
#[cfg(unix)]
mod remote;
mod round_trip;
#[cfg(unix)]
mod rules;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use crate::machine::Os;
use crate::{Machine, Plan, Target, Wiring, agent, agents, syntax};

const SETTINGS: &str = ".claude/settings.json";
const STATE: &str = ".claude.json";
const HOOKS: &str = ".codex/hooks.json";
const CONFIG: &str = ".codex/config.toml";
const OPENCODE: &str = ".config/opencode/opencode.jsonc";
const PLUGIN: &str = ".config/opencode/plugins/crosslore.js";
const AGENTS: [&str; 3] = ["claude", "codex", "opencode"];

struct Home {
    machine: Machine,
    target: Target,
    _folder: TempDir,
}

impl Home {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().canonicalize().unwrap().join("First Last");
        let target = Target {
            binary: home.join("bin/crosslore"),
            store: home.join(".local/share/crosslore"),
        };
        let machine = Machine {
            working_folder: home.clone(),
            home,
            os: Os::Linux,
            variables: Default::default(),
        };
        let home = Self { machine, target, _folder: folder };
        home.write_program("bin/crosslore", "");
        home
    }

    fn with(files: &[(&str, &str)]) -> Self {
        let home = Self::new();
        files.iter().for_each(|(file, text)| home.write(file, text));
        home
    }

    fn path(&self, file: &str) -> PathBuf {
        self.machine.home.join(file)
    }

    fn set(&mut self, variable: &str, value: impl AsRef<Path>) {
        self.machine.variables.insert(variable.into(), value.as_ref().into());
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn write_program(&self, file: &str, script: &str) -> PathBuf {
        self.write(file, &format!("#!/bin/sh\n{script}\n"));
        #[cfg(unix)]
        fs::set_permissions(self.path(file), std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
        self.path(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn value(&self, file: &str) -> Value {
        let text = self.read(file).replace('\u{feff}', "");
        match file.ends_with(".toml") {
            true => syntax::toml::parse(&text).unwrap(),
            false => syntax::json::parse(&text).unwrap().unwrap(),
        }
    }

    /// Edits a JSON file as an agent does, by writing all of it anew.
    fn rewrite(&self, file: &str, edit: impl FnOnce(&mut Value)) {
        let mut value = self.value(file);
        edit(&mut value);
        self.write(file, &format!("{value:#}"));
    }

    fn plan(&self, name: &str) -> anyhow::Result<Plan> {
        agent(name).unwrap().plan_install(&self.machine, &self.target)
    }

    fn install(&self, name: &str) -> Plan {
        let plan = self.plan(name).unwrap();
        plan.apply().unwrap();
        plan
    }

    fn uninstall(&self, name: &str) -> Plan {
        let plan = agent(name).unwrap().plan_uninstall(&self.machine, &self.target).unwrap();
        plan.apply().unwrap();
        plan
    }

    fn inspect(&self, name: &str) -> Wiring {
        agent(name).unwrap().inspect(&self.machine, &self.target)
    }

    /// Every folder (`None`) and file.
    fn contents(&self) -> BTreeMap<PathBuf, Option<String>> {
        let (mut found, mut folders) = (BTreeMap::new(), vec![self.machine.home.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                folders.extend(path.is_dir().then(|| path.clone()));
                found.insert(
                    path.clone(),
                    fs::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into()),
                );
            }
        }
        found
    }
}
