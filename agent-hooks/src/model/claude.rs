//! The user's own Claude Code, signed in as it is.

use std::path::Path;
use std::time::Duration;

use crosslore_memory::Request;
use serde_json::Value;

use super::child::Runner;
use super::{Completion, Failure, anthropic};

pub const USUAL_MODEL: &str = "haiku";
/// Safe mode drops hooks, plugins, servers and CLAUDE.md. So does `--bare`, but that also drops a
/// subscription's sign-in.
const OPTIONS: &[&str] = &[
    "--print",
    "--safe-mode",
    "--strict-mcp-config",
    "--no-session-persistence",
    "--tools=",
    "--output-format=json",
];

pub fn ask(
    program: &Path,
    name: &str,
    request: &Request,
    timeout: Duration,
) -> Result<Completion, Failure> {
    let runner = Runner::new(program, timeout)?;
    let instructions = runner.file("instructions.txt", Request::INSTRUCTIONS)?;
    let mut arguments: Vec<_> = OPTIONS.iter().map(ToString::to_string).collect();
    arguments.push(format!("--model={name}"));
    arguments.push(format!("--system-prompt-file={}", instructions.display()));
    let printed = runner.run(&arguments, &request.conversation)?;

    // With `verbose` in its settings, it prints an array of all messages.
    let values = printed.output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let mut messages = values.flat_map(|value| value.as_array().cloned().unwrap_or(vec![value]));
    let result = messages.rfind(|message| message["type"] == "result");
    let result = result.ok_or_else(|| printed.failure("claude"))?;
    let text = result["result"].as_str().unwrap_or_default();
    match result["stop_reason"].as_str() {
        Some("refusal") => Err(Failure::bad_answer("the model refused")),
        _ if result["is_error"] == true => {
            let status = result["api_error_status"].as_u64().and_then(|it| it.try_into().ok());
            Err(Failure::of_error(status, text, "sign in to `claude`"))
        }
        _ => Ok(Completion::new(text, &result["usage"], anthropic::USAGE)),
    }
}
