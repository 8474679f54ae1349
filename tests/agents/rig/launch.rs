//! Each agent's headless command line, with a made-up key and everything that would go online
//! turned off.

use std::process::Command;

use serde_json::json;

use super::Agent;

const KEY: &str = "made-up-key";

/// Which session a prompt goes to.
#[derive(Clone, Copy)]
pub enum Session<'a> {
    New,
    /// The one with this id of the agent's.
    Resume(&'a str),
    Fork(&'a str),
}

/// The prompt goes to standard input.
pub fn configure(command: &mut Command, agent: Agent, model: &str, session: Session) {
    match agent {
        Agent::Claude => claude(command, model, session),
        Agent::Codex => codex(command, model, session),
        Agent::OpenCode => opencode(command, model, session),
    }
}

fn claude(command: &mut Command, model: &str, session: Session) {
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
    let settings = [
        &provider,
        "model_provider='scripted'",
        "model='gpt-6.2-sol'",
        "check_for_update_on_startup=false",
        "analytics.enabled=false",
        "otel.metrics_exporter='none'",
        "features.plugins=false",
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
