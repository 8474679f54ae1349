//! The user's own Codex, signed in as it is.
//!
//! Its config is kept, since that says which provider may see the conversation. So each thing in it
//! that could act is turned off by name.

use std::path::Path;
use std::time::Duration;

use crosslore_memory::Request;
use serde_json::Value;

use super::child::Runner;
use super::{Completion, Failure};

/// Codex passes over a name that it does not know here, as it would not after `--disable`.
const FEATURES_OFF: &[&str] = &[
    "apps",
    "browser_use",
    "code_mode_host",
    "computer_use",
    "goals",
    "hooks",
    "image_generation",
    "memories",
    "multi_agent",
    "plugins",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unbounded_connection_retries",
    "unified_exec",
    "view_image",
];
const SETTINGS: &[&str] = &[
    "agents.enabled=false",
    "approval_policy='never'",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "model_reasoning_effort='low'",
    "notify=[]",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "web_search='disabled'",
];
const EXEC: &[&str] =
    &["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only", "--json"];

pub fn ask(
    program: &Path,
    name: Option<&str>,
    request: &Request,
    timeout: Duration,
) -> Result<Completion, Failure> {
    let runner = Runner::new(program, timeout)?;
    let instructions = runner.file("instructions.txt", Request::INSTRUCTIONS)?;
    let schema = runner.file("schema.json", &Request::schema().to_string())?;
    let mut arguments = with_settings(EXEC);
    arguments.extend([
        format!("--config=mcp_servers={}", servers_off(&runner)?),
        format!(
            "--config=model_instructions_file={}",
            toml::Value::from(&*instructions.to_string_lossy())
        ),
        format!("--output-schema={}", schema.display()),
    ]);
    arguments.extend(name.map(|name| format!("--model={name}")));
    arguments.push("-".into());
    let printed = runner.run(&arguments, &request.conversation)?;

    let events: Vec<Value> =
        printed.output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let last = |kind: &str| events.iter().rfind(|event| event["type"] == kind);
    if let Some(failed) = last("turn.failed") {
        let message = failed["error"]["message"].as_str().unwrap_or_default();
        return Err(Failure::of_error(status_in(message), message, "run `codex login`"));
    }
    let usage = &last("turn.completed").ok_or_else(|| printed.failure("codex"))?["usage"];
    let message = events.iter().rfind(|event| event["item"]["type"] == "agent_message");
    let text = message.and_then(|message| message["item"]["text"].as_str()).unwrap_or_default();
    Ok(Completion::new(text, usage, &["input_tokens", "output_tokens"]))
}

fn with_settings(command: &[&str]) -> Vec<String> {
    let features = FEATURES_OFF.iter().map(|name| format!("--config=features.{name}=false"));
    let settings = SETTINGS.iter().map(|setting| format!("--config={setting}"));
    command.iter().map(ToString::to_string).chain(features).chain(settings).collect()
}

/// A table that turns each MCP server off. An empty one would be merged, and change nothing.
fn servers_off(runner: &Runner) -> Result<toml::Value, Failure> {
    let printed = runner.run(&with_settings(&["mcp", "list", "--json"]), "")?;
    let servers: Vec<Value> =
        serde_json::from_str(&printed.output).map_err(|_| printed.failure("codex"))?;
    let names = servers.iter().filter_map(|server| server["name"].as_str());
    let off = |name: &str| (name.into(), toml::toml! { enabled = false }.into());
    Ok(names.map(off).collect::<toml::Table>().into())
}

/// As in "unexpected status 401 Unauthorized", "last status: 429" or `"status":400`.
fn status_in(message: &str) -> Option<u16> {
    let after = message.split_once("status")?.1.trim_start_matches([' ', ':', '"']);
    after.get(..3)?.parse().ok()
}
