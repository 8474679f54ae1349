//! The streaming formats: Anthropic's Messages, Gemini's, and OpenAI's Responses and Chat Completions.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::{Agent, Step};

/// The body that gives `step` as the model's answer.
pub fn events(agent: Agent, step: Step) -> String {
    static ANSWERS: AtomicUsize = AtomicUsize::new(0);
    let id = ANSWERS.fetch_add(1, Ordering::Relaxed);
    let named =
        |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    match agent {
        Agent::Claude => messages(step, id).iter().map(named).collect(),
        Agent::Codex => responses(step, id).iter().map(named).collect(),
        Agent::Gemini => format!("data: {}\n\n", generated(step)),
        Agent::OpenCode | Agent::Copilot | Agent::Kimi | Agent::Grok => {
            chat(agent, step, id).map(|chunk| format!("data: {chunk}\n\n")).concat()
                + "data: [DONE]\n\n"
        }
    }
}

pub fn tool_results(request: &Value) -> impl Iterator<Item = &Value> {
    let messages =
        ["messages", "input"].into_iter().filter_map(|key| request[key].as_array()).flatten();
    let entries = messages
        .flat_map(|message| message["content"].as_array().into_iter().flatten().chain([message]));
    let contents = request["contents"].as_array().into_iter().flatten();
    let parts = contents.filter_map(|content| content["parts"].as_array()).flatten();
    let results =
        entries.filter_map(|entry| match entry["type"].as_str().or(entry["role"].as_str())? {
            "tool_result" | "tool" => Some(&entry["content"]),
            "custom_tool_call_output" | "function_call_output" => Some(&entry["output"]),
            _ => None,
        });
    results.chain(parts.filter_map(|part| part["functionResponse"].get("response")))
}

fn messages(step: Step, id: usize) -> [Value; 6] {
    let call = |name: &str, input: Value| {
        let block =
            json!({ "type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {} });
        (
            block,
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        )
    };
    let (block, delta, stop_reason) = match step {
        Step::Say(text) => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": text }),
            "end_turn",
        ),
        Step::Call(tool, input) => call(tool, input),
        Step::Memory(tool, input) => call(&Agent::Claude.memory_tool(tool), input),
        _ => unreachable!("not an answer in this format"),
    };
    let usage = json!({ "input_tokens": 100, "output_tokens": 10 });
    let message = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage,
    });
    [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

fn responses(step: Step, id: usize) -> [Value; 2] {
    let code = |code| json!({ "type": "custom_tool_call", "call_id": format!("call_{id}"), "name": "exec", "input": code });
    let item = match step {
        Step::Say(text) => json!({
            "type": "message", "id": format!("msg_{id}"), "role": "assistant",
            "content": [{ "type": "output_text", "text": text }],
        }),
        Step::Call(tool, input) => code(format!("text(await tools.{tool}({input}))")),
        Step::Memory(tool, input) => {
            code(format!("text(await tools.mcp__crosslore__{tool}({input}))"))
        }
        Step::Code(source) => code(source),
        Step::Collaborate(tool, input) => json!({
            "type": "function_call", "call_id": format!("call_{id}"), "namespace": "collaboration", "name": tool,
            "arguments": input.to_string(),
        }),
        _ => unreachable!("not an answer in this format"),
    };
    let usage = json!({ "input_tokens": 100, "output_tokens": 10, "total_tokens": 110 });
    [
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": format!("resp_{id}"), "usage": usage } }),
    ]
}

fn generated(step: Step) -> Value {
    let call =
        |name: &str, input: Value| json!({ "functionCall": { "name": name, "args": input } });
    let tokens = if matches!(step, Step::Overflow) { 900_000 } else { 100 };
    let part = match step {
        Step::Overflow => call("run_shell_command", json!({ "command": "ls" })),
        Step::Say(text) => json!({ "text": text }),
        Step::Call(tool, input) => call(tool, input),
        Step::Memory(tool, input) => call(&Agent::Gemini.memory_tool(tool), input),
        _ => unreachable!("not an answer in this format"),
    };
    json!({
        "candidates": [{ "index": 0, "finishReason": "STOP", "content": { "role": "model", "parts": [part] } }],
        "usageMetadata": { "promptTokenCount": tokens, "candidatesTokenCount": 10, "totalTokenCount": tokens + 10 },
    })
}

fn chat(agent: Agent, step: Step, id: usize) -> [Value; 2] {
    let call = |name: &str, input: Value| {
        let function = json!({ "name": name, "arguments": input.to_string() });
        let call = json!({ "index": 0, "id": format!("call_{id}"), "type": "function", "function": function });
        (json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls")
    };
    let tokens = if matches!(step, Step::Overflow) { 99_900 } else { 100 };
    let (delta, finish_reason) = match step {
        Step::Overflow => call("bash", json!({ "command": "ls", "description": "List" })),
        Step::Say(text) => (json!({ "role": "assistant", "content": text }), "stop"),
        Step::Call(tool, input) => call(tool, input),
        Step::Memory(tool, input) if agent == Agent::Grok => {
            call("use_tool", json!({ "tool_name": agent.memory_tool(tool), "tool_input": input }))
        }
        Step::Memory(tool, input) => call(&agent.memory_tool(tool), input),
        _ => unreachable!("not an answer in this format"),
    };
    let usage =
        json!({ "prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10 });
    let chunk = |choice: Value, usage: Value| {
        json!({
            "id": format!("chat_{id}"), "object": "chat.completion.chunk", "created": 0, "model": "scripted",
            "choices": [choice], "usage": usage,
        })
    };
    [
        chunk(json!({ "index": 0, "delta": delta }), Value::Null),
        chunk(json!({ "index": 0, "delta": {}, "finish_reason": finish_reason }), usage),
    ]
}
