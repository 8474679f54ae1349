//! Installs the pinned agents from npm, once.
//!
//! Install scripts stay off. They only link a platform package's executable, which is run directly
//! here, or unpack it.

use std::env;
use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::Agent;
use super::launch::{COPILOT_OFFLINE, GROK_OFFLINE};

/// Where Grok and Copilot CLI unpack themselves, in `node_modules`.
const GROK_HOME: &str = ".grok";
const COPILOT_CACHE: &str = ".copilot";

/// A failure is kept too, so that every test reports it and npm runs only once.
static MODULES: LazyLock<Result<PathBuf, String>> =
    LazyLock::new(|| install().map_err(|error| error.to_string()));

fn modules() -> &'static Path {
    MODULES.as_ref().unwrap_or_else(|error| {
        panic!("the real-agent tests need Node.js, npm and its registry, but `npm ci` in tests/agents failed: {error}")
    })
}

pub fn copilot_cache() -> PathBuf {
    modules().join(COPILOT_CACHE)
}

pub fn program(agent: Agent) -> PathBuf {
    let (os, triple) =
        if OS == "macos" { ("darwin", "apple-darwin") } else { (OS, "unknown-linux-musl") };
    let platform = format!("{os}-{}", if ARCH == "aarch64" { "arm64" } else { "x64" });
    let baseline = if ARCH == "x86_64" { "-baseline" } else { "" };
    let program = modules().join(match agent {
        Agent::Claude => format!("@anthropic-ai/claude-code-{platform}/claude"),
        Agent::Codex => format!("@openai/codex-{platform}/vendor/{ARCH}-{triple}/bin/codex"),
        Agent::OpenCode => format!("opencode-{platform}{baseline}/bin/opencode"),
        Agent::Gemini => "@google/gemini-cli/bundle/gemini.js".into(),
        Agent::Copilot => format!("@github/copilot-{platform}/copilot"),
        Agent::Kimi => "@moonshot-ai/kimi-code/dist/main.mjs".into(),
        Agent::Grok => format!("{GROK_HOME}/bin/grok"),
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
        run(Command::new("npm").arg("ci").args(flags).current_dir(&folder))?;
        // Two agents unpack themselves when first run, which is too much to do in every home.
        let home = tempfile::tempdir()?;
        for launcher in ["@xai-official/grok/bin/grok", "@github/copilot/npm-loader.js"] {
            let mut command = Command::new("node");
            command.arg(modules.join(launcher)).arg("--version").current_dir(&home).env_clear();
            command.env("PATH", env::var_os("PATH").unwrap_or_default()).env("HOME", home.path());
            command.env("GROK_HOME", modules.join(GROK_HOME)).envs(GROK_OFFLINE);
            run(command
                .env("COPILOT_PKG_CACHE_HOME", modules.join(COPILOT_CACHE))
                .envs(COPILOT_OFFLINE))?;
        }
        fs::write(installed, pinned)?;
    }
    Ok(modules)
}

fn run(command: &mut Command) -> std::io::Result<()> {
    let output = command.output()?;
    if output.status.success() {
        Ok(())
    } else {
        Err(std::io::Error::other(String::from_utf8_lossy(&output.stderr)))
    }
}
