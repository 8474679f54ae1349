//! Each agent's headless command line, with a made-up key and everything that would go online
//! turned off.

use std::process::Command;

use serde_json::{Value, json};

use super::Agent;
use super::programs::copilot_cache;

const KEY: &str = "made-up-key";
pub const COPILOT_OFFLINE: [(&str, &str); 2] =
    [("COPILOT_OFFLINE", "true"), ("COPILOT_AUTO_UPDATE", "false")];
pub const GROK_OFFLINE: [(&str, &str); 4] = [
    ("GROK_DISABLE_AUTOUPDATER", "1"),
    ("GROK_TELEMETRY_ENABLED", "0"),
    ("GROK_CHANGELOG_OFFLINE", "1"),
    ("DISABLE_ERROR_REPORTING", "1"),
];

/// Which session a prompt goes to.
#[derive(Clone, Copy)]
pub enum Session<'a> {
    New,
    /// The one with this id of the agent's.
    Resume(&'a str),
    Fork(&'a str),
}

/// The prompt must also go to standard input, where most agents read it.
pub fn configure(command: &mut Command, agent: Agent, model: &str, session: Session, prompt: &str) {
    match agent {
        Agent::Claude => claude(command, model, session),
        Agent::Codex => codex(command, model, session),
        Agent::OpenCode => opencode(command, model, session),
        Agent::Gemini => gemini(command, model, session),
        Agent::Copilot => copilot(command, model, session),
        Agent::Kimi => kimi(command.args(["--prompt", prompt]), model),
        Agent::Grok => grok(command.args(["--single", prompt]), model),
    }
}

pub fn claude_settings(command: &mut Command, model: &str) {
    let off = [
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "DISABLE_TELEMETRY",
        "DISABLE_ERROR_REPORTING",
        "DISABLE_AUTOUPDATER",
    ];
    command
        .envs(off.map(|name| (name, "1")))
        .env("ANTHROPIC_BASE_URL", model)
        .env("ANTHROPIC_API_KEY", KEY);
}

fn claude(command: &mut Command, model: &str, session: Session) {
    claude_settings(command, model);
    command.args(["--print", "--permission-mode", "acceptEdits"]).args(match session {
        Session::New => vec![],
        Session::Resume(id) => vec!["--resume", id],
        Session::Fork(id) => vec!["--resume", id, "--fork-session"],
    });
}

fn codex(command: &mut Command, model: &str, session: Session) {
    codex_settings(command, model);
    command.args(["exec", "--skip-git-repo-check", "--sandbox", "workspace-write"]).args(
        match session {
            Session::New => vec!["-"],
            Session::Resume(id) => vec!["resume", id, "-"],
            Session::Fork(id) => vec!["fork", id, "-"],
        },
    );
}

pub fn codex_settings(command: &mut Command, model: &str) {
    let provider = format!(
        "model_providers.scripted={{name='scripted',base_url='{model}/v1',env_key='SCRIPTED_KEY',wire_api='responses',\
         request_max_retries=0,stream_max_retries=0}}"
    );
    // With plugins on it calls its own hosts, so that takes a proxy that leads nowhere.
    let is_fenced_in = command.get_envs().any(|(name, _)| name == "HTTPS_PROXY");
    let settings = [
        &provider,
        "model_provider='scripted'",
        "model='gpt-6.2-sol'",
        "check_for_update_on_startup=false",
        "analytics.enabled=false",
        "otel.metrics_exporter='none'",
        &format!("features.plugins={is_fenced_in}"),
    ];
    command
        .env("SCRIPTED_KEY", KEY)
        .args(settings.into_iter().flat_map(|setting| ["--config", setting]));
}

fn opencode(command: &mut Command, model: &str, session: Session) {
    let config = json!({
        "model": "scripted/model",
        "small_model": "scripted/model",
        "enabled_providers": ["scripted"],
        "snapshot": false,
        "provider": { "scripted": {
            "npm": "@ai-sdk/openai-compatible",
            "options": { "baseURL": format!("{model}/v1"), "apiKey": KEY },
            "models": { "model": { "tool_call": true, "limit": { "context": 100_000, "output": 4000 } } },
        } },
    });
    let off = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE"];
    command.envs(off.map(|name| (format!("OPENCODE_DISABLE_{name}"), "1")));
    command.env("OPENCODE_CONFIG_CONTENT", config.to_string()).arg("run").args(match session {
        Session::New => vec![],
        Session::Resume(id) => vec!["--session", id],
        Session::Fork(id) => vec!["--session", id, "--fork"],
    });
}

/// What only Gemini CLI's `settings.json` can say.
pub fn gemini_settings() -> Value {
    json!({
        "security": { "auth": { "selectedType": "gemini-api-key" } },
        "privacy": { "usageStatisticsEnabled": false },
        "telemetry": { "enabled": false },
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
    })
}

fn gemini(command: &mut Command, model: &str, session: Session) {
    command.env("GOOGLE_GEMINI_BASE_URL", model).env("GEMINI_API_KEY", KEY);
    command.env("GEMINI_MODEL", "gemini-2.5-pro").env("GEMINI_CLI_TRUST_WORKSPACE", "true");
    // Otherwise it runs in a child process, which would outlive a kill.
    command.env("GEMINI_CLI_NO_RELAUNCH", "true");
    command.args(["--approval-mode", "auto_edit", "--allowed-tools", "run_shell_command"]);
    command.args(resume(session));
}

fn copilot(command: &mut Command, model: &str, session: Session) {
    command.envs(COPILOT_OFFLINE).env("COPILOT_PKG_CACHE_HOME", copilot_cache());
    command.env("COPILOT_PROVIDER_BASE_URL", format!("{model}/v1"));
    command.env("COPILOT_PROVIDER_API_KEY", KEY).env("COPILOT_MODEL", "scripted");
    // It has no setting by which `install` could approve the tools that write.
    command.args(["--allow-tool=write", "--allow-tool=shell", "--allow-tool=crosslore"]);
    command.args(resume(session));
}

fn resume(session: Session) -> Option<String> {
    match session {
        Session::New => None,
        Session::Resume(id) => Some(format!("--resume={id}")),
        Session::Fork(_) => unreachable!("this agent cannot fork from its command line"),
    }
}

fn kimi(command: &mut Command, model: &str) {
    command.env("KIMI_DISABLE_TELEMETRY", "1").env("KIMI_CODE_NO_AUTO_UPDATE", "1");
    command.env("KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START", "0");
    command.env("KIMI_MODEL_PROVIDER_TYPE", "openai").env("KIMI_MODEL_NAME", "scripted");
    command.env("KIMI_MODEL_BASE_URL", format!("{model}/v1")).env("KIMI_MODEL_API_KEY", KEY);
}

/// What only Grok's `config.toml` can say.
pub const GROK_SETTINGS: &str = r#"
[model.scripted]
model = "scripted"
base_url = "${SCRIPTED_URL}/v1"
env_key = "SCRIPTED_KEY"
api_backend = "chat_completions"

[models]
default = "scripted"

[features]
telemetry = false
remote_fetch = false
"#;

fn grok(command: &mut Command, model: &str) {
    command.envs(GROK_OFFLINE).env("SCRIPTED_URL", model).env("SCRIPTED_KEY", KEY);
}
