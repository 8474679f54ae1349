use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rusqlite::Connection;

use crate::assert_holds;
use crate::support::{Chat, Sandbox, files_under, in_repository, succeed, texts};

fn memory_db(sandbox: &Sandbox) -> Connection {
    Connection::open(sandbox.data().join("memory.db")).unwrap()
}

#[test]
fn only_the_owner_can_read_the_store() {
    let (sandbox, app) = in_repository();
    fs::create_dir_all(sandbox.data()).unwrap();
    Chat::new(&sandbox, &app).tell("Never push straight to main.");
    sandbox.feed(&app, &["hook", "claude"], "nonsense");
    sandbox.run(&app, &["config", "set", "notices", "off"]);
    sandbox.run(&app, &["install", "claude"]);
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    for file in files_under(&sandbox.data()) {
        assert_eq!(
            (mode(file.parent().unwrap()), mode(&file)),
            (0o700, 0o600),
            "{}",
            file.display()
        );
    }
}

#[test]
fn verify_finds_an_edited_dropped_or_reordered_event() {
    for (tampering, verdict) in [
        ("UPDATE events SET body = replace(body, 'two', 'six')", "body was edited"),
        ("UPDATE events SET body = NULL WHERE seq = 2", "body is missing"),
        (
            "UPDATE events SET header = replace(header, 'put', 'erase') WHERE seq = 2",
            "header was edited",
        ),
        ("UPDATE events SET author = 'x' WHERE seq = 2", "chain breaks"),
        ("DELETE FROM events WHERE seq = 2", "chain breaks"),
        ("DELETE FROM events WHERE seq = 3", "last events are missing"),
        ("UPDATE events SET seq = 0 WHERE seq = 2", "chain breaks"),
    ] {
        let (sandbox, app) = in_repository();
        succeed(sandbox.feed(&app, &["add", "-"], "one\ntwo\nthree"));
        assert_holds!(sandbox.run(&app, &["verify"]), "3 events");
        memory_db(&sandbox).execute_batch(tampering).unwrap();
        assert_holds!(sandbox.refuse(&app, &["verify"]), verdict);
    }
}

#[test]
fn the_index_notices_a_restored_backup() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "early"]);
    let backup = fs::read(sandbox.data().join("memory.db")).unwrap();
    let chat = Chat::new(&sandbox, &app);
    chat.tell("Never deploy zanzibar on Fridays.");
    chat.hook("SessionEnd", serde_json::json!({}));
    sandbox.run(&app, &["add", "late"]);
    assert_holds!(sandbox.run(&app, &["search", "zanzibar"]), "prompt");

    fs::write(sandbox.data().join("memory.db"), backup).unwrap();
    sandbox.run(&app, &["add", "later"]);
    assert_eq!(texts(&sandbox.facts(&app)), ["early", "later"]);
    assert_eq!(sandbox.run(&app, &["search", "zanzibar"]), "");
}

#[test]
fn a_store_of_format_1_opens_whole_with_the_schema_of_a_new_one() {
    let (sandbox, app) = in_repository();
    sandbox.git(&app, &["remote", "add", "origin", "https://example.test/team/shop"]);
    sandbox
        .write(sandbox.data().join("memory.db"), include_bytes!("../fixtures/format-1/memory.db"));
    let printed = [
        &["list", "--status", "all"][..],
        &["search", "--in", "history", "pnpm backups port"],
        &["verify"],
    ];
    insta::assert_snapshot!(printed.map(|args| sandbox.run(&app, args)).join("\n"));

    let (fresh, folder) = in_repository();
    fresh.run(&folder, &["list"]);
    let schema = |sandbox| {
        let sql = "SELECT group_concat(m.name || '.' || ifnull(c.name || ' ' || c.type, ''), ', ' ORDER BY m.name, c.name)
                   FROM sqlite_schema m LEFT JOIN pragma_table_info(m.name) c";
        memory_db(sandbox).query_row(sql, (), |row| row.get::<_, String>(0)).unwrap()
    };
    assert_eq!(schema(&sandbox), schema(&fresh));
}
