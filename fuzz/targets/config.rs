//! Whatever an agent's file holds, it is refused and untouched, or `uninstall` gives it back whole.

#![no_main]

use std::sync::LazyLock;
use std::{env, fs};

use crosslore_installer::{Machine, Target, agent};
use tempfile::TempDir;

/// The first byte of an input chooses one.
const FILES: [(&str, &str); 5] = [
    ("claude", ".claude/settings.json"),
    ("claude", ".claude.json"),
    ("codex", ".codex/config.toml"),
    ("opencode", ".config/opencode/opencode.jsonc"),
    ("grok", ".grok/config.toml"),
];

static HOME: LazyLock<TempDir> = LazyLock::new(|| {
    let home = TempDir::new().unwrap();
    // SAFETY: no other thread reads the environment.
    unsafe {
        env::vars_os().for_each(|(name, _)| env::remove_var(name));
        env::set_var("HOME", home.path());
    }
    home
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, text)) = bytes.split_first() else { return };
    let (home, (name, file)) = (HOME.path(), FILES[usize::from(choice) % FILES.len()]);
    let (agent, machine, file) =
        (agent(name).unwrap(), Machine::current().unwrap(), home.join(file));
    let target = Target { binary: home.join("crosslore"), store: home.join("store") };
    fs::remove_dir_all(home).unwrap();
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, text).unwrap();
    // An entry of ours that was there before goes too.
    let is_wired = agent.inspect(&machine, &target).installed;
    if let Ok(plan) = agent.plan_install(&machine, &target) {
        plan.apply().unwrap();
        assert!(agent.plan_install(&machine, &target).unwrap().is_empty());
        agent.plan_uninstall(&machine, &target).unwrap().apply().unwrap();
    }
    assert!(is_wired || fs::read(file).unwrap() == text);
});
