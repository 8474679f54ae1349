//! Cursor's three forms of a chat.

use std::fs;
use std::path::{Path, PathBuf};

use crosslore_memory::Act;
use crosslore_sources::discover;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::*;

const TABLES: &str = "CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB);
                      CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB)";

fn put(path: &Path, table: &str, key: &str, value: impl ToString) {
    let connection = Connection::open(path).unwrap();
    connection.execute_batch(&TABLES.replace("TABLE", "TABLE IF NOT EXISTS")).unwrap();
    let query = format!("REPLACE INTO {table} VALUES (?1, ?2)");
    connection.execute(&query, (key, value.to_string().into_bytes())).unwrap();
}

fn save_chat(database: &Path, id: &str, bubbles: &[Value]) {
    let headers: Vec<_> = (0..bubbles.len()).map(|n| json!({"bubbleId": n.to_string()})).collect();
    let chat = json!({"createdAt": 1_780_000_000_000_i64, "fullConversationHeadersOnly": headers});
    put(database, "cursorDiskKV", &format!("composerData:{id}"), chat);
    for (n, bubble) in bubbles.iter().enumerate() {
        put(database, "cursorDiskKV", &format!("bubbleId:{id}:{n}"), bubble);
    }
}

fn bubble(kind: u8, text: &str) -> Value {
    json!({"type": kind, "text": text})
}

fn line(role: &str, text: &str) -> Value {
    json!({"role": role, "message": {"content": [{"type": "text", "text": text}]}})
}

fn query(text: &str) -> String {
    format!("<user_query>\n{text}\n</user_query>")
}

#[test]
fn the_samples_give_their_messages() {
    let scratch = Scratch::new();
    let database = scratch.write("state.vscdb", "");
    let rows = fs::read_to_string(fixture("cursor/state.vscdb.sql")).unwrap();
    Connection::open(&database).unwrap().execute_batch(&rows).unwrap();
    let all = [sessions(&fixture("cursor")), sessions(&database)].concat();
    let chats: Vec<_> = all.iter().map(|chat| drain(chat, &mut String::new(), 1)).collect();
    assert_eq!(chats[0][0].at.to_string(), "2026-05-08T10:46:00Z");
    let (asked, answered) = (prompt("Where are fares computed?"), reply("In src/fare.rs."));
    assert_eq!(
        chats.into_iter().map(acts).collect::<Vec<_>>(),
        [
            vec![
                asked.clone(),
                reply("Looking."),
                Act::ToolCall,
                answered.clone(),
                prompt("Thanks")
            ],
            vec![prompt("Which test runner?"), Act::ToolCall, reply("We use nextest.")],
            vec![asked, Act::ToolCall, answered],
        ]
    );
}

#[test]
fn a_chat_has_the_same_keys_in_every_form_and_only_its_fullest_is_listed() {
    let scratch = Scratch::new();
    let (asked, answered) = ("Go on.\nassistant:\nPlease.", "Set it to:\nuser:\n  name: ana");
    let plain = format!("user:\n{}\n\nassistant:\n{answered}\n\n", query(asked)).repeat(2);
    let turn = [line("user", &query(asked)), line("assistant", answered)];
    let forms = [
        scratch.write("p/agent-transcripts/c1.txt", plain),
        scratch.write("p/agent-transcripts/c1/c1.jsonl", lines(&turn).repeat(2)),
        scratch.write("state.vscdb", ""),
    ];
    scratch.write("p/agent-transcripts/c1/subagents/s1.jsonl", lines(&turn));
    let turn = [bubble(1, asked), bubble(2, answered)];
    save_chat(&forms[2], "c1", &[turn.clone(), turn].concat());

    let keys = |path: &PathBuf| -> Vec<_> {
        drain(&sessions(path)[0], &mut String::new(), 1).into_iter().map(|it| it.key).collect()
    };
    let [plain, lines, rows] = forms.each_ref().map(keys);
    assert_eq!((&plain, &lines, rows.len()), (&rows, &rows, 4));
    assert!(rows[0] != rows[2] && rows[1] != rows[3]);
    let [found] = &discover(scratch.path()).unwrap().found[..] else { panic!("expected one chat") };
    assert_eq!(found.transcript.path, forms[2]);
    assert_eq!(found.folder, Some(scratch.path().join("p")));
}

#[test]
fn only_calls_that_are_known_to_have_ended_tell_what_was_done() {
    let call = |name: &str, status: &str, params: Value, result: Value| {
        let (params, result) = (params.to_string(), result.to_string());
        json!({"type": 2, "toolFormerData": {"name": name, "status": status, "params": params, "result": result}})
    };
    let run =
        |result| call("run_terminal_command_v2", "completed", json!({"command": "make"}), result);
    let edit =
        |status| call("edit_file_v2", status, json!({"relativeWorkspacePath": "a.rs"}), json!({}));
    let list = json!([{"id": "a", "content": "Test it", "status": "cancelled"}]);
    let mut bubbles = vec![
        run(json!({"output": "no rule", "exitCode": 2})),
        run(json!({"rejected": true, "exitCode": 0})),
        run(json!({"output": "make: not found"})),
        edit("cancelled"),
        call("todo_write", "completed", json!({"merge": true}), json!({"finalTodos": list})),
        edit("loading"),
    ];
    let scratch = Scratch::new();
    let database = scratch.write("state.vscdb", "");
    save_chat(&database, "c1", &bubbles);
    let (chat, mut cursor) = (&sessions(&database)[0], String::new());
    let mut records = drain(chat, &mut cursor, 1);
    bubbles[5] = edit("completed");
    save_chat(&database, "c1", &bubbles);
    records.extend(drain(chat, &mut cursor, 1));

    assert_eq!(records, read_all(chat));
    records.retain(|record| record.act != Act::ToolCall);
    let failed = Act::Command { line: "make".into(), error: Some("no rule".into()) };
    let planned = Act::Todos { items: vec![todo("a", "Test it", false)], is_whole: true };
    assert_eq!(acts(records), [failed, planned, Act::Edit("a.rs".into())]);
}

#[test]
fn a_transcripts_changes_are_read_and_its_commands_are_not() {
    let call = |name, input| json!({"type": "tool_use", "name": name, "input": input});
    let list = json!([{"id": "a", "content": "Test it", "status": "pending"}]);
    let calls = [
        call("Shell", json!({"command": "make"})),
        call("StrReplace", json!({"path": "a.rs"})),
        call("TodoWrite", json!({"merge": true, "todos": list})),
    ];
    let scratch = Scratch::new();
    let path = scratch
        .write("c.jsonl", lines(&[json!({"role": "assistant", "message": {"content": calls}})]));
    let mut done = acts(read_all(&transcript("cursor", &path)));
    done.retain(|act| *act != Act::ToolCall);
    let planned = Act::Todos { items: vec![todo("a", "Test it", true)], is_whole: false };
    assert_eq!(done, [Act::Edit("a.rs".into()), planned]);
}

#[test]
fn a_slug_leads_to_its_folder_unless_two_fit_and_the_chat_names_neither() {
    let scratch = Scratch::new();
    let app = scratch.path().join("my work/ferry.app");
    let slug = app.to_str().unwrap().replace(|c: char| !c.is_alphanumeric(), "-");
    let own = scratch.path().join(slug.trim_matches('-'));
    let folder = |words: &str| {
        let file = own.join("agent-transcripts/c.jsonl");
        let path = scratch.write(file.to_str().unwrap(), lines(&[line("user", &query(words))]));
        discover(&path).unwrap().found.remove(0).folder.unwrap()
    };
    fs::create_dir_all(&app).unwrap();
    assert_eq!(folder("Hi."), app);
    fs::create_dir_all(scratch.path().join("my-work/ferry/app")).unwrap();
    assert_eq!(folder("Hi."), own);
    assert_eq!(folder(&format!("See {}/a.rs", app.display())), app);
}

#[test]
fn a_chats_folder_is_found_in_its_row_or_in_either_index() {
    let scratch = Scratch::new();
    let database = scratch.write("globalStorage/state.vscdb", "");
    let in_folder = |id, path| {
        let workspace = json!({"uri": {"fsPath": path}});
        json!({"composerId": id, "workspaceIdentifier": workspace, "conversation": [bubble(1, "Hi.")]})
    };
    put(&database, "cursorDiskKV", "composerData:a", in_folder("a", "/srv/a"));
    ["b", "c", "d"].iter().for_each(|id| save_chat(&database, id, &[bubble(1, "Hi.")]));
    let index = json!({"allComposers": [in_folder("b", "/srv/b")]});
    put(&database, "ItemTable", "composer.composerHeaders", index);
    scratch.write("workspaceStorage/1/workspace.json", r#"{"folder": "file:///srv/c%20d"}"#);
    let (workspace, index) = (
        scratch.write("workspaceStorage/1/state.vscdb", ""),
        json!({"allComposers": [{"composerId": "c"}]}),
    );
    put(&workspace, "ItemTable", "composer.composerData", index);

    let found = discover(scratch.path()).unwrap().found;
    assert_eq!(acts(read_all(&found[0].transcript)), [prompt("Hi.")]);
    let folders: Vec<_> = found.iter().map(|found| found.folder.as_deref()).collect();
    let expected = [Some("/srv/a"), Some("/srv/b"), Some("/srv/c d"), None];
    assert_eq!(folders, expected.map(|folder| folder.map(Path::new)));
}

#[test]
fn a_damaged_row_is_counted_or_named_and_the_database_is_left_as_it_was() {
    let scratch = Scratch::new();
    let database = scratch.write("state.vscdb", "");
    save_chat(&database, "a", &[bubble(1, "One."), bubble(2, "Lost."), bubble(1, "Two.")]);
    put(&database, "cursorDiskKV", "bubbleId:a:1", "{\"type\": 2,");
    put(&database, "cursorDiskKV", "composerData:b", "{");
    let before = fs::read(&database).unwrap();

    let chats = sessions(&database);
    let batch = chats[0].read("", u64::MAX).unwrap();
    assert_eq!((batch.skipped, acts(batch.records)), (1, vec![prompt("One."), prompt("Two.")]));
    let error = format!("{:#}", chats[1].read("", u64::MAX).unwrap_err());
    assert!(error.contains("state.vscdb") && error.contains("chat b is damaged"), "{error}");
    assert_eq!(fs::read(&database).unwrap(), before);
}
