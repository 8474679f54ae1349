use std::fs;
use std::os::unix::fs::symlink;
use std::time::{Duration, Instant};

use super::{App, BILLING, GOTCHA, NOTHING, RETRY};
use crate::support::{Chat, files_holding};
use crate::{assert_holds, assert_lacks};

#[test]
fn only_changed_files_are_read_again() {
    let app = App::billing();
    assert_lacks!(app.work(), "symbol");
    app.write("mail.py", "def send(): pass\n");
    assert_holds!(app.work(), "app: 3 symbols in 3 files, 1 changed.");
    fs::rename(app.top.join("retry.py"), app.top.join("again.py")).unwrap();
    assert_holds!(app.work(), "3 symbols in 3 files, 2 changed.");
    assert_eq!(app.told("again.py"), ["again.py defines retry_payment()"]);
    assert_eq!(app.told("retry.py"), NOTHING);
}

#[test]
fn ignored_foreign_and_linked_files_are_left_out() {
    let app = App::new(&[], &[]);
    app.write(".gitignore", "\u{feff}# Made by tools\r\n/gen/\r\n\r\n*_pb.py\r\n");
    app.write("api/.gitignore", "!kept_pb.py\n/local.py\n");
    app.write(".git/info/exclude", "scratch.py\n");
    app.write("env/pyvenv.cfg", "");
    app.write("inner/.git", "gitdir: elsewhere");
    let left_out = "gen/a.py a_pb.py api/local.py scratch.py env/a.py inner/a.py .cache/a.py \
                    web/node_modules/a/a.js a.min.js";
    let kept = "api/kept_pb.py api/gen/a.py api/deep/local.py local.py";
    left_out.split(' ').for_each(|path| app.write(path, ""));
    kept.split(' ').for_each(|path| app.write(path, RETRY));
    symlink(&app.top, app.top.join("loop")).unwrap();
    symlink(app.top.join("local.py"), app.top.join("link.py")).unwrap();
    assert_holds!(app.work(), "4 symbols in 4 files, 4 changed.");
}

#[test]
fn files_as_people_save_them_are_understood_and_odd_ones_are_counted() {
    let app = App::new(&[], &[GOTCHA]);
    app.write("Billing.PY", format!("\u{feff}{}", BILLING.replace('\n', "\r\n")));
    app.write("retry.py", [b"# caf\xe9\n", RETRY.as_bytes()].concat());
    app.write("binary.ts", [0x47, 0, 0xff, 0x1f].repeat(500));
    app.write("deep.js", format!("{}{}", "[\n".repeat(50_000), "]\n".repeat(50_000)));
    app.write("bundle.js", "function a(){};".repeat(5000));
    assert_holds!(app.work(), "2 symbols in 5 files, 5 changed, 3 too large or not fully parsed.");
    assert_eq!(app.told("charge()"), ["charge() calls retry_payment()"]);
}

#[test]
fn an_update_that_is_cut_short_makes_nothing_stale_and_is_finished_later() {
    let app = App::billing();
    app.write("retry.py", "");
    app.write("zone.py", RETRY);
    let (store, project) = app.open();
    let cut =
        store.update_symbols(&project, crosslore_parser::outline, |done, _| done < 1).unwrap();
    assert_eq!((cut.changed, cut.waiting, app.missing().len()), (1, 1, 0));
    assert_holds!(app.work(), "2 symbols in 3 files, 1 changed.");
}

#[test]
fn a_hook_starts_the_worker_for_its_checkout() {
    let mut app = App::new(&[], &[GOTCHA]);
    app.write("retry.py", RETRY);
    app.sandbox.variables.push(("CROSSLORE_WORKER", "on".into()));
    Chat::new(&app.sandbox, &app.top).start("startup");
    let deadline = Instant::now() + Duration::from_secs(60);
    while app.told("retry.py").is_empty() {
        assert!(Instant::now() < deadline, "no worker built the graph");
        std::thread::sleep(Duration::from_millis(20));
    }
    // This waits for that worker to end.
    assert_lacks!(app.work(), "symbol");
}

#[test]
fn a_paused_project_the_home_folder_and_a_mere_folder_are_not_read() {
    let app = App::new(&[], &[]);
    app.run(&["pause"]);
    app.write("retry.py", RETRY);
    let home = app.sandbox.home();
    let notes = app.sandbox.write("notes/retry.py", RETRY).with_file_name("");
    app.sandbox.write("package.json", "{}");
    for folder in [&app.top, &home, &notes] {
        assert_lacks!(app.sandbox.run(folder, &["worker"]), "symbol");
    }
    app.sandbox.write("notes/pyproject.toml", "");
    assert_holds!(app.sandbox.run(&notes, &["worker"]), "1 symbol in 1 file");

    fs::remove_dir_all(notes).unwrap();
    app.work();
    assert!(files_holding(&app.sandbox.data(), "retry_payment").is_empty());
}
