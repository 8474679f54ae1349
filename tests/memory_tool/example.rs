//! The example, with the official SDK, against a scripted model.

use std::path::Path;

use super::*;
use crate::assert_holds;
use crate::model::mock::{Mock, Reply};
use crate::support::python;

fn message(block: Value, stop_reason: &str) -> Reply {
    let message = json!({
        "id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": [block],
        "stop_reason": stop_reason, "usage": {"input_tokens": 1, "output_tokens": 1},
    });
    Reply::new(200, message).with("content-type", "application/json")
}

#[test]
fn the_example_reads_the_facts_and_leaves_a_note_that_agents_find() {
    let app = App::new();
    app.crosslore(&["add", "We use pnpm"]);
    let calls = [view(FACTS), create(NOTES, "The walrus ships in Zürich"), view("/memories/..")];
    let calls = calls.iter().enumerate().map(|(number, input)| {
        let id = format!("toolu_{number}");
        message(json!({"type": "tool_use", "id": id, "name": "memory", "input": input}), "tool_use")
    });
    let model =
        Mock::start(calls.chain([message(json!({"type": "text", "text": "Done."}), "end_turn")]));

    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let mut example = app.sandbox.command(python(&examples).join("python"), &app.folder);
    example.env("ANTHROPIC_BASE_URL", model.url()).env("ANTHROPIC_API_KEY", "made-up-key");
    example.arg(examples.join("memory_tool.py")).arg("Take a note.");
    assert_eq!(succeed(example.output().unwrap()), "Done.\n");

    let (_, request) = model.requests().pop().unwrap();
    assert_eq!(request["tools"], json!([{"type": "memory_20250818", "name": "memory"}]));
    let [facts, note, escape] = [2, 4, 6].map(|turn| &request["messages"][turn]["content"][0]);
    assert_holds!(facts["content"], "We use pnpm");
    assert_eq!(
        json!([note["tool_use_id"], note["is_error"], escape["is_error"]]),
        json!(["toolu_1", false, true])
    );
    assert_holds!(app.search("walrus")[0], "Zürich", r#""agent":"example""#);
}
