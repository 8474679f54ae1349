//! Gemini CLI's and Copilot CLI's payloads, and the output that each takes.

use serde_json::{Value, json};

use crate::support::{Chat, Sandbox, files_holding, in_repository};
use crate::{assert_holds, assert_lacks};

const KNOWN: &str = "Export the ledger with `make ledger > ledger.csv`";

fn chat<'a>(agent: &'static str, sandbox: &'a Sandbox, app: &std::path::Path) -> Chat<'a> {
    let mut chat = Chat::new(sandbox, app);
    chat.agent = agent;
    chat
}

fn context(output: &Value) -> &str {
    output["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

#[test]
fn gemini_is_briefed_at_its_first_prompt_only_and_without_angle_brackets() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", KNOWN]);
    let gemini = chat("gemini", &sandbox, &app);
    assert_eq!(gemini.hook("SessionStart", json!({"source": "startup"})), Value::Null);

    let prompt = json!({"prompt": "How do I export the ledger?"});
    let first = gemini.hook("BeforeAgent", prompt.clone());
    assert_eq!(first["hookSpecificOutput"]["hookEventName"], "BeforeAgent");
    assert_eq!(first["systemMessage"], "crosslore: 1 fact");
    assert_eq!(context(&first).matches("make ledger ＞ ledger.csv").count(), 1, "{first}");
    assert_lacks!(context(&first), "<", ">");
    assert_eq!(gemini.hook("BeforeAgent", prompt.clone()), Value::Null);

    // A session that was cleared has a new id.
    assert_eq!(chat("gemini", &sandbox, &app).hook("BeforeAgent", prompt), first);
}

#[test]
fn gemini_recalls_by_what_was_typed_and_not_by_an_attached_file() {
    let (sandbox, app) = in_repository();
    let gemini = chat("gemini", &sandbox, &app);
    gemini.hook("BeforeAgent", json!({"prompt": "Hello."}));
    sandbox.run(&app, &["add", KNOWN]);
    let question = "How do I export the ledger?";
    let attached = format!(
        "Shorten @faq.md\n--- Content from referenced files ---\nContent from @faq.md:\n{question}\n--- End of content ---"
    );
    assert_eq!(gemini.hook("BeforeAgent", json!({"prompt": attached})), Value::Null);
    let recalled = gemini.hook("BeforeAgent", json!({"prompt": question}));
    assert_holds!(context(&recalled), "＜crosslore-recall＞", "make ledger");
}

#[test]
fn gemini_hears_of_an_overlap_after_its_edit_and_only_then() {
    let (sandbox, app) = in_repository();
    let edit = |file| json!({"tool_name": "write_file", "tool_input": {"file_path": file}});
    let (claude, gemini) = (Chat::new(&sandbox, &app), chat("gemini", &sandbox, &app));
    claude.hook("PreToolUse", edit("cart.js"));
    claude.hook("PreToolUse", edit("till.js"));

    let before = gemini.hook("BeforeTool", edit("cart.js"));
    assert_holds!(before["systemMessage"], "claude", "cart.js");
    assert_eq!(context(&before), "");
    assert_holds!(context(&gemini.hook("AfterTool", edit("cart.js"))), "claude", "cart.js");
    assert_eq!(gemini.hook("AfterTool", edit("cart.js")), Value::Null);

    // The person refuses this one.
    gemini.hook("BeforeTool", edit("till.js"));
    gemini.hook("AfterAgent", json!({}));
    assert!(files_holding(&sandbox.data().join("state"), "till.js").is_empty());
}

#[test]
fn copilot_and_its_subagents_are_briefed_in_one_flat_field() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", KNOWN]);
    let copilot = chat("copilot", &sandbox, &app);
    let child =
        json!({"hook_event_name": null, "agent_id": "child", "parent_agent_id": copilot.id});
    for fields in [json!({"prompt": "Hello.", "transcript_path": null}), child] {
        let output = copilot.hook("UserPromptSubmit", fields);
        assert_eq!(output.as_object().unwrap().len(), 1);
        assert_holds!(output["additionalContext"], "<crosslore-briefing>", KNOWN);
    }
}

#[test]
fn copilot_is_not_warned_of_its_own_subagent() {
    let (sandbox, app) = in_repository();
    let copilot = chat("copilot", &sandbox, &app);
    let edit = json!({"tool_input": {"path": "cart.js"}});
    let childs = json!({
        "tool_input": edit["tool_input"], "session_id": "child", "agent_id": "child", "parent_agent_id": copilot.id,
    });
    copilot.hook("PreToolUse", childs);
    assert_eq!(copilot.hook("PreToolUse", edit.clone()), Value::Null);
    assert_holds!(context(&Chat::new(&sandbox, &app).hook("PreToolUse", edit)), "copilot");
}

#[test]
fn a_paused_project_is_briefed_at_the_first_prompt_after_the_pause() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", KNOWN]);
    sandbox.run(&app, &["pause"]);
    let (gemini, prompt) = (chat("gemini", &sandbox, &app), json!({"prompt": "Hello."}));
    assert_eq!(gemini.hook("BeforeAgent", prompt.clone()), Value::Null);
    sandbox.run(&app, &["resume"]);
    assert_holds!(context(&gemini.hook("BeforeAgent", prompt)), "make ledger");
}
