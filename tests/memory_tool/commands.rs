use super::*;
use crate::{assert_holds, assert_lacks};

#[test]
fn a_file_keeps_its_bytes_through_every_edit() {
    let app = App::new();
    assert_eq!(app.read("/memories"), ["/memories"]);
    app.run(create(NOTES, "\u{feff}one \r\n\r\n\tdeux\u{200b} 数\0\r\nlast"));
    assert_eq!(app.read(NOTES), ["\u{feff}one \r", "\r", "\tdeux\u{200b} 数\0\r", "last"]);
    app.run(insert(NOTES, 4, "end"));
    app.run(insert(NOTES, 0, "top\r\n"));
    let shown = app.run(replace(NOTES, "\0\r\nlast", "\r\nnext"));
    assert_holds!(shown, "     2\t\u{feff}one \r\n", "     5\tnext\r\n     6\tend\r");
    assert_lacks!(shown, "top");
    app.run(json!({"command": "str_replace", "path": NOTES, "old_str": "top\r\n"}));
    assert_eq!(app.read(NOTES), ["\u{feff}one \r", "\r", "\tdeux\u{200b} 数\r", "next\r", "end\r"]);

    let part = app.run(json!({"command": "view", "path": NOTES, "view_range": ["4", -1.0]}));
    assert!(part.ends_with(":\n     4\tnext\r\n     5\tend\r"), "{part}");
    app.run(create("/memories/empty", ""));
    app.run(insert("/memories/empty", 0, "first"));
    assert_eq!(app.read("/memories/empty"), ["first"]);
}

#[test]
fn folders_are_listed_two_deep_and_move_and_go_whole() {
    let app = App::new();
    for path in ["é/b/c.md", "é/d.md", "é/.hidden", "é-b.md", "é0", "100%_.md"] {
        app.run(create(&format!("/memories/{path}"), &"x ".repeat(768)));
    }
    let listing = app.run(view("/memories/"));
    assert_holds!(listing, "\n4.5K\t/memories/é/\n1.5K\t/memories/é/b/\n1.5K\t/memories/é/d.md");
    assert_lacks!(listing, "c.md", "hidden");

    app.run(rename("/memories/é/", "/memories/old/a"));
    let moved = ["", "/b/", "/b/c.md", "/d.md"].map(|path| format!("/memories/old/a{path}"));
    assert_eq!(app.read("/memories/old/a"), moved);
    app.run(delete("/memories/old"));
    assert_eq!(
        app.read("/memories"),
        ["/memories", "/memories/100%_.md", "/memories/é-b.md", "/memories/é0"]
    );
}

#[test]
fn a_call_that_fails_names_the_cause_and_changes_nothing() {
    let app = App::new();
    app.run(create(NOTES, "tea\ncake\ntea\n"));
    app.run(create("/memories/a/b", "b"));
    let before = app.run(view("/memories"));
    for (call, cause) in [
        (view("/memories/none"), "does not exist"),
        (json!({"command": "view", "path": NOTES, "view_range": [4, 9]}), "[1, 3]"),
        (create(NOTES, "new"), "already exists"),
        (create("/memories/a", "new"), "already exists"),
        (create("/memories/notes.md/x", "new"), "is a file"),
        (create("/memories/big", &"x".repeat(300_000)), "256 KiB"),
        (create("/memories/long", &"x\n".repeat(5001)), "5000 lines"),
        (replace(NOTES, "tea", "coffee"), "lines [1, 3]"),
        (replace(NOTES, "milk", "coffee"), "did not appear"),
        (replace(NOTES, "", "coffee"), "old_str is empty"),
        (replace("/memories/a", "b", "c"), "does not exist"),
        (insert(NOTES, 4, "x"), "[0, 3]"),
        (insert(NOTES, -1, "x"), "[0, 3]"),
        (delete("/memories/none"), "does not exist"),
        (delete("/memories"), "itself"),
        (rename("/memories/none", "/memories/c"), "does not exist"),
        (rename(NOTES, "/memories/a/b"), "already exists"),
        (rename("/memories/a", "/memories/a/c"), "into itself"),
        (json!({"command": "view", "path": NOTES, "view_range": [1.5, 2]}), "line number"),
        (json!({"command": "append"}), "str_replace"),
        (json!({"command": "create", "path": NOTES}), "file_text"),
        (json!(["view"]), "JSON object"),
    ] {
        assert_holds!(app.refuse(call), cause);
    }
    assert_eq!(app.run(view("/memories")), before);
    assert_eq!(app.read(NOTES), ["tea", "cake", "tea"]);
}

#[test]
fn a_full_project_refuses_more_until_something_is_deleted() {
    let (app, text) = (App::new(), "-".repeat(256 << 10));
    for number in 0..16 {
        app.run(create(&format!("/memories/{number}"), &text));
    }
    assert_holds!(app.refuse(create(NOTES, "x")), "4 MiB");
    app.run(delete("/memories/0"));
    app.run(create(NOTES, "x"));
}

#[test]
fn no_path_leaves_memories() {
    let app = App::new();
    app.run(create("/memories/a/.././/notes.md", "kept"));
    for path in [
        "",
        "/",
        "notes.md",
        "/memoriesX/a",
        "/memories/..",
        "/memories/../memories/a",
        "/memories/a/../../b",
        "/memories/..\\b",
        "/memories/%2E%2e/b",
        "/memories/..%2fb",
        "/memories/%252e%252e/b",
        "/memories/a\0b",
        &format!("/memories/{}", "a/".repeat(600)),
    ] {
        let moves = [rename(NOTES, path), rename(path, "/memories/b")];
        for call in moves.into_iter().chain([view(path), create(path, "x"), delete(path)]) {
            assert_lacks!(app.refuse(call), "does not exist");
        }
    }
    assert_eq!(app.read("/memories"), ["/memories", NOTES]);
}

#[test]
fn a_whole_block_gets_its_id_back_and_broken_json_fails_the_command() {
    let app = App::new();
    let block =
        json!({"type": "tool_use", "id": "toolu_1", "name": "memory", "input": create(NOTES, "é")});
    let result = app.call(block);
    assert_eq!(json!([result["type"], result["tool_use_id"]]), json!(["tool_result", "toolu_1"]));

    let saved = format!("\u{feff}{}\r\n", view(NOTES));
    let utf16: Vec<_> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [saved.into_bytes(), utf16] {
        assert_holds!(succeed(app.sandbox.feed(&app.folder, &["memory-tool"], input)), "1\\té");
    }
    let output = app.sandbox.feed(&app.folder, &["memory-tool"], "{view");
    assert_eq!(output.status.code(), Some(1));
    assert_holds!(String::from_utf8_lossy(&output.stdout), r#""is_error":true"#, "as JSON");
}

#[test]
fn calls_at_the_same_time_lose_nothing() {
    let app = &App::new();
    app.run(create(NOTES, ""));
    let lines: Vec<_> = (0..8).map(|number| format!("walrus {number}")).collect();
    std::thread::scope(|scope| {
        for line in &lines {
            scope.spawn(move || app.run(insert(NOTES, 0, line)));
        }
    });
    let mut kept = app.read(NOTES);
    kept.sort();
    assert_eq!(kept, lines);
    assert_eq!(crate::support::texts(&app.search("walrus")), lines);
}
