use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::{Chat, Sandbox, files_under, in_repository, texts};
use crate::{assert_holds, assert_lacks};

fn fixture(name: &str) -> String {
    fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("sources/tests/fixtures").join(name),
    )
    .unwrap()
}

#[test]
fn every_agents_history_is_found_and_read_once_and_a_dry_run_stores_nothing() {
    let mut sandbox = Sandbox::new();
    // Beside the home, whose name would need escaping in SQL.
    let app = sandbox.repository("../app").canonicalize().unwrap();
    let here = |name| {
        fixture(name)
            .replace("/home/dev/shop", "/home/dev/app")
            .replace("/home/dev/app", app.to_str().unwrap())
    };
    sandbox.variables.push(("CODEX_HOME", sandbox.folder("elsewhere")));
    sandbox.write(".claude/projects/p/a.jsonl", here("claude/tools.jsonl"));
    sandbox
        .write("elsewhere/sessions/2026/12/25/rollout-a.jsonl", here("codex/direct-tools.jsonl"));
    let database =
        rusqlite::Connection::open(sandbox.folder(".local/share/opencode").join("opencode.db"))
            .unwrap();
    database.execute_batch(&here("opencode/sessions.sql")).unwrap();

    let rehearsed = sandbox.json(&app, &["import", "--dry-run"]);
    assert!(!sandbox.data().exists());
    assert_eq!(sandbox.json(&app, &["import"]), rehearsed);
    assert_eq!(rehearsed["sessions"], 6);
    for agent in ["claude", "codex", "opencode"] {
        assert_holds!(
            sandbox.run(&app, &["search", "pnpm", "--in", "history", "--agent", agent]),
            "never npm"
        );
    }
    let nothing = json!({"sessions": 0, "turns": 0, "facts": 0, "skipped": 0});
    assert_eq!(
        (sandbox.json(&app, &["import", "--dry-run"]), sandbox.json(&app, &["import"])),
        (nothing.clone(), nothing)
    );
}

#[test]
fn an_old_transcript_keeps_its_dates_and_undoes_no_later_change() {
    let (sandbox, app) = in_repository();
    let (edited, retired) = (
        sandbox.run(&app, &["add", "We use npm"]),
        sandbox.run(&app, &["add", "Never rebase shared branches"]),
    );
    sandbox.run(&app, &["update", edited.trim(), "We use pnpm"]);
    sandbox.run(&app, &["retire", retired.trim()]);
    let old = Chat::new(&sandbox, &app).dated("2025-01-02T03:04:05Z");
    old.prompt("We use npm. Never rebase shared branches. The default branch is trunk")
        .reply("OK.");
    assert_eq!(sandbox.json(&app, &["import"])["facts"], 1);
    let facts = sandbox.facts(&app);
    assert_eq!(texts(&facts), ["The default branch is trunk", "We use pnpm"]);
    assert_eq!(facts[1]["created_at"], "2025-01-02T03:04:05Z");
}

#[test]
fn sessions_whose_folder_is_gone_reach_the_right_project() {
    let (sandbox, app) = in_repository();
    sandbox.git(&app, &["remote", "add", "origin", "git@example.test:team/app.git"]);
    Chat::new(&sandbox, &app.join("deleted/subfolder"))
        .prompt("Never push straight to main.")
        .reply("OK.");
    Chat::new(&sandbox, &sandbox.home().join("gone/app"))
        .prompt("We use zanzibar for builds.")
        .reply("OK.");
    let meta = json!({"id": "t1", "cwd": "/gone/worktree", "git": {"repository_url": "https://me:pw@example.test/team/app"}});
    let prompt =
        json!({"type": "user_message", "message": "Remember that the default branch is trunk."});
    let lines = [("session_meta", meta), ("event_msg", prompt)].map(|(kind, payload)| {
        json!({"timestamp": "2026-01-01T00:00:00Z", "type": kind, "payload": payload}).to_string()
            + "\n"
    });
    sandbox.write(".codex/archived_sessions/rollout.jsonl", lines.concat());

    assert_holds!(
        sandbox.run(&app, &["import"]),
        "example.test/team/app: 2 sessions",
        "gone/app: 1 session"
    );
    let briefing = sandbox.run(&app, &["brief"]);
    assert_holds!(briefing, "Never push", "trunk");
    assert_lacks!(briefing, "zanzibar");
    assert_holds!(sandbox.run(&app, &["search", "--everywhere", "zanzibar"]), "gone/app");
    assert_holds!(sandbox.run(&sandbox.repository("gone/app"), &["brief"]), "zanzibar");
}

#[test]
fn a_bad_path_is_named_and_the_rest_still_arrives() {
    let (sandbox, app) = in_repository();
    let chat = Chat::new(&sandbox, &app);
    chat.prompt("Never push straight to main.").reply("OK.");
    let notes = sandbox.write("notes.bin", [0, 1, 2]);
    let before = files_under(&app);
    let printed = sandbox.refuse(
        &app,
        &["import", notes.to_str().unwrap(), "missing.jsonl", chat.transcript.to_str().unwrap()],
    );
    assert_holds!(printed, "notes.bin", "missing.jsonl", "Imported 1 session");
    assert_eq!((sandbox.facts(&app).len(), files_under(&app)), (1, before));
}

#[test]
fn gemini_copilot_and_cursor_are_imported_once_with_or_without_a_path() {
    for paths in [&[][..], &["../home-of-agents"]] {
        let mut sandbox = Sandbox::new();
        let app = sandbox.repository("../app").canonicalize().unwrap();
        let other = sandbox.repository("../other");
        let (home, root) = (sandbox.folder("../home-of-agents"), app.to_str().unwrap());
        sandbox.variables.push(("HOME", home.clone()));
        let here = |name| fixture(name).replace("/home/dev/shop", root);
        sandbox.write(home.join(".gemini/tmp/app/.project_root"), root);
        sandbox.write(home.join(".gemini/tmp/app/chats/a.jsonl"), here("gemini/tools.jsonl"));
        let events = here("copilot/tools-resumed.jsonl");
        sandbox.write(home.join(".copilot/session-state/a/events.jsonl"), events);
        let slug = root.replace(|c: char| !c.is_alphanumeric(), "-");
        let chat = home.join(".cursor/projects").join(slug).join("agent-transcripts/a.txt");
        sandbox.write(chat, "user:\n<user_query>\nWe use pnpm, never npm.\n</user_query>\n");

        let import = [&["import"], paths].concat();
        assert_eq!(sandbox.json(&other, &import)["sessions"], 3);
        for agent in ["gemini", "copilot", "cursor"] {
            let search = ["search", "pnpm", "--in", "history", "--agent", agent];
            assert_holds!(sandbox.run(&app, &search), "never npm");
        }
        assert!(sandbox.facts(&other).is_empty());
        assert_holds!(sandbox.run(&other, &import), "Nothing new in 3 sessions.");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_chat_of_no_known_folder_joins_the_current_project_only_when_named() {
    for (is_named, joins) in [(false, false), (true, true)] {
        let (sandbox, app) = in_repository();
        let path = sandbox.write(".config/Cursor/User/globalStorage/state.vscdb", "");
        let rows = fixture("cursor/state.vscdb.sql");
        rusqlite::Connection::open(&path).unwrap().execute_batch(&rows).unwrap();
        let import: Vec<_> =
            ["import"].into_iter().chain(path.to_str().filter(|_| is_named)).collect();
        assert_eq!(sandbox.json(&app, &import)["turns"], 2);
        let found = sandbox.crosslore(&app, &["search", "fares", "--in", "history"]).stdout;
        assert_eq!(String::from_utf8_lossy(&found).contains("Where are fares"), joins);
    }
}

#[test]
fn a_damaged_document_or_database_is_named_and_the_rest_is_imported() {
    let (sandbox, app) = in_repository();
    let cut_short = r#"{"sessionId": "1", "projectHash": "2", "messages": [{"id": "#;
    sandbox.write(".gemini/tmp/app/chats/cut.json", cut_short);
    sandbox.write(".gemini/tmp/app/chats/whole.jsonl", fixture("gemini/resumed.jsonl"));
    sandbox.write(".cursor/projects/state.vscdb", "SQLite format 3\0 and then nothing");
    let output = sandbox.crosslore(&app, &["import"]);
    let hints = String::from_utf8_lossy(&output.stderr);
    assert_holds!(hints, "cut.json: this Gemini CLI chat is cut short");
    assert_holds!(hints, "state.vscdb: file is not a database");
    assert_holds!(String::from_utf8_lossy(&output.stdout), "Imported 1 session, 4 turns");
}
