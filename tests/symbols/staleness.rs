use std::fs;

use super::{App, BILLING, GOTCHA, NOTHING, RETRY};
use crate::assert_holds;
use crate::support::{Chat, files_holding, files_under};

const LOST: [&str; 1] = ["retry_payment()"];

#[test]
fn a_fact_is_stale_while_its_symbol_is_gone() {
    let app = App::billing();
    app.write("retry.py", "# retry_payment was here\n");
    app.work();
    let briefing = Chat::new(&app.sandbox, &app.top).start("startup");
    assert_holds!(briefing, "(stale: this checkout no longer has retry_payment())");

    app.write("again.py", RETRY);
    app.work();
    assert_eq!(app.missing(), NOTHING);
}

#[test]
fn a_change_shows_before_the_worker_has_run_and_a_move_does_not() {
    let app = App::billing();
    app.remove("retry.py");
    assert_eq!(app.missing(), LOST);
    app.write("new/place.py", RETRY);
    assert_eq!(app.missing(), NOTHING);
    app.work();
    assert_eq!(app.missing(), NOTHING);

    app.remove("new/place.py");
    app.work();
    assert_eq!(app.missing(), LOST);
    app.write("new/place.py", RETRY);
    assert_eq!(app.missing(), NOTHING);
}

#[test]
fn a_fact_saved_before_its_symbol_was_written_can_lose_it() {
    let app = App::new(&[], &[GOTCHA]);
    assert_eq!(app.missing(), NOTHING);
    app.write("retry.py", RETRY);
    app.work();
    app.remove("retry.py");
    app.work();
    assert_eq!(app.missing(), LOST);
}

#[test]
fn what_never_meant_our_code_is_not_stale() {
    let code = "def loads(): pass\ndef release(): pass\nclass GitHub: pass\nDATABASE_URL = 1\n\
                class Reader:\n    def print(self): pass\ndef old_charge(): pass\n";
    let facts = [
        "Never call json.loads() on a request",
        "The `release` branch is protected",
        "Issues live on GitHub",
        "Set DATABASE_URL first",
        "Log, and never print()",
        "useEffect() runs twice",
    ];
    let app = App::new(&[("a.py", code)], &facts);
    app.write("a.py", "import os\nurl = os.environ['DATABASE_URL']\n");
    app.add(&["old_charge() was removed for good"]);
    app.work();
    assert_eq!(app.missing(), NOTHING);
}

#[test]
fn a_file_that_cannot_be_read_well_or_an_alias_may_still_have_the_symbol() {
    let padding = "# padding\n".repeat(120_000);
    let cases = [
        ("retry.py", "<<<<<<< HEAD\ndef (((".to_owned()),
        ("retry.py", padding.clone()),
        ("moved.py", format!("{RETRY}{padding}")),
        ("moved.py", "x = [\ndef retry_payment(:".into()),
        ("moved.py", "from paylib import again as retry_payment".into()),
        ("moved.py", "retry_payment = with_backoff(pay)".into()),
        ("moved.rs", "retrying!(retry_payment, 3);".into()),
        ("moved.ts", "export const { retry_payment } = makeClient();".into()),
    ];
    let app = App::billing();
    for (path, text) in cases {
        app.write("retry.py", RETRY);
        app.work();
        app.write("retry.py", "");
        app.write(path, &text);
        app.work();
        assert_eq!(app.missing(), NOTHING, "{text:.40}");
        app.write(path, "");
        app.work();
        assert_eq!(app.missing(), LOST, "{text:.40}");
    }
}

#[test]
fn a_lost_index_makes_nothing_stale_and_forgets_no_loss() {
    let app =
        App::new(&[("billing.py", BILLING), ("retry.py", RETRY)], &[GOTCHA, "charge() is slow"]);
    app.remove("retry.py");
    app.work();
    let is_index = |file: &&_| format!("{file:?}").contains("index-v");
    files_under(&app.sandbox.data())
        .iter()
        .filter(is_index)
        .for_each(|it| fs::remove_file(it).unwrap());
    assert_eq!(app.missing(), NOTHING);
    app.work();
    assert_eq!(app.missing(), LOST);
}

#[test]
fn each_worktree_has_its_own_truth() {
    let app = App::billing();
    app.sandbox.git(&app.top, &["worktree", "add", "../other"]);
    let other = app.top.with_file_name("other");
    let is_stale_there = || app.sandbox.facts(&other)[0]["stale"] == true;
    app.sandbox.write(other.join("retry.py"), RETRY);
    app.sandbox.run(&other, &["worker"]);

    app.remove("retry.py");
    app.work();
    assert_eq!((app.missing().len(), is_stale_there()), (1, false));

    app.write("retry.py", RETRY);
    app.work();
    fs::remove_file(other.join("retry.py")).unwrap();
    app.sandbox.run(&other, &["worker"]);
    assert_eq!((app.missing().len(), is_stale_there()), (0, true));
}

#[test]
fn a_stale_fact_can_be_accepted() {
    let app = App::billing();
    app.remove("retry.py");
    app.work();
    let id = app.sandbox.json(&app.top, &["review"])[0]["id"].take();
    app.run(&["review", "--accept", id.as_str().unwrap()]);
    app.work();
    assert_eq!(app.missing(), NOTHING);
}

#[test]
fn forgetting_leaves_no_word_of_the_fact() {
    let app =
        App::new(&[("quokka.py", RETRY)], &["retry_payment() in quokka.py calls wombat_api()"]);
    app.remove("quokka.py");
    app.work();
    app.run(&["forget", app.sandbox.facts(&app.top)[0]["id"].as_str().unwrap()]);
    for word in ["retry_payment", "quokka", "wombat"] {
        assert_eq!(files_holding(&app.sandbox.data(), word), NOTHING.map(std::path::PathBuf::from));
    }
    let index = files_under(&app.sandbox.data())
        .into_iter()
        .find(|it| format!("{it:?}").contains("index-v"));
    let index = rusqlite::Connection::open(index.unwrap()).unwrap();
    let sql = "SELECT (SELECT count(*) FROM fact_names) + (SELECT count(*) FROM lost_symbols)";
    assert_eq!(index.query_row(sql, (), |row| row.get::<_, u32>(0)).unwrap(), 0);
}
