//! Transcripts as editors, other programs and crashes leave them.

use std::fs::{self, File};
use std::time::{Duration, UNIX_EPOCH};

use crosslore_memory::Act;
use crosslore_sources::discover;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_file_saved_another_way_reads_the_same() {
    let sorted_and_spaced = |line: &str| {
        format!("{:#}", serde_json::from_str::<Value>(line).unwrap()).replace('\n', " ") + "\n"
    };
    let scratch = Scratch::new();
    for clean in sessions(&fixture("")) {
        let text = fs::read_to_string(&clean.path).unwrap();
        // Cursor's transcripts have no id but their name, and one kind is not JSON.
        let name = if clean.agent == "cursor" { &clean.session } else { "Copy (1)" };
        let is_json = text.starts_with('{');
        for variant in [
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
            format!("\u{feff}\n \n{}", text.replace('\n', "\n\n")),
            text.trim_end().to_owned(),
            if is_json { text.lines().map(sorted_and_spaced).collect() } else { text.clone() },
        ] {
            let path = scratch.write(&format!("{name}.TXT"), variant);
            let modified = clean.path.metadata().unwrap().modified().unwrap();
            File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
            let saved = sessions(&path).remove(0);
            let batch = saved.read("", u64::MAX).unwrap();
            assert_eq!((&saved.agent, &saved.session), (&clean.agent, &clean.session));
            assert_eq!((batch.records, batch.skipped), (read_all(&clean), 0));
        }
    }
}

#[test]
fn broken_characters_cost_only_themselves() {
    let scratch = Scratch::new();
    let line = b"{\"type\":\"user\",\"message\":{\"content\":\"a\xff b\\ud83d c\\ud83d\\ude00\"}}";
    let read = acts(read_all(&transcript("claude", &scratch.write("s.jsonl", line))));
    let [Act::Prompt(text)] = &read[..] else { panic!("{read:?}") };
    assert_eq!(text.replace('\u{fffd}', ""), "a b c😀");
}

#[test]
fn damaged_and_oversized_lines_are_counted_and_passed_over() {
    let deep =
        format!("{{\"type\":\"other\",\"x\":{}{}}}\n", "[".repeat(99_999), "]".repeat(99_999));
    let huge = claude_prompt(&"x".repeat(33 << 20));
    let lines =
        ["{\"type\":\"us\n", &claude_prompt("a"), &deep, &huge, "[]\n", &claude_prompt("b")];
    let scratch = Scratch::new();
    let session = sessions(&scratch.write("s.jsonl", lines.concat())).remove(0);
    let batch = session.read("", u64::MAX).unwrap();
    assert_eq!((acts(batch.records), batch.skipped), (vec![prompt("a"), prompt("b")], 3));
    assert_eq!(acts(drain(&session, &mut String::new(), 1)), [prompt("a"), prompt("b")]);
}

#[test]
fn a_line_without_a_time_takes_the_previous_one_or_the_files() {
    let timed =
        json!({"type": "user", "message": {"content": "b"}, "timestamp": "1970-01-01T00:01:00"});
    let scratch = Scratch::new();
    let text = format!("{}{timed}\n{}", claude_prompt("a"), claude_prompt("c"));
    let path = scratch.write("notes.jsonl", text);
    let file = File::options().write(true).open(&path).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_secs(500)).unwrap();

    let session = discover(&path).unwrap().found.remove(0).transcript;
    let times: Vec<_> =
        drain(&session, &mut String::new(), 1).iter().map(|r| r.at.as_second()).collect();
    assert_eq!((&*session.session, times), ("notes", vec![500, 60, 60]));
}

#[test]
fn a_codex_command_event_stands_in_for_a_call_that_is_not_recorded() {
    let item = json!({"type": "CommandExecution", "command": "false", "exit_code": 1});
    let line = json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}});
    let scratch = Scratch::new();
    let session = sessions(&scratch.write("s.jsonl", line.to_string())).remove(0);
    let failed = Act::Command { line: "false".into(), error: Some(String::new()) };
    assert_eq!(acts(read_all(&session)), [Act::ToolCall, failed]);
}
