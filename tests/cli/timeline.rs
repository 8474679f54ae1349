use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::support::{Chat, Sandbox, in_repository};
use crate::{assert_holds, assert_lacks};

fn edit(chat: &mut Chat, date: &'static str, file: PathBuf) {
    chat.date = Some(date);
    chat.tool("Edit", json!({"file_path": file}), "ok", false);
}

/// Two sessions that overlap, one in a worktree. The second was killed.
fn two_sessions() -> (Sandbox, PathBuf, PathBuf) {
    let (mut sandbox, app) = in_repository();
    sandbox.variables.push(("TZ", "UTC".into()));
    sandbox.git(&app, &["branch", "-M", "main"]);
    sandbox.git(&app, &["worktree", "add", "-b", "cache", "../side"]);
    let side = sandbox.home().join("work/side");
    let mut first = Chat::new(&sandbox, &app).dated("2026-03-01T09:00:00Z");
    first.prompt("Speed up\nthe invoice query");
    edit(&mut first, "2026-03-01T09:01:00Z", app.join("src/db.rs"));
    edit(&mut first, "2026-03-01T09:02:00Z", app.join("src2/main.rs"));
    edit(&mut first, "2026-03-01T09:03:00Z", app.join("src/db.rs"));
    first.date = Some("2026-03-02T11:00:00Z");
    first.prompt("We decided to keep all queries in src/db.rs because audits need one place.");
    edit(&mut first, "2026-03-02T11:01:00Z", app.join("src/db.rs"));
    first.reply("OK.").stop();

    let mut second = Chat::new(&sandbox, &side).dated("2026-03-01T10:00:00Z");
    second.start("startup");
    second.prompt("Add a cache");
    edit(&mut second, "2026-03-01T10:01:00Z", side.join("src/db.rs"));
    (sandbox, app, side)
}

/// Each moment's type, and its path or goal.
fn outline(moments: &Value) -> Vec<String> {
    let word = |moment: &Value| {
        ["path", "goal", "type"].iter().find_map(|key| moment[key].as_str()).unwrap().to_owned()
    };
    moments.as_array().unwrap().iter().map(word).collect()
}

#[test]
fn sessions_facts_and_folded_touches_come_in_one_order() {
    let (sandbox, app, _) = two_sessions();
    let printed = sandbox.run(&app, &["timeline"]);
    let id = sandbox.facts(&app)[0]["id"].as_str().unwrap().to_owned();
    insta::assert_snapshot!(printed.replace(&id, "ID"));

    let timeline = |flags: &[&str]| outline(&sandbox.json(&app, &[&["timeline"], flags].concat()));
    assert_eq!(
        timeline(&["--since", "2026-03-02"]),
        ["Speed up\nthe invoice query", "fact", "src/db.rs"]
    );
    assert_eq!(timeline(&["--limit", "2"]), ["fact", "src/db.rs"]);
    assert_eq!(timeline(&["--agent", "Claude Code"]).len(), 7);
    assert!(timeline(&["--agent", "codex"]).is_empty());
    assert_eq!(sandbox.json(&sandbox.repository("other"), &["timeline"]), json!([]));

    sandbox.run(&app, &["retire", &id]);
    assert_holds!(sandbox.run(&app, &["timeline"]), &format!("[{id}, retired]"));
    sandbox.run(&app, &["forget", &id]);
    assert_lacks!(sandbox.json(&app, &["timeline", "--file", "src"]), "audits", &id);
}

#[test]
fn a_file_is_found_however_it_is_named() {
    let (sandbox, app, side) = two_sessions();
    sandbox.run(&app, &["add", "Never format src2/main.rs"]);
    let of = |folder: &Path, file: &Path| {
        sandbox.json(folder, &["timeline", "--file", file.to_str().unwrap()])
    };
    let expected = of(&app, Path::new("src/db.rs"));
    let db = "src/db.rs";
    assert_eq!(
        outline(&expected),
        ["Speed up\nthe invoice query", db, "Add a cache", db, "fact", db]
    );
    assert_eq!(expected[3]["prompt"], "Add a cache");

    let (src, docs) = (sandbox.folder("work/app/src"), sandbox.folder("work/side/docs"));
    for (folder, file) in [
        (&app, "./src/".into()),
        (&app, side.join(db)),
        (&src, "db.rs".into()),
        (&src, ".".into()),
        (&src, db.into()),
        (&docs, "../gone/../src/db.rs".into()),
        (&docs, app.join(db)),
    ] {
        assert_eq!(of(folder, &file), expected, "{file:?} in {folder:?}");
    }
    fs::remove_dir_all(&side).unwrap();
    assert_eq!(of(&app, &side.join(db)), expected);
    for stranger in ["src/d%".into(), "db".into(), sandbox.repository("other").join(db)] {
        assert_eq!(of(&app, &stranger), json!([]));
    }
}

#[cfg(feature = "symbols")]
#[test]
fn a_fact_is_tied_to_the_file_that_defines_its_symbol() {
    let (sandbox, app) = in_repository();
    sandbox.write("work/app/src/bill.rs", "pub fn render_invoice() {}\n");
    sandbox.write("work/app/src/main.rs", "fn main() { render_invoice() }\n");
    sandbox.run(&app, &["add", "`render_invoice` must stay pure"]);
    sandbox.crosslore(&app, &["reindex"]);
    assert_holds!(sandbox.run(&app, &["timeline", "--file", "src/bill.rs"]), "must stay pure");
    assert_eq!(sandbox.run(&app, &["timeline", "--file", "src/main.rs"]), "");
}

#[test]
fn agents_get_the_same_timeline() {
    let (sandbox, app, _) = two_sessions();
    let mut client = Client::with_handshake(&sandbox, &sandbox.home(), "editor");
    let result =
        client.call("memory_timeline", json!({"project": "app", "file": "src/db.rs", "limit": 4}));
    assert_eq!(result["earlier"], 2);
    assert_eq!(
        result["timeline"],
        sandbox.json(&app, &["timeline", "--file", "src/db.rs", "--limit", "4"])
    );
    let refusal = client.call("memory_timeline", json!({"project": "app", "since": "lately"}));
    assert_holds!(refusal["error"], "such as 3d");
}
