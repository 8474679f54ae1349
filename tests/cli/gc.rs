//! Retention, and `gc`.

use serde_json::json;

use crate::support::{Chat, Sandbox, files_holding, in_repository, texts};
use crate::{assert_holds, assert_lacks};

const OLD_RULE: &str = "Never push straight to main";

fn with_old_history() -> (Sandbox, std::path::PathBuf) {
    let (sandbox, app) = in_repository();
    let old = Chat::new(&sandbox, &app).dated("2020-01-01T00:00:00Z");
    old.prompt(OLD_RULE).reply("OK.").prompt("Tidy up").edit("zanzibar.rs");
    old.todos(&[("Visit zanzibar", "pending")]);
    (0..1200).for_each(|step| _ = old.reply(&format!("Zanzibar, step {step}. ").repeat(60)));
    Chat::new(&sandbox, &app).prompt("Where is timbuktu?").reply("In Mali.");
    sandbox.run(&app, &["import"]);
    (sandbox, app)
}

#[test]
fn gc_removes_old_turns_for_good_gives_their_room_back_and_keeps_facts_and_documents() {
    let (sandbox, app) = with_old_history();
    let notes = sandbox.write("notes.txt", "The ferry to Lamu leaves at dawn.");
    let file = std::fs::File::options().write(true).open(&notes).unwrap();
    file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
    sandbox.run(&app, &["import", notes.to_str().unwrap()]);
    assert_eq!(sandbox.json(&app, &["gc"])["turns"], 0);
    sandbox.run(&app, &["config", "set", "history_days", "90"]);
    assert_holds!(sandbox.run(&app, &["gc", "--dry-run"]), "Would remove 1203 turns");
    assert_holds!(sandbox.run(&app, &["search", "zanzibar"]), "step");

    let outcome = sandbox.json(&app, &["gc"]);
    assert_eq!(outcome["turns"], 1203);
    assert!(outcome["freed_bytes"].as_u64() > outcome["bytes"].as_u64().map(|left| 4 * left));
    assert!(files_holding(&sandbox.data(), "zanzibar").is_empty());
    assert_eq!(sandbox.json(&app, &["import"])["turns"], 0);
    let facts = sandbox.facts(&app);
    assert_eq!(texts(&facts), [OLD_RULE]);
    assert_holds!(sandbox.run(&app, &["show", facts[0]["id"].as_str().unwrap()]), OLD_RULE);
    assert_holds!(sandbox.run(&app, &["search", "timbuktu ferry"]), "Where is", "Lamu");
    assert_holds!(sandbox.run(&app, &["timeline"]), "timbuktu");
    sandbox.run(&app, &["forget", facts[0]["id"].as_str().unwrap()]);
    sandbox.run(&app, &["verify"]);
}

#[test]
fn the_worker_removes_once_a_day_what_was_too_old_at_its_last_run_too() {
    let (sandbox, app) = with_old_history();
    let work_at = |shift| {
        let clock = ["faketime", "--exclude-monotonic", "-f", shift];
        sandbox.under(&clock, || sandbox.run(&app, &["worker"]))
    };
    assert_lacks!(work_at("+0d"), "Removed");
    sandbox.run(&app, &["config", "set", "history_days", "90"]);
    assert_lacks!(work_at("+5y"), "Removed");
    assert_holds!(work_at("+0d"), "Removed 1203 old turns");
    Chat::new(&sandbox, &app).dated("2020-01-01T00:00:00Z").tell("Hello");
    assert_lacks!(work_at("+0d"), "Removed");
    assert_eq!(sandbox.json(&app, &["status"])["project"]["turns"], json!(4));
}

#[test]
fn a_bad_number_of_days_removes_nothing() {
    let (sandbox, app) = in_repository();
    Chat::new(&sandbox, &app).dated("2020-01-01T00:00:00Z").tell("Hello");
    for days in ["0", "-1", "soon", "99999"] {
        assert_holds!(sandbox.refuse(&app, &["gc", &format!("--days={days}")]), "--days");
    }
    assert_holds!(sandbox.refuse(&app, &["config", "set", "history_days", "1,5"]), "whole number");
    sandbox.write(sandbox.data().join("config.toml"), "history_days = -5\n");
    assert_eq!(sandbox.json(&app, &["gc"])["turns"], 0);
}
