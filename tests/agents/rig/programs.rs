//! Installs the pinned agents from npm, once.
//!
//! Install scripts stay off. They only link a platform package's executable, which is run directly
//! here.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::Agent;

/// A failure is kept too, so that every test reports it and npm runs only once.
static MODULES: LazyLock<Result<PathBuf, String>> =
    LazyLock::new(|| install().map_err(|error| error.to_string()));

pub fn program(agent: Agent) -> PathBuf {
    let modules = MODULES.as_ref().unwrap_or_else(|error| {
        panic!("the real-agent tests need Node.js, npm and its registry, but `npm ci` in tests/agents failed: {error}")
    });
    let (os, triple) =
        if OS == "macos" { ("darwin", "apple-darwin") } else { (OS, "unknown-linux-musl") };
    let platform = format!("{os}-{}", if ARCH == "aarch64" { "arm64" } else { "x64" });
    let baseline = if ARCH == "x86_64" { "-baseline" } else { "" };
    let program = modules.join(match agent {
        Agent::Claude => format!("@anthropic-ai/claude-code-{platform}/claude"),
        Agent::Codex => format!("@openai/codex-{platform}/vendor/{ARCH}-{triple}/bin/codex"),
        Agent::OpenCode => format!("opencode-{platform}{baseline}/bin/opencode"),
    });
    assert!(
        program.is_file(),
        "npm installed no {}; delete tests/agents/node_modules to try again",
        program.display()
    );
    program
}

fn install() -> std::io::Result<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/agents");
    let modules = folder.join("node_modules");
    let guard = File::open(folder.join("package.json"))?;
    guard.lock()?;

    let (pinned, installed) =
        (fs::read(folder.join("package-lock.json"))?, modules.join(".installed-lock.json"));
    if fs::read(&installed).ok().as_ref() != Some(&pinned) {
        let flags = ["--ignore-scripts", "--include=optional", "--no-audit", "--no-fund"];
        let output = Command::new("npm").arg("ci").args(flags).current_dir(&folder).output()?;
        if !output.status.success() {
            return Err(std::io::Error::other(String::from_utf8_lossy(&output.stderr)));
        }
        fs::write(installed, pinned)?;
    }
    Ok(modules)
}
