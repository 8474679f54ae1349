//! Runs the scripts in `chromium/`. With `SCREENSHOTS=FOLDER` they save a picture of every page.

use std::env;
use std::path::Path;

use serde_json::{Value, json};

use super::scene::{MARKUP, shop};
use crate::support::dashboard::Ui;
use crate::support::{Chat, Sandbox, files_holding, in_repository, succeed, with_packages};
use crate::team::rig::{Database, Team};

fn drive(sandbox: &Sandbox, folder: &Path, script: &str, given: Value) {
    let browser = ["chromium", "chromium-browser", "google-chrome"].map(which::which);
    let browser = browser.into_iter().flatten().next().expect("this test needs Chromium on PATH");
    let mut command = sandbox.command("node", folder);
    command.arg(with_packages("tests/dashboard/chromium").join(script)).arg(given.to_string());
    command.env("CHROMIUM", browser).envs(env::var_os("SCREENSHOTS").map(|it| ("SCREENSHOTS", it)));
    // The path of Chromium's socket must be short.
    let temporary = tempfile::tempdir().unwrap();
    assert_eq!(succeed(command.env("TMPDIR", temporary.path()).output().unwrap()), "done\n");
}

#[test]
fn facts_are_searched_edited_reviewed_and_forgotten() {
    let (sandbox, shop) = shop();
    let ui = Ui::start(&sandbox, &shop);
    drive(&sandbox, &shop, "correct.js", json!({"address": ui.address}));
    assert_eq!(files_holding(&sandbox.data(), "hosting plan"), [] as [&Path; 0]);
}

#[test]
fn every_page_fits_in_both_themes_and_on_a_narrow_screen() {
    let (sandbox, shop) = shop();
    let ui = Ui::start(&sandbox, &shop);
    let (new, app) = in_repository();
    let empty = Ui::start(&new, &app);
    drive(&sandbox, &shop, "tour.js", json!({"address": ui.address, "empty": empty.address}));
}

#[test]
fn markup_stays_text() {
    let (sandbox, _) = in_repository();
    let app = sandbox.repository("<b onclick=alert(1)>app");
    let chat = Chat::new(&sandbox, &app);
    chat.prompt(&format!("Remember that {MARKUP}")).edit("<svg onload=alert(1)>.js");
    chat.fail(MARKUP, &format!("error: {MARKUP}")).reply(MARKUP).stop();
    let id = sandbox.run(&app, &["add", &format!("Also: {MARKUP}"), "--why", MARKUP]);
    let ui = Ui::start(&sandbox, &app);
    drive(
        &sandbox,
        &app,
        "markup.js",
        json!({"address": ui.address, "markup": MARKUP, "id": id.trim()}),
    );
}

#[test]
fn a_team_signs_in_and_a_reader_is_refused() {
    let team = Team::start(Database::Sqlite);
    let [admin, writer, reader] = [("ana", "admin"), ("bob", "writer"), ("cy", "reader")]
        .map(|(user, role)| team.key("shop", user, role));
    let (sandbox, shop) = shop();
    let mut join = sandbox.command(sandbox.binary(), &shop);
    succeed(join.args(["join", &team.node.url]).env("CROSSLORE_KEY", &admin).output().unwrap());
    sandbox.run(&shop, &["sync"]);
    let keys = json!({"admin": admin, "writer": writer, "reader": reader, "other": team.key("site", "ana", "reader")});
    drive(&sandbox, &shop, "team.js", json!({"address": team.node.url, "keys": keys}));
}
