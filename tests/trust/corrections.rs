use serde_json::json;

use super::{active, with_status};
use crate::support::{Chat, in_repository};
use crate::{assert_holds, assert_lacks};

#[test]
fn a_change_retires_the_old_fact_and_spares_its_bundled_neighbour() {
    let (sandbox, app) = in_repository();
    Chat::new(&sandbox, &app)
        .dated("2026-01-01T00:00:00Z")
        .tell("We use npm, and the default branch is trunk.");
    let notice =
        Chat::new(&sandbox, &app).dated("2026-01-08T00:00:00Z").tell("We moved from npm to pnpm.");
    assert_eq!(
        active(&sandbox, &app),
        ["We moved from npm to pnpm", "the default branch is trunk"]
    );
    let old = &with_status(&sandbox, &app, "retired")[0];
    let id = old["id"].as_str().unwrap();
    assert_holds!(
        notice["systemMessage"],
        "retired \\\"We use npm\\\"",
        &format!("retire --undo {id}")
    );
    assert_holds!(
        sandbox.run(&app, &["show", id]),
        "no; it is retired",
        "replaced by",
        "We moved from npm to pnpm"
    );

    let hits = sandbox.json(&app, &["search", "npm"]);
    let hits: Vec<_> =
        hits.as_array().unwrap().iter().map(|hit| json!([hit["type"], hit["outdated"]])).collect();
    assert_eq!(json!(hits), json!([["fact", null], ["turn", false], ["turn", true]]));
    sandbox.run(&app, &["retire", "--undo", id]);
    assert_eq!(active(&sandbox, &app).len(), 3);
}

#[test]
fn a_new_value_replaces_the_old_and_can_change_back_while_facts_that_both_hold_stay() {
    let (sandbox, app) = in_repository();
    let tell = |text| Chat::new(&sandbox, &app).tell(text);
    tell("The staging database is Postgres 15.");
    tell("The production database is Postgres 14.");
    tell("The staging database is Postgres 16.");
    assert_eq!(
        active(&sandbox, &app),
        ["The production database is Postgres 14", "The staging database is Postgres 16"]
    );
    tell("The staging database is Postgres 15.");
    assert_eq!(
        active(&sandbox, &app),
        ["The production database is Postgres 14", "The staging database is Postgres 15"]
    );
    assert_eq!(sandbox.json(&app, &["review"]), json!([]));
}

#[test]
fn an_old_transcript_that_arrives_late_replaces_nothing_and_is_itself_outdated() {
    let (sandbox, app) = in_repository();
    Chat::new(&sandbox, &app).tell("The dev server runs on port 5173.");
    Chat::new(&sandbox, &app)
        .dated("2025-01-01T00:00:00Z")
        .prompt("The dev server runs on port 3000.")
        .reply("OK.");
    assert_eq!(sandbox.json(&app, &["import"])["facts"], 0);
    assert_eq!(active(&sandbox, &app), ["The dev server runs on port 5173"]);
    assert_holds!(with_status(&sandbox, &app, "retired")[0]["text"], "3000");
}

#[test]
fn a_rewording_strengthens_a_fact_and_adds_no_row() {
    let (sandbox, app) = in_repository();
    Chat::new(&sandbox, &app).tell("Never push directly to main.");
    Chat::new(&sandbox, &app).tell("Releases are cut on Tuesdays.");
    assert_eq!(Chat::new(&sandbox, &app).tell("dont push straight to main, ever"), json!(null));
    assert_eq!(with_status(&sandbox, &app, "all").len(), 2);
    let best = &sandbox.json(&app, &["brief"])["facts"][0];
    assert_holds!(
        sandbox.run(&app, &["show", best["id"].as_str().unwrap()]),
        "Never push directly",
        "said again 1 time"
    );
}

#[test]
fn a_fact_saved_by_hand_is_not_retired_but_flagged_and_told_after_the_newer() {
    let (sandbox, app) = in_repository();
    let old = sandbox
        .run(&app, &["add", "The dev server runs on port 3000", "--pin", "--kind", "convention"]);
    Chat::new(&sandbox, &app).tell("The dev server runs on port 5173.");
    let doubt = &sandbox.json(&app, &["review"])[0];
    assert_eq!(json!([doubt["type"], doubt["older"]["id"]]), json!(["conflict", old.trim()]));
    let newer = doubt["newer"]["id"].as_str().unwrap();
    let lines = format!(
        "5173\n- [{}] The dev server runs on port 3000 (may conflict with the newer [{newer}])",
        old.trim()
    );
    assert_holds!(sandbox.run(&app, &["brief"]), &lines);
    assert_holds!(sandbox.run(&app, &["show", old.trim()]), newer, "crosslore review");

    sandbox.run(&app, &["retire", old.trim()]);
    assert_eq!(sandbox.json(&app, &["review"]), json!([]));
    assert_lacks!(sandbox.run(&app, &["brief"]), "conflict");
}

#[test]
fn a_fact_added_by_hand_corrects_an_extracted_one_but_no_other_added_by_hand() {
    let (sandbox, app) = in_repository();
    Chat::new(&sandbox, &app).tell("The dev server runs on port 3000.");
    for port in ["4000", "5000"] {
        sandbox.run(&app, &["add", &format!("The dev server runs on port {port}")]);
    }
    assert_eq!(
        active(&sandbox, &app),
        ["The dev server runs on port 4000", "The dev server runs on port 5000"]
    );
}

#[test]
fn a_rule_of_one_project_does_not_retire_a_global_one() {
    let (sandbox, app) = in_repository();
    Chat::new(&sandbox, &app).tell("Remember that in all my projects we use npm.");
    Chat::new(&sandbox, &app).tell("We moved from npm to pnpm.");
    assert_holds!(sandbox.run(&sandbox.repository("other"), &["brief"]), "use npm");
}

#[test]
fn a_remark_is_a_fact_when_it_announces_that_a_known_one_changed() {
    let (sandbox, app) = in_repository();
    Chat::new(&sandbox, &app).tell("We are on Python 3.11.");
    for remark in [
        "maybe we upgraded to python 3.13",
        "restarted the laptop yesterday",
        "upgraded to python 3.12 yesterday",
    ] {
        Chat::new(&sandbox, &app).tell(remark);
    }
    assert_eq!(active(&sandbox, &app), ["upgraded to python 3.12 yesterday"]);
}
