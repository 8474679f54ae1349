//! Chat completions, as OpenAI, Ollama, llama.cpp and most gateways serve them.

use std::time::Duration;

use crosslore_memory::Request;
use serde_json::json;

use super::http::Endpoint;
use super::{Completion, Failure, MAX_OUTPUT_TOKENS};

pub const URL: &str = "https://api.openai.com/v1";
pub const OLLAMA_URL: &str = "http://localhost:11434/v1";
/// OpenAI's reasoning models take only this name for the limit, and Ollama only `max_tokens`.
const NEWER_LIMIT: &str = "max_completion_tokens";
const MOST_LOCAL_FACTS: usize = 8;

pub fn is_openai(url: &str) -> bool {
    url.starts_with(URL.trim_end_matches("/v1"))
}

pub fn ask(
    endpoint: &Endpoint,
    name: &str,
    request: &Request,
    timeout: Duration,
) -> Result<Completion, Failure> {
    let bearer = endpoint.key.as_ref().map(|key| format!("Bearer {key}"));
    let headers: Vec<_> = bearer.iter().map(|bearer| ("authorization", bearer.as_str())).collect();
    let mut schema = Request::schema();
    // A small model can repeat itself to the limit, and a server of one's own can stop that. Hosted
    // ones may refuse the bound.
    if endpoint.base.starts_with("http://") {
        schema["properties"]["facts"]["maxItems"] = MOST_LOCAL_FACTS.into();
    }
    let post = |limit: &str| {
        let body = json!({
            "model": name,
            "messages": [
                {"role": "system", "content": Request::INSTRUCTIONS},
                {"role": "user", "content": request.conversation},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "facts", "strict": true, "schema": schema},
            },
            limit: MAX_OUTPUT_TOKENS,
        });
        endpoint.post("/chat/completions", &headers, &body, timeout)
    };
    let limit = if is_openai(&endpoint.base) { NEWER_LIMIT } else { "max_tokens" };
    let reply = match post(limit) {
        Err(failure) if limit != NEWER_LIMIT && failure.problem.what.contains(NEWER_LIMIT) => {
            post(NEWER_LIMIT)
        }
        reply => reply,
    }?;

    let choice = &reply["choices"][0];
    let is_refusal = choice["message"]["refusal"].as_str().is_some_and(|why| !why.is_empty());
    match (choice["finish_reason"].as_str(), choice["message"]["content"].as_str()) {
        (Some("length"), _) => Err(Failure::bad_answer("the answer was cut off")),
        (reason, _) if is_refusal || reason == Some("content_filter") => {
            Err(Failure::bad_answer("the model refused"))
        }
        (_, Some(text)) => Ok(Completion::new(text, &reply["usage"], &["total_tokens"])),
        (_, None) => Err(Failure::bad_answer("the answer has no text")),
    }
}
