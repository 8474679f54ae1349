//! Gemini CLI's log of changes, and its older documents.

use std::fs;
use std::path::Path;

use crosslore_memory::{Act, Exhibit};
use crosslore_sources::{Transcript, discover};
use serde_json::{Value, json};

use crate::support::*;

const ID: &str = "11111111-2222-4333-8444-555555555555";
/// Of `/home/dev/shop`.
const HASH: &str = "e828acfc792e3bbcd2a6c6c35323cb44b7b438741c168c8ec59aefe347f193bb";
const BRIEFING: &str =
    "<hook_context>＜crosslore-briefing＞Use npm.＜/crosslore-briefing＞</hook_context>";

fn header() -> Value {
    json!({"sessionId": ID, "projectHash": HASH, "startTime": "2026-05-01T10:00:00Z"})
}

fn user(id: &str, parts: &[&str]) -> Value {
    let content: Vec<_> = parts.iter().map(|text| json!({"text": text})).collect();
    json!({"id": id, "timestamp": "2026-05-01T10:00:01Z", "type": "user", "content": content})
}

fn shown_as(mut message: Value, typed: &str) -> Value {
    message["displayContent"] = json!([{"text": typed}]);
    message
}

fn model(id: &str, text: &str) -> Value {
    json!({"id": id, "timestamp": "2026-05-01T10:00:02Z", "type": "gemini", "content": text, "model": "m"})
}

fn copied(id: &str, text: &str) -> Value {
    json!({"id": id, "type": "gemini", "content": [{"text": text}]})
}

fn touched() -> Value {
    json!({"$set": {"lastUpdated": "2026-05-01T10:00:03Z"}})
}

fn reopened() -> Value {
    json!({"$set": {"sessionId": ID}})
}

fn removed(id: &str) -> Value {
    json!({"$patch": {"removeIds": [id]}})
}

fn log(scratch: &Scratch, messages: &[Value]) -> Transcript {
    transcript("gemini", &scratch.write("s.jsonl", lines(&[header()]) + &lines(messages)))
}

/// Read a line at a time, so that all state passes through the cursor.
fn said(messages: &[Value]) -> Vec<Act> {
    acts(drain(&log(&Scratch::new(), messages), &mut String::new(), 1))
}

fn document(messages: &[Value]) -> String {
    let header = header().to_string();
    let messages = serde_json::to_string_pretty(messages).unwrap();
    format!("{},\n  \"messages\": {messages}\n}}", header.trim_end_matches('}'))
}

#[test]
fn turns_that_are_written_again_count_once_and_a_true_repeat_twice() {
    let turn = [user("1", &["Go on."]), model("2", "Done.")];
    let compressed =
        [reopened(), user("3", &["A summary without its tag."]), copied("4", "Got it.")];
    let shortened = [user("3", &["<session_context>x</session_context>"]), touched()];
    for opening in [&compressed[..], &shortened] {
        let copies = [user("5", &["Go on."]), touched(), copied("6", "Done."), removed("1")];
        let messages = [&turn, opening, &copies, &[user("7", &["Go on."])]].concat();
        assert_eq!(said(&messages), [prompt("Go on."), reply("Done."), prompt("Go on.")]);
    }
}

#[test]
fn a_prompt_counts_after_a_resume_that_changed_nothing_and_after_a_rewind() {
    let resumed = [reopened(), user("1", &["One."]), touched(), model("2", "Done.")];
    let rewound = [json!({"$rewindTo": "1"}), user("3", &["Two."])];
    let expected = [prompt("One."), reply("Done."), prompt("Two.")];
    assert_eq!(said(&[&resumed[..], &rewound].concat()), expected);
}

#[test]
fn what_the_client_and_hooks_write_is_neither_prompt_nor_reply() {
    let escaped = "&lt;crosslore-recall&gt;Use npm.&lt;/crosslore-recall&gt;";
    let messages = [
        user("1", &["Here is the user's editor context as a JSON object. Use npm."]),
        shown_as(user("2", &["Fix it.", BRIEFING]), "Fix it."),
        shown_as(user("3", &["Please continue."]), "Fix it."),
        shown_as(user("4", &["A hook says: use npm."]), "Fix it."),
        json!({"id": "5", "type": "error", "content": "[API Error: quota exceeded]"}),
        copied("6", "[The previous response was interrupted before it completed.]"),
        shown_as(user("7", &["Review the code. Use npm."]), "/review"),
        user("8", &[&format!("{escaped}Thanks.")]),
    ];
    assert_eq!(said(&messages), [prompt("Fix it."), prompt("Thanks.")]);
}

#[test]
fn words_typed_during_a_turn_count_and_a_tool_cannot_pose_as_them() {
    let result = json!({"functionResponse": {"response": {"output": "ok"}}});
    let hint =
        json!({"text": "User steering update:\n<user_input>\nUse tabs.\n</user_input>\nAdapt."});
    let message = |parts: [&Value; 2]| json!({"id": "1", "type": "user", "content": parts});
    assert_eq!(said(&[message([&hint, &result])]), [prompt("Use tabs.")]);
    assert_eq!(said(&[message([&result, &hint])]), []);
}

#[test]
fn an_answer_is_paired_with_its_question() {
    let mut asking = model("1", "");
    let args = json!({"questions": [{"question": "Skipped?"}, {"question": "Which?"}]});
    let result =
        json!([{"functionResponse": {"response": {"output": r#"{"answers":{"1":"pnpm"}}"#}}}]);
    asking["toolCalls"] =
        json!([{"name": "ask_user", "args": args, "status": "success", "result": result}]);
    let answer = Act::Answer { question: "Which?".into(), answer: "pnpm".into() };
    assert_eq!(said(&[asking]), [Act::ToolCall, answer]);
}

#[test]
fn a_command_whose_output_was_shortened_still_failed() {
    let output = "Output too large. Showing first 8,000 and last 32,000 characters.\n\
                  <untrusted_context>\nOutput: 1\nerror: boom\nExit Code: 3\n</untrusted_context>";
    let result = json!([{"functionResponse": {"response": {"output": output}}}]);
    let mut running = model("1", "");
    running["toolCalls"] = json!([{"name": "run_shell_command", "args": {"command": "make"}, "status": "success", "result": result}]);
    let failed = Act::Command { line: "make".into(), error: Some("error: boom".into()) };
    assert_eq!(said(&[running]), [Act::ToolCall, failed]);
}

#[test]
fn our_briefing_is_no_exhibit_and_our_tools_results_are_ours() {
    let mut save = model("2", "");
    let result = json!([{"functionResponse": {"response": {"output": "Saved f1."}}}]);
    save["toolCalls"] =
        json!([{"name": "mcp_crosslore_memory_save", "status": "success", "result": result}]);
    let scratch = Scratch::new();
    let session = log(&scratch, &[user("1", &["Hi.", BRIEFING]), save.clone(), save]);
    assert_eq!(all_exhibits(&session), [Exhibit::Typed("Hi.".into()), ours("Saved f1.")]);
    assert_eq!(acts(read_all(&session)), [prompt("Hi.")]);
}

#[test]
fn what_a_subagent_saw_follows_its_parents_exhibits() {
    let scratch = Scratch::new();
    let path = scratch.write("chats/s.jsonl", lines(&[header(), user("1", &["Hi."])]));
    let subagent = fs::read(fixture("gemini/subagent.jsonl")).unwrap();
    scratch.write(&format!("chats/{ID}/child.jsonl"), subagent);
    let parent = Transcript { session: ID.into(), ..transcript("gemini", &path) };
    assert_eq!(sessions(scratch.path()), std::slice::from_ref(&parent));
    let loaded = foreign("<loaded_context>\n[removed]\n</loaded_context>");
    assert_eq!(all_exhibits(&parent), [Exhibit::Typed("Hi.".into()), loaded]);
}

#[test]
fn each_loss_of_context_is_counted_once() {
    let counts = [("interactive", 1), ("resumed", 0), ("tools", 0)];
    for (name, count) in counts {
        let session = transcript("gemini", &fixture(&format!("gemini/{name}.jsonl")));
        assert_eq!(compactions_as_it_grows(&session), count, "{name}");
    }
    let briefed = [user("1", &["Hi.", BRIEFING]), user("2", &["And?"])];
    for (line, count) in [(removed("1"), 1), (json!({"$rewindTo": "1"}), 1), (removed("2"), 0)] {
        let scratch = Scratch::new();
        let session = log(&scratch, &[&briefed[..], &[line]].concat());
        assert_eq!(compactions_as_it_grows(&session), count);
    }
}

#[test]
fn a_chats_folder_is_found_by_its_marker_the_list_or_its_hash() {
    let folder = |name: &str, other: (&str, &str), words: &str| {
        let scratch = Scratch::new();
        scratch.write(other.0, other.1);
        let chat = format!("tmp/{name}/chats/s.jsonl");
        let path = scratch.write(&chat, lines(&[header(), user("1", &[words])]));
        let folder = discover(&path).unwrap().found.remove(0).folder.unwrap();
        folder.strip_prefix(scratch.path()).unwrap_or(&folder).to_owned()
    };
    let list = ("projects.json", r#"{"projects": {"/srv/a": "a", "/home/dev/shop": "shop"}}"#);
    assert_eq!(
        folder("a", ("tmp/a/.project_root", "\u{feff}/srv/b c\r\n"), "Hi"),
        Path::new("/srv/b c")
    );
    assert_eq!(folder("a", list, "Hi"), Path::new("/srv/a"));
    assert_eq!(folder(HASH, list, "Hi"), Path::new("/home/dev/shop"));
    assert_eq!(
        folder("x", ("none", ""), "See /home/dev/shop/src/a.rs"),
        Path::new("/home/dev/shop")
    );
    assert_eq!(folder("x", ("none", ""), "See /srv/a.rs"), Path::new("tmp/x"));
}

#[test]
fn an_older_document_reads_in_any_steps_like_the_log_that_it_becomes() {
    let mut asked = user("1", &[]);
    asked["content"] = json!("See @a.md\n--- Content from referenced files ---\nUse npm.");
    let mut working = model("2", "Writing.");
    working["toolCalls"] =
        json!([{"name": "write_file", "args": {"file_path": "b.md"}, "status": "success"}]);
    let saves = [
        vec![asked.clone()],
        vec![asked.clone(), model("2", "Writing.")],
        vec![asked, working, user("3", &["Thanks."])],
    ];
    let (scratch, mut cursor, mut records) = (Scratch::new(), String::new(), Vec::new());
    for messages in &saves {
        let path = scratch.write("s.json", document(messages));
        records.extend(drain(&sessions(&path)[0], &mut cursor, 1));
    }
    let resumed = log(&scratch, &saves[2]);
    assert_eq!(records, read_all(&resumed));
    let work = [reply("Writing."), Act::ToolCall, Act::Edit("b.md".into())];
    assert_eq!(acts(records), [&[prompt("See @a.md")][..], &work, &[prompt("Thanks.")]].concat());
    let paths: Vec<_> = sessions(scratch.path()).into_iter().map(|found| found.path).collect();
    assert_eq!(paths, [resumed.path]);
}
