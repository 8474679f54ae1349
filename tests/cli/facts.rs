use std::process::Stdio;

use serde_json::json;

use crate::support::{files_holding, in_repository, made_up_token, succeed, texts};
use crate::{assert_holds, assert_lacks};

#[test]
fn a_fact_is_added_updated_retired_and_brought_back_under_one_id() {
    let (sandbox, app) = in_repository();
    let printed = sandbox
        .run(&app, &["add", "We use npm.", "--why", "it ships with Node", "--kind", "Decision"]);
    let id = printed.trim();
    assert_eq!(sandbox.run(&app, &["add", "we use `npm`"]), printed);

    sandbox.run(&app, &["update", &id[..5].to_uppercase(), "We use pnpm.", "--why", ""]);
    assert_eq!(sandbox.json(&app, &["search", "npm"]), json!([]));
    let fact = sandbox.json(&app, &["show", id]);
    assert_eq!(
        json!([fact["text"], fact["why"], fact["kind"]]),
        json!(["We use pnpm.", null, "decision"])
    );
    assert_holds!(
        sandbox.run(&app, &["show", id]),
        "We use npm. (why: it ships with Node)",
        "saved by hand"
    );

    sandbox.run(&app, &["retire", id]);
    assert_eq!((sandbox.facts(&app).len(), sandbox.run(&app, &["brief"])), (0, String::new()));
    assert_eq!(sandbox.json(&app, &["search", "pnpm"]), json!([]));
    assert_eq!(sandbox.json(&app, &["list", "--status", "retired"])[0]["id"], id);
    sandbox.run(&app, &["retire", "--undo", id]);
    assert_eq!(texts(&sandbox.facts(&app)), ["We use pnpm."]);
}

#[test]
fn bad_saves_and_ids_are_refused_with_the_reason() {
    let (sandbox, app) = in_repository();
    let token = made_up_token();
    let id = sandbox.run(&app, &["add", "We use pnpm."]);
    for args in
        [&["add", &token][..], &["add", "A rule", "--why", &token], &["update", id.trim(), &token]]
    {
        let refusal = sandbox.refuse(&app, args);
        assert_holds!(refusal, "GitHub token");
        assert_lacks!(refusal, &token);
    }
    assert_eq!(files_holding(&sandbox.data(), &token).len(), 0);
    assert_holds!(sandbox.refuse(&app, &["add", " \u{200b}"]), "empty");
    assert_holds!(sandbox.refuse(&app, &["add", &"long ".repeat(401)]), "the limit is 2000");
    assert_holds!(sandbox.refuse(&app, &["add", "A rule", "--kind", "rule"]), "convention");
    for unknown in ["", "%", "uuu"] {
        assert_holds!(sandbox.refuse(&app, &["forget", unknown]), "no fact has the id");
    }
    assert_eq!(texts(&sandbox.facts(&app)), ["We use pnpm."]);
}

#[test]
fn an_ambiguous_id_is_refused_and_pages_cover_every_fact() {
    let (sandbox, app) = in_repository();
    let facts: String = (0..70).map(|number| format!("Rule {number} holds.\n")).collect();
    let ids = succeed(sandbox.feed(&app, &["add", "-"], facts));
    let shared = ids
        .lines()
        .map(|id| &id[..1])
        .find(|first| ids.lines().filter(|id| id.starts_with(first)).count() > 1);
    assert_holds!(sandbox.refuse(&app, &["retire", shared.unwrap()]), "give more of the id");
    assert_eq!((sandbox.facts(&app).len(), sandbox.run(&app, &["list"]).lines().count()), (70, 50));
    let page = sandbox.json(&app, &["list", "--limit", "2", "--offset", "68"]);
    assert_eq!(
        json!([page[0]["text"], page[1]["text"], page[2]]),
        json!(["Rule 1 holds.", "Rule 0 holds.", null])
    );
}

#[test]
fn lines_on_stdin_are_answered_in_step_however_they_were_saved() {
    let text =
        format!("\u{feff}We use pnpm.\r\n\r\n{}\r\n  Café hours are 9 to 5.", made_up_token());
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [text.clone().into_bytes(), utf16] {
        let (sandbox, app) = in_repository();
        let output = sandbox.feed(&app, &["add", "-"], input);
        let lengths: Vec<_> =
            String::from_utf8(output.stdout).unwrap().lines().map(str::len).collect();
        assert_eq!((output.status.code(), lengths), (Some(1), vec![10, 0, 10]));
        assert_holds!(String::from_utf8_lossy(&output.stderr), "line 3: refused");
        assert_eq!(texts(&sandbox.facts(&app)), ["Café hours are 9 to 5.", "We use pnpm."]);
    }
}

#[test]
fn extract_answers_each_line_and_stores_nothing() {
    let (sandbox, app) = in_repository();
    let input = "{\"text\": \"Remember that we never log emails because legal said so.\", \"id\": \
                 1}\nnot json\n{\"text\": \"thanks\"}";
    let output = sandbox.feed(&app, &["extract"], input);
    let lines: Vec<serde_json::Value> = output
        .stdout
        .trim_ascii()
        .split(|&byte| byte == b'\n')
        .map(|line| serde_json::from_slice(line).unwrap())
        .collect();
    assert_eq!(
        json!([lines[0]["facts"][0]["status"], lines[1]["facts"], lines[2]]),
        json!(["active", [], {"facts": []}])
    );
    assert_holds!(lines[0]["facts"][0]["why"], "legal said so");
    assert_holds!(String::from_utf8_lossy(&output.stderr), "line 2");
    assert!(!sandbox.data().exists());
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (sandbox, app) = in_repository();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command(sandbox.binary(), &app);
    let output = command
        .args(["completions", "bash"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
    assert_holds!(sandbox.run(&app, &["completions", "zsh"]), "#compdef crosslore", "--everywhere");
}
