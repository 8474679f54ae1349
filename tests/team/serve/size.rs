//! The short cuts that keep a large project quick give the same answers.

use serde_json::json;

use super::search;
use crate::team::rest::{add, each};
use crate::team::rig::events::put;
use crate::team::rig::{Database, Team};

#[test]
fn a_correction_finds_its_fact_among_many_with_its_words() {
    let team = Team::start(Database::Sqlite);
    let key = team.key("app", "ana", "writer");
    let say = |text: &str| {
        team.post(&key, "/add", &json!({"messages": [{"role": "user", "content": text}]}))
    };
    let old = each(say("We always deploy the billing service with Ansible."), "id");
    for batch in 0..3 {
        let event = |number| {
            let text = format!("The deploy log of service s{batch}x{number} is kept for a week.");
            put(&format!("{batch}{number:09}"), &text)
        };
        let events: Vec<_> = (0..400).map(event).collect();
        team.post(&key, "/v1/events", &json!({"events": events})).ok();
    }
    let correction = say("We now deploy the billing service with Terraform instead of Ansible.");
    assert_eq!(each(correction, "replaces"), [json!(old)]);
}

#[test]
fn search_follows_every_kind_of_change() {
    let team = Team::start(Database::Sqlite);
    let key = team.key("app", "ana", "writer");
    let found = || {
        let mut found = search(&team.node, &key, "npm pnpm dock");
        found.sort();
        found
    };
    let say = |text: &str| {
        team.post(&key, "/add", &json!({"messages": [{"role": "user", "content": text}]})).ok();
    };
    assert_eq!(found(), [""; 0]);
    let id = add(&team, &key, "Ship from the north dock.");
    assert_eq!(found(), ["Ship from the north dock."]);
    say("We always use npm here.");
    assert_eq!(found().len(), 2);

    say("We moved from npm to pnpm.");
    assert_eq!(found(), ["Ship from the north dock.", "We moved from npm to pnpm"]);
    let edit = json!({"id": id, "text": "Ship from the south dock."});
    team.node.call("PUT", "/update", Some(&key), Some(&edit)).ok();
    assert_eq!(found(), ["Ship from the south dock.", "We moved from npm to pnpm"]);
    team.node.call("DELETE", &format!("/delete/{id}"), Some(&key), None).ok();
    assert_eq!(found(), ["We moved from npm to pnpm"]);
}
