//! A ledger of each format stays readable, and one of a later format is left alone.

use super::{fields, host_json, host_refuses, me};
use crate::assert_holds;
use crate::team::rig::{Database, Team};

on_both!(a_ledger_of_format_1_opens_whole_and_a_newer_one_is_refused);

/// Written by the release that made the format, in SQL that both databases take.
const FORMAT_1: &str = include_str!("../../fixtures/format-1/team.sql");

fn a_ledger_of_format_1_opens_whole_and_a_newer_one_is_refused(database: Database) {
    let mut team = Team::start(database);
    team.node.kill();
    match &team.cluster {
        Some(_) => team.tamper("DROP SCHEMA public CASCADE; CREATE SCHEMA public"),
        None => {
            std::fs::remove_dir_all(team.host.data()).unwrap();
            std::fs::create_dir(team.host.data()).unwrap();
        }
    }
    team.tamper(FORMAT_1);
    team.node.restart(&team.host);

    let keys =
        fields(&host_json(&team, &["key", "list"]), &["workspace", "project", "user", "role"]);
    assert_eq!(keys, ["acme app cy admin", "acme app ana writer", "acme site bob reader"]);
    assert_holds!(team.run(&["verify"]), "database is intact: 4 events and 16 audit rows");
    let key =
        format!("clk_{}", FORMAT_1.split("cy's key ends in ").nth(1).unwrap().get(..40).unwrap());
    assert_eq!(me(&team, &key, "rules"), "Write the test first.");
    let facts = team.get(&key, "/list").ok()["results"].take();
    assert_eq!(fields(&facts, &["author", "text"]), ["cy Use pnpm 10."]);
    team.post(
        &key,
        "/add",
        &serde_json::json!({"messages": "Deploy on Tuesdays.", "infer": false}),
    )
    .ok();
    assert_holds!(team.run(&["verify"]), "database is intact: 5 events");

    team.tamper("INSERT INTO formats VALUES (99)");
    for args in [&["serve", "--listen", "127.0.0.1:0"][..], &["key", "list"], &["verify"]] {
        assert_holds!(host_refuses(&team, args), "format 99", "upgrade crosslore");
    }
}
