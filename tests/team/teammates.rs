//! A teammate's facts, as they look on my machine.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::rig::{Database, Machine, Team};
use crate::{assert_holds, assert_lacks};

fn two_writers() -> (Team, Machine, Machine) {
    let team = Team::start(Database::Sqlite);
    let (ana, bo) = (Machine::of(&team, "ana", "writer"), Machine::of(&team, "bo", "writer"));
    (team, ana, bo)
}

fn sync_in_turn(machines: &[&Machine]) {
    machines.iter().for_each(|machine| drop(machine.sync()));
}

fn doubts(machine: &Machine) -> Vec<Value> {
    let doubts = machine.json(&["review"]);
    doubts.as_array().unwrap().iter().map(|doubt| doubt["type"].clone()).collect()
}

#[test]
fn it_shows_its_author_and_is_stale_where_its_file_is_missing() {
    let (_team, ana, bo) = two_writers();
    ana.sandbox.write("work/app/scripts/seed.sh", "");
    let id = ana.add("Seed the database with scripts/seed.sh");
    sync_in_turn(&[&ana, &bo]);
    assert_eq!([&ana, &bo].map(|it| it.facts()[0]["author"].clone()), [json!(null), json!("ana")]);
    assert_eq!([&ana, &bo].map(|it| it.facts()[0]["stale"].clone()), [false, true]);

    bo.sandbox.write("work/app/scripts/seed.sh", "");
    assert_eq!(bo.facts()[0]["stale"], false);
    for command in [&["brief"][..], &["list"], &["search", "seed"], &["show", &id]] {
        assert_holds!(bo.run(command), "ana");
    }
}

#[test]
fn it_keeps_its_author_until_another_answers_for_its_words() {
    let (team, ana, bo) = two_writers();
    let cy = Machine::of(&team, "cy", "reader");
    let id = ana.add("Invoices are numbered by the billing service");
    let author_after = |machine: &Machine, command: &[&str]| {
        sync_in_turn(&[&ana, &bo]);
        machine.run(command);
        sync_in_turn(&[machine, &cy]);
        cy.json(&["show", &id])["author"].clone()
    };
    assert_eq!(author_after(&bo, &["update", &id, "--pin"]), "ana");
    assert_eq!(author_after(&bo, &["update", &id, "--kind", "gotcha"]), "ana");
    assert_holds!(bo.run(&["brief"]), "from ana");
    assert_eq!(author_after(&bo, &["update", &id, "--why", "the auditors ask for it"]), "bo");
    assert_eq!(author_after(&ana, &["update", &id, "The ledger numbers the invoices"]), "ana");
    assert_eq!(author_after(&ana, &["retire", &id]), "ana");
    assert_eq!(author_after(&bo, &["retire", "--undo", &id]), "bo");
}

#[test]
fn two_edits_that_crossed_are_both_reviewed() {
    let (_team, ana, bo) = two_writers();
    let id = ana.add("The cache lives for a minute");
    sync_in_turn(&[&ana, &bo]);
    ana.run(&["update", &id, "The cache lives for two minutes"]);
    bo.run(&["update", &id, "The cache lives for an hour"]);
    sync_in_turn(&[&ana, &bo, &ana]);
    for machine in [&ana, &bo] {
        assert_eq!(machine.texts(), ["The cache lives for an hour"]);
        assert_holds!(machine.run(&["review"]), "two edits", "two minutes", "an hour");
    }
    ana.run(&["review", "--accept", &id]);
    sync_in_turn(&[&ana, &bo]);
    assert_eq!(doubts(&bo), [] as [Value; 0]);
}

#[test]
fn two_facts_that_crossed_and_cannot_both_hold_are_flagged() {
    let (_team, ana, bo) = two_writers();
    ana.chat().tell("The dev server runs on port 3000.");
    bo.chat().tell("The dev server runs on port 5173.");
    ana.add("Staging runs Postgres 16");
    bo.add("Production runs Postgres 15");
    sync_in_turn(&[&ana, &bo, &ana, &bo]);
    for machine in [&ana, &bo] {
        assert_eq!((machine.facts().len(), doubts(machine)), (4, vec![json!("conflict")]));
        assert_holds!(machine.run(&["brief"]), "may conflict with the newer");
    }
}

#[test]
fn only_an_admin_erases_it() {
    let (team, ana, bo) = two_writers();
    let (admin, reader) = (Machine::of(&team, "cy", "admin"), Machine::of(&team, "di", "reader"));
    let id = ana.add("Invoices are numbered by the marzipan service");
    sync_in_turn(&[&ana, &bo, &reader]);

    assert_holds!(reader.run(&["forget", &id]), "Retired", "on this machine only");
    let said = bo.run(&["forget", &id]);
    assert_holds!(said, "Retired", "ana", "admin");
    assert_lacks!(said, "Forgot");
    sync_in_turn(&[&bo, &ana, &admin]);
    assert_eq!(ana.json(&["show", &id])["status"], "retired");

    assert_holds!(admin.run(&["forget", &id]), "Forgot");
    sync_in_turn(&[&admin, &ana, &bo, &reader]);
    assert!([ana, bo, admin, reader].iter().all(|machine| !machine.holds("marzipan")));
}

#[test]
fn doctor_names_what_is_wrong_with_the_key() {
    let (mut team, ana, _bo) = two_writers();
    let diagnosis = || ana.sandbox.refuse(&ana.app, &["doctor"]);
    assert_holds!(ana.run(&["doctor"]), "team: app on http", "as ana (writer)");
    assert_holds!(ana.run(&["status"]), "as ana (writer)", "last sync");
    assert_eq!(ana.json(&["status"])["team"]["user"], "ana");

    let file = ana.sandbox.data().join("teams.json");
    let joined: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let key = joined[0]["key"].as_str().unwrap();
    let swap = |other: &str| fs::write(&file, joined.to_string().replace(key, other)).unwrap();
    swap(&team.key("billing", "ana", "writer"));
    assert_holds!(diagnosis(), "mismatched", "billing");
    swap(&format!("{}{}", &key[..key.len() - 6], "abc234"));
    assert_holds!(diagnosis(), "the key is wrong");
    swap(key);
    team.run(&["key", "revoke", joined[0]["member"]["key"].as_str().unwrap()]);
    assert_holds!(diagnosis(), "was revoked", "crosslore join");
    assert_lacks!(diagnosis(), key);

    team.node.kill();
    fs::set_permissions(&file, PermissionsExt::from_mode(0o644)).unwrap();
    assert_holds!(diagnosis(), "could not reach", "mode 600");
}

#[test]
fn forgetting_the_same_words_of_my_own_says_what_became_of_each() {
    let (_team, ana, bo) = two_writers();
    let (anas, bos) = (ana.add("Never use lodash"), bo.add("Never use lodash"));
    let private = bo.run(&["add", "Never use ferret", "--scope", "personal"]);
    ana.add("Never use ferret");
    sync_in_turn(&[&ana, &bo]);
    assert_lacks!(bo.run(&["forget", private.trim()]), "Retired");
    assert_holds!(bo.run(&["forget", &anas]), &format!("Forgot {bos}"), &format!("Retired {anas}"));
    sync_in_turn(&[&bo, &ana]);
    assert_eq!(ana.texts(), ["Never use ferret"]);
}

#[test]
fn it_has_no_reason_that_its_author_took_back_and_no_second_sentence() {
    let (team, ana, _bo) = two_writers();
    ana.chat().tell("Never release on Tuesdays because my dentist sees me on Tuesdays.");
    ana.run(&["update", ana.facts()[0]["id"].as_str().unwrap(), "--why", ""]);
    ana.chat().tell("Never deploy on Fridays. That's because nobody is on call.");
    ana.add("The logs of production are in /home/deploy/logs");
    ana.sync();
    let served = team.get(&team.key("app", "cy", "reader"), "/v1/events").text;
    assert_holds!(served, "release on Tuesdays", "deploy on Fridays", "/home/deploy/logs");
    assert_lacks!(served, "dentist", "That's because");
}
