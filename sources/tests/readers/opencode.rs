//! OpenCode's database while it is being written, and its older folders.

use std::fs;

use crosslore_memory::{Act, Exhibit};
use crosslore_sources::Transcript;
use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::support::*;

/// A new session in the sample database, written and read by turns.
struct Live {
    writer: Connection,
    transcript: Transcript,
    cursor: String,
    scratch: Scratch,
}

impl Live {
    fn new() -> Self {
        let scratch = Scratch::new();
        let (path, writer) = scratch.opencode("odd ?#% name/opencode.db");
        let insert = "INSERT INTO session
            (id, project_id, slug, directory, title, version, time_created, time_updated)
            SELECT 'live', project_id, '', ?1, '', '', 1, 1 FROM session LIMIT 1";
        writer.execute(insert, [scratch.path().join("repo/sub").to_str()]).unwrap();
        let transcript = Transcript { agent: "opencode".into(), session: "live".into(), path };
        Self { writer, transcript, cursor: String::new(), scratch }
    }

    /// Writes message `number` with its parts, or updates them in place.
    fn put(&self, number: i64, info: Value, parts: &[Value]) {
        let put = |table: &str, parent: &str, id: String, data: &Value| {
            let sql = format!(
                "INSERT INTO {table} VALUES (?1, {parent} 'live', ?2, ?2, ?3)
                 ON CONFLICT (id) DO UPDATE SET data = ?3"
            );
            self.writer.execute(&sql, params![id, number, data.to_string()]).unwrap();
        };
        put("message", "", format!("m{number}"), &info);
        for (index, part) in parts.iter().enumerate() {
            put("part", &format!("'m{number}',"), format!("p{number}-{index:02}"), part);
        }
    }

    fn news(&mut self) -> Vec<Act> {
        acts(drain(&self.transcript, &mut self.cursor, 1))
    }
}

fn user() -> Value {
    json!({"role": "user"})
}

fn running() -> Value {
    json!({"role": "assistant", "time": {"created": 1}})
}

fn completed() -> Value {
    json!({"role": "assistant", "time": {"created": 1, "completed": 2}})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn tool(name: &str, state: Value) -> Value {
    json!({"type": "tool", "tool": name, "state": state})
}

#[test]
fn a_message_that_is_being_written_arrives_whole_and_once() {
    let mut live = Live::new();
    live.put(1, user(), &[]);
    assert_eq!(live.news(), []);
    live.put(1, user(), &[text("go")]);
    live.put(2, running(), &[json!({"type": "text", "text": "Ha", "time": {"start": 1}})]);
    live.put(3, user(), &[text("queued")]);
    assert_eq!(live.news(), [prompt("go"), prompt("queued")]);
    live.put(2, completed(), &[text("Half and half.")]);
    assert_eq!(live.news(), [Act::Reply("Half and half.".into())]);
    assert_eq!(live.news(), []);
}

#[test]
fn a_killed_step_holds_nothing_back() {
    let mut live = Live::new();
    live.put(1, user(), &[text("before")]);
    live.put(2, running(), &[text("On it."), tool("bash", json!({"status": "running"}))]);
    assert_eq!(live.news(), [prompt("before"), Act::Reply("On it.".into())]);
    live.put(3, user(), &[text("after")]);
    live.put(4, completed(), &[text("Done.")]);
    assert_eq!(live.news(), [prompt("after"), Act::ToolCall, Act::Reply("Done.".into())]);
    assert_eq!(live.news(), []);
}

#[test]
fn an_accepted_to_do_list_is_read_and_a_providers_error_is_no_reply() {
    let mut live = Live::new();
    let input = json!({"todos": [
        {"content": "Update the docs", "status": "in_progress", "priority": "high"},
        {"content": "Tell the team", "status": "cancelled", "priority": "low"},
    ]});
    let write = |status| tool("todowrite", json!({"status": status, "input": input}));
    live.put(1, completed(), &[write("completed"), write("error")]);
    let mut failed = completed();
    failed["error"] = json!({"name": "APIError", "data": {"message": "usage limit reached"}});
    live.put(2, failed, &[]);
    let items = vec![todo("1", "Update the docs", true), todo("2", "Tell the team", false)];
    assert_eq!(live.news(), [Act::ToolCall, Act::Todos { items, is_whole: true }, Act::ToolCall]);
}

#[test]
fn slash_command_templates_are_not_prompts() {
    let mut live = Live::new();
    live.scratch.write("repo/.git", "");
    let ship =
        "\u{feff}---\r\ndescription: x\r\n---\r\nShip to $1 after !`date`.\r\nNever skip CI.";
    live.scratch.write("repo/.opencode/command/team/ship.md", ship);
    live.scratch.write("repo/sub/.opencode/commands/tidy.md", "Always tidy the imports\n");
    live.scratch.write("repo/.opencode/commands/say.md", "$ARGUMENTS");
    let typed = ["Ship to staging first.", "Always tidy the imports by hand."];
    let parts = [
        json!({"type": "text", "text": "Marked.", "metadata": {"crosslore": "template"}}),
        text("Create or update `AGENTS.md` for this repository.\n\nThe goal is a short file."),
        text("You are a code reviewer. Your job is to review code changes and more."),
        text("Ship to staging after Monday.\nNever skip CI."),
        text("Always tidy the imports\n\nsrc"),
        text(typed[0]),
        text(typed[1]),
    ];
    live.put(1, user(), &parts);
    assert_eq!(live.news(), typed.map(prompt));
}

#[test]
fn answers_and_refusals_are_the_persons_words() {
    let refusal = json!({"status": "error", "error": "The user rejected permission to use this \
        specific tool call with the following feedback: Keep it."});
    let question = json!({
        "status": "completed",
        "input": {"questions": [{"question": "Skipped?"}, {"question": "Which?"}]},
        "metadata": {"answers": [[], ["A", "B"]]},
    });
    let parts = [
        tool("question", question),
        tool("bash", refusal.clone()),
        tool("other_server", refusal),
        tool("crosslore_memory_save", json!({"status": "completed"})),
    ];
    let mut live = Live::new();
    live.put(1, completed(), &parts);
    let answer = Act::Answer { question: "Which?".into(), answer: "A, B".into() };
    let call = || Act::ToolCall;
    assert_eq!(live.news(), [call(), answer, call(), prompt("Keep it."), call()]);
}

#[test]
fn a_command_that_the_person_ran_is_not_the_agents() {
    let notice = "The following tool was executed by the user";
    let ran = json!({"status": "completed", "input": {"command": "ls"}, "metadata": {"exit": 0}});
    let mut live = Live::new();
    live.put(1, user(), &[json!({"type": "text", "text": notice, "synthetic": true})]);
    live.put(2, json!({"role": "assistant", "parentID": "m1"}), &[tool("bash", ran)]);
    assert_eq!(live.news(), []);
}

#[test]
fn a_result_is_an_exhibit_once_it_is_whole_unless_it_is_an_echo() {
    let live = Live::new();
    let done = |name, command: &str, output: &str| {
        tool(name, json!({"status": "completed", "input": {"command": command}, "output": output}))
    };
    let mut parts = vec![
        done("write", "", "Wrote the file."),
        done("todowrite", "", "[Deploy on Fridays]"),
        done("bash", "crosslore list", "Use pnpm."),
        done("crosslore_memory_save", "", "Saved [k3f9]"),
        tool("webfetch", json!({"status": "running"})),
    ];
    let mut cursor = String::new();
    live.put(1, running(), &parts);
    assert_eq!(drain_exhibits(&live.transcript, &mut cursor, 1), [ours("Saved [k3f9]")]);
    parts[4] = done("webfetch", "", "A page.");
    live.put(1, completed(), &parts);
    assert_eq!(drain_exhibits(&live.transcript, &mut cursor, 1), [foreign("A page.")]);
}

#[test]
fn a_child_session_adds_its_results_but_not_its_prompt() {
    let live = Live::new();
    live.put(1, user(), &[text("The parent's wording.")]);
    live.put(
        2,
        completed(),
        &[tool("webfetch", json!({"status": "completed", "output": "A page."}))],
    );
    let session = "ses_d53bd3a5cffeDm0t6higtWWV5d".to_owned();
    let parent = Transcript { session, ..live.transcript.clone() };
    let mut cursor = String::new();
    assert!(matches!(drain_exhibits(&parent, &mut cursor, 1)[0], Exhibit::Typed(_)));
    let adopt = "UPDATE session SET parent_id = ?1 WHERE id = 'live'";
    live.writer.execute(adopt, [&parent.session]).unwrap();
    assert_eq!(drain_exhibits(&parent, &mut cursor, 1), [foreign("A page.")]);
    assert_eq!(all_exhibits(&live.transcript), [foreign("A page.")]);
}

#[test]
fn a_long_session_is_read_to_its_end() {
    let live = Live::new();
    (1..=1_024).for_each(|number| live.put(number, completed(), &[text("Done.")]));
    for max_bytes in [5_000, u64::MAX] {
        assert_eq!(drain(&live.transcript, &mut String::new(), max_bytes).len(), 1_024);
    }
}

#[test]
fn a_subagents_session_gives_nothing() {
    let live = Live::new();
    let session = "ses_d53bd199dffeaAESnx5AZCeyuI".into();
    assert_eq!(read_all(&Transcript { session, ..live.transcript.clone() }), []);
}

#[test]
fn any_batches_give_the_records_of_one_read_and_leave_the_database_alone() {
    let scratch = Scratch::new();
    let (path, writer) = scratch.opencode("opencode.db");
    drop(writer);
    let before = fs::read(&path).unwrap();
    for session in sessions(&path) {
        for max_bytes in [0, 300, 2_000] {
            assert_eq!(drain(&session, &mut String::new(), max_bytes), read_all(&session));
            assert_eq!(
                drain_exhibits(&session, &mut String::new(), max_bytes),
                all_exhibits(&session)
            );
        }
        assert_eq!(session.read("", u64::MAX).unwrap().bytes, session.size());
    }
    assert!(fs::read(&path).unwrap() == before);
}

#[test]
fn the_older_folders_read_like_the_database_which_takes_their_place() {
    let scratch = Scratch::new();
    let (database, writer) = scratch.opencode("opencode.db");
    let files = "
        SELECT 'session/' || project_id || '/' || id, json_object('projectID', project_id,
            'parentID', parent_id, 'directory', directory, 'time', json_object('created', time_created))
        FROM session
        UNION SELECT 'message/' || session_id || '/' || id, data FROM message
        UNION SELECT 'part/' || message_id || '/' || id, data FROM part";
    let mut files = writer.prepare(files).unwrap();
    for file in files.query_map([], |row| <(String, String)>::try_from(row)).unwrap() {
        let (name, data) = file.unwrap();
        let pretty = format!("{:#}", serde_json::from_str::<Value>(&data).unwrap());
        scratch.write(&format!("storage/{name}.json"), pretty);
    }
    let read = |path| -> Vec<_> {
        let in_batches =
            |session: &Transcript| (drain(session, &mut String::new(), 1), all_exhibits(session));
        sessions(path).iter().map(in_batches).collect()
    };
    let storage = scratch.path().join("storage");
    assert_eq!(read(&storage), read(&database));
    assert_eq!(sessions(scratch.path()), sessions(&database));
}
