//! Anthropic's Messages API.

use std::time::Duration;

use crosslore_memory::Request;
use serde_json::json;

use super::http::Endpoint;
use super::{Completion, Failure, MAX_OUTPUT_TOKENS};

pub const URL: &str = "https://api.anthropic.com/v1";
pub const USUAL_MODEL: &str = "claude-haiku-5-5";
/// The counts that add up to what a call used.
pub const USAGE: &[&str] =
    &["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
const VERSION: &str = "2026-10-21";

pub fn ask(
    endpoint: &Endpoint,
    name: &str,
    request: &Request,
    timeout: Duration,
) -> Result<Completion, Failure> {
    let key = endpoint.key.as_deref().unwrap_or_default();
    let body = json!({
        "model": name,
        "max_tokens": MAX_OUTPUT_TOKENS,
        "system": Request::INSTRUCTIONS,
        "messages": [{"role": "user", "content": request.conversation}],
        "output_config": {"format": {"type": "json_schema", "schema": Request::schema()}},
    });
    // A gateway's address is often given without its `/v1`.
    let route = if endpoint.base.ends_with("/v1") { "/messages" } else { "/v1/messages" };
    let headers = [("x-api-key", key), ("anthropic-version", VERSION)];
    let reply = endpoint.post(route, &headers, &body, timeout)?;
    match reply["stop_reason"].as_str() {
        Some("end_turn") => {
            let blocks = reply["content"].as_array().into_iter().flatten();
            let texts = blocks.filter(|block| block["type"] == "text");
            let text: String = texts.filter_map(|block| block["text"].as_str()).collect();
            Ok(Completion::new(&text, &reply["usage"], USAGE))
        }
        Some("max_tokens") => Err(Failure::bad_answer("the answer was cut off")),
        Some("refusal") => Err(Failure::bad_answer("the model refused")),
        Some(reason) => Err(Failure::bad_answer(format!("the answer ended in {reason}"))),
        None => Err(Failure::bad_answer("the answer has no text")),
    }
}
