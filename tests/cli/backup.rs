use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::support::{
    Chat, Sandbox, files_holding, files_under, in_repository, succeed, texts, wait_until,
};
use crate::{assert_holds, assert_lacks};

const SHOP: &str = "https://example.test/team/shop";

fn with_remote() -> (Sandbox, std::path::PathBuf) {
    let (sandbox, app) = in_repository();
    sandbox.git(&app, &["remote", "add", "origin", SHOP]);
    (sandbox, app)
}

#[test]
fn a_backup_taken_while_hooks_write_has_all_that_they_had_finished() {
    let (sandbox, app) = with_remote();
    sandbox.run(&app, &["add", "Prices are in cents"]);
    let (told, is_done) = (AtomicUsize::new(0), AtomicBool::new(false));
    let backups = std::thread::scope(|scope| {
        scope.spawn(|| {
            let chat = Chat::new(&sandbox, &app);
            for number in (0..500).take_while(|_| !is_done.load(Ordering::SeqCst)) {
                chat.tell(&format!("Never touch the widget{number} table."));
                // It reads what a hook that ran out of time has left.
                sandbox.run(&app, &["list"]);
                told.store(number + 1, Ordering::SeqCst);
            }
        });
        let backups = [1, 2, 3, 4].map(|least| {
            wait_until(|| told.load(Ordering::SeqCst) >= least);
            (told.load(Ordering::SeqCst), sandbox.crosslore(&app, &["backup"]))
        });
        is_done.store(true, Ordering::SeqCst);
        backups
    });
    for (told, output) in backups {
        let (other, app) = with_remote();
        other.run(&app, &["backup", "--restore", succeed(output).trim_end()]);
        other.run(&app, &["verify"]);
        let export = other.run(&app, &["export", "--history"]);
        let (facts, prompts) = (
            export.matches("\"type\":\"fact\"").count(),
            export.matches("\"role\":\"prompt\"").count(),
        );
        assert!(prompts >= told && facts == prompts + 1, "{told} {prompts} {facts}");
    }
    assert_eq!(files_under(&sandbox.data().join("backups")).len(), 4);
}

#[test]
fn a_backup_is_one_private_file_with_settings_and_rules_but_no_key() {
    let (sandbox, app) = with_remote();
    sandbox.run(&app, &["add", "Prices are in cents"]);
    sandbox
        .write(sandbox.data().join("config.toml"), "notices = false\nmodel_key = \"misplaced\"\n");
    sandbox.write(sandbox.data().join("model_key"), "made-up-key");
    sandbox.write(sandbox.data().join("rules.md"), "Be brief.\n");
    let folder = sandbox.folder("safe");
    let file = folder.join("memory.bak");
    let path = file.to_str().unwrap();
    assert_eq!(sandbox.run(&app, &["backup", path]).trim_end(), path);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(
        files_holding(&folder, "made-up-key").len() + files_holding(&folder, "misplaced").len(),
        0
    );
    let bytes = fs::read(&file).unwrap();
    assert_holds!(sandbox.refuse(&app, &["backup", path]), "exists");
    assert_holds!(sandbox.refuse(&app, &["backup", "no/such/file"]), "folder does not exist");

    let (other, app) = with_remote();
    other.run(&app, &["backup", "--restore", path]);
    assert_eq!(texts(&other.facts(&app)), ["Prices are in cents"]);
    assert_eq!(other.run(&app, &["config", "get", "notices"]), "false\n");
    assert_holds!(other.run(&app, &["rules", "show"]), "Be brief.");
    assert_eq!((files_under(&folder), fs::read(&file).unwrap() == bytes), (vec![file], true));

    // It is also a store as it is.
    let (third, app) = with_remote();
    third.write(third.data().join("memory.db"), bytes);
    assert_eq!(texts(&third.facts(&app)), ["Prices are in cents"]);
}

#[test]
fn a_restore_keeps_the_old_store_and_a_process_that_has_it_open_follows() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "early"]);
    let backup = sandbox.run(&app, &["backup"]);
    sandbox.run(&app, &["add", "belated"]);
    // As an MCP server has it.
    let open = rusqlite::Connection::open(sandbox.data().join("memory.db")).unwrap();
    let sql = "SELECT group_concat(body) FROM events";
    let bodies = || open.query_row(sql, (), |row| row.get::<_, String>(0)).unwrap();
    assert_holds!(bodies(), "belated");

    sandbox.run(&app, &["backup", "--restore", backup.trim_end()]);
    assert_lacks!(bodies(), "belated");
    sandbox.run(&app, &["add", "later"]);
    assert_eq!(texts(&sandbox.facts(&app)), ["early", "later"]);
    assert_eq!(files_holding(&sandbox.data().join("backups"), "belated").len(), 1);
    let id = sandbox.facts(&app)[0]["id"].as_str().unwrap().to_owned();
    let said = sandbox.crosslore(&app, &["forget", &id]).stderr;
    assert_holds!(String::from_utf8_lossy(&said), "backups", "may still hold it");
}

#[test]
fn a_damaged_store_is_not_backed_up_but_is_replaced_and_a_bad_backup_changes_nothing() {
    let (sandbox, app) = in_repository();
    sandbox.run(&app, &["add", "early"]);
    let backup = sandbox.run(&app, &["backup"]);
    let backup = backup.trim_end();
    let bytes = fs::read(backup).unwrap();
    for bad in [&bytes[..bytes.len() / 2], b"", b"{}"] {
        let bad = sandbox.write("bad.db", bad);
        assert_holds!(
            sandbox.refuse(&app, &["backup", "--restore", bad.to_str().unwrap()]),
            "damaged"
        );
    }
    assert_eq!(texts(&sandbox.facts(&app)), ["early"]);

    let store = sandbox.data().join("memory.db");
    rusqlite::Connection::open(&store)
        .unwrap()
        .execute_batch("UPDATE events SET body = '{}'")
        .unwrap();
    assert_holds!(sandbox.refuse(&app, &["backup"]), "no backup was written", "body was edited");
    assert_eq!(files_under(&sandbox.data().join("backups")), [Path::new(backup)]);
    fs::write(&store, "no database at all".repeat(100)).unwrap();
    sandbox.run(&app, &["backup", "--restore", backup]);
    assert_eq!(texts(&sandbox.facts(&app)), ["early"]);
    assert_eq!(files_holding(&sandbox.data().join("backups"), "no database at all").len(), 1);
}
