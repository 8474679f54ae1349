//! Copilot CLI's events, and the to-do list beside them.

use std::fs;

use crosslore_memory::Act;
use rusqlite::Connection;
use serde_json::json;

use crate::support::*;

#[test]
fn the_to_do_list_comes_from_the_sessions_database_and_no_other_file_is_searched() {
    let scratch = Scratch::new();
    scratch.write("s/events.jsonl", fs::read(fixture("copilot/todos-limit.jsonl")).unwrap());
    scratch.write("s/rewind-file-snapshots/backups/1", claude_prompt("A file of the project."));
    let table = "CREATE TABLE todos (id TEXT PRIMARY KEY, title TEXT, status TEXT);
                 INSERT INTO todos VALUES ('port', 'Change the port', 'done'),
                                          ('docs', 'Update the docs', 'blocked')";
    Connection::open(scratch.path().join("s/session.db")).unwrap().execute_batch(table).unwrap();

    let [session] = &sessions(scratch.path())[..] else { panic!("expected one session") };
    let mut lists = acts(read_all(session));
    lists.retain(|act| matches!(act, Act::Todos { .. }));
    let items = vec![todo("port", "Change the port", false), todo("docs", "Update the docs", true)];
    // The third query failed.
    assert_eq!(lists, vec![Act::Todos { items, is_whole: true }; 2]);
}

#[test]
fn only_the_persons_own_messages_and_answers_count() {
    let message = |data| json!({"type": "user.message", "data": data});
    let asked =
        json!({"toolCallId": "t", "toolName": "ask_user", "arguments": {"question": "Which?"}});
    let answered =
        json!({"toolCallId": "t", "success": true, "result": {"content": "User selected: pnpm"}});
    let refused = json!({"kind": "denied-interactively-by-user", "feedback": "Use just."});
    let events = lines(&[
        message(json!({"content": "Keep going.", "isAutopilotContinuation": true})),
        message(json!({"content": "A hook says: use npm.", "source": "system"})),
        message(json!({"content": "/review the cart"})),
        json!({"type": "tool.execution_start", "data": asked}),
        json!({"type": "tool.execution_complete", "data": answered}),
        json!({"type": "permission.completed", "data": {"result": refused}}),
    ]);
    let scratch = Scratch::new();
    let answer = Act::Answer { question: "Which?".into(), answer: "pnpm".into() };
    assert_eq!(
        acts(read_all(&transcript("copilot", &scratch.write("events.jsonl", events)))),
        [prompt("the cart"), Act::ToolCall, answer, prompt("Use just.")]
    );
}

#[test]
fn each_compaction_is_counted_once() {
    for (name, count) in [("copilot/tools-resumed.jsonl", 1), ("copilot/todos-limit.jsonl", 0)] {
        assert_eq!(compactions_as_it_grows(&transcript("copilot", &fixture(name))), count);
    }
}
