//! The routes that machines sync through, used as another program would.

use serde_json::{Value, json};

pub use super::rig::events::put;
use super::rig::events::{event, hash};
use super::rig::{Database, Team};
use crate::assert_holds;
use crate::support::{files_holding, made_up_token};

on_both!(
    events_are_stored_once_and_stamped_with_their_author,
    one_refused_event_blocks_no_other,
    only_the_author_or_an_admin_erases,
    a_history_that_the_server_lacks_is_a_conflict,
    a_personal_space_is_its_members_alone,
);

fn push(team: &Team, key: &str, path: &str, events: &[&Value]) -> Vec<String> {
    let results = team.post(key, path, &json!({"events": events})).ok()["results"].take();
    results.as_array().unwrap().iter().map(|it| it["status"].as_str().unwrap().into()).collect()
}

fn events_are_stored_once_and_stamped_with_their_author(database: Database) {
    let team = Team::start(database);
    let (ana, bob) = (team.key("app", "ana", "writer"), team.key("app", "bob", "reader"));
    let event = put("aaaaaaaaaa", "Use pnpm.");
    assert_eq!(push(&team, &ana, "/v1/events", &[&event, &event]), ["stored", "known"]);
    assert_eq!(push(&team, &ana, "/v1/events", &[&event]), ["known"]);

    let page = team.get(&bob, "/v1/events?after=0").ok();
    assert_eq!(page["head"]["seq"], 1);
    assert_eq!(
        (&page["events"][0]["author"], &page["events"][0]["body"]),
        (&json!("ana"), &event["body"])
    );
    let other = team.key("site", "ana", "admin");
    assert_eq!(team.get(&other, "/v1/events").ok()["events"], json!([]));
}

fn one_refused_event_blocks_no_other(database: Database) {
    let team = Team::start(database);
    let ana = team.key("app", "ana", "writer");
    let (mut edited, mut forged) = (put("bbbbbbbbbb", "Use npm."), put("cccccccccc", "Use bun."));
    edited["body"] = "{}".into();
    forged["author"] = "bob".into();
    let secret = put("dddddddddd", &format!("The token is {}", made_up_token()));
    let (long, good) = (put("eeeeeeeeee", &"word ".repeat(500)), put("ffffffffff", "Use pnpm."));
    let statuses = push(&team, &ana, "/v1/events", &[&edited, &forged, &secret, &long, &good]);
    assert_eq!(statuses, ["invalid", "forbidden", "invalid", "invalid", "stored"]);

    let answer = team.post(&ana, "/v1/events", &json!({"events": [{"id": "a", "header": 7}]}));
    assert_eq!((answer.status, &answer.json["error"]["field"]), (400, &json!("events[0].header")));
    let answer = team.post(&ana, "/v1/events", &json!({"events": vec![&good; 501]}));
    assert_eq!(answer.refusal(), (413, "too_large"));
    assert_eq!(team.get(&ana, "/v1/events?after=-1").json["error"]["field"], "after");
}

fn only_the_author_or_an_admin_erases(database: Database) {
    let team = Team::start(database);
    let [ana, bob, cy] = [("ana", "writer"), ("bob", "writer"), ("cy", "admin")]
        .map(|(user, role)| team.key("app", user, role));
    let facts = ["aaaaaaaaaa", "bbbbbbbbbb"];
    let [first, second] = facts.map(|fact| put(fact, "The codename is quokkaberry."));
    let erasures = facts.map(|fact| event("erase", fact, None));
    push(&team, &ana, "/v1/events", &[&first, &second]);

    // To edit a fact does not make it one's own.
    let edit = put(facts[0], "The codename is still quokkaberry.");
    assert_eq!(push(&team, &bob, "/v1/events", &[&edit, &erasures[0]]), ["stored", "forbidden"]);
    assert_eq!(push(&team, &ana, "/v1/events", &[&erasures[0]]), ["stored"]);
    assert_eq!(push(&team, &cy, "/v1/events", &[&erasures[1]]), ["stored"]);
    let late = put(facts[1], "The codename was quokkaberry.");
    assert_eq!(push(&team, &bob, "/v1/events", &[&late]), ["stored"]);

    let page = team.get(&bob, "/v1/events").ok();
    assert!(page["events"].as_array().unwrap().iter().all(|event| event["body"].is_null()));
    assert_eq!(files_holding(&team.host.home(), "quokkaberry"), [] as [std::path::PathBuf; 0]);
}

fn a_history_that_the_server_lacks_is_a_conflict(database: Database) {
    let team = Team::start(database);
    let ana = team.key("app", "ana", "writer");
    push(&team, &ana, "/v1/events", &[&put("aaaaaaaaaa", "Use pnpm.")]);
    let chain = team.get(&ana, "/v1/events").ok()["head"]["chain"].take();
    let after =
        |seq: u8, chain: &str| team.get(&ana, &format!("/v1/events?after={seq}&chain={chain}"));
    assert_eq!(after(1, chain.as_str().unwrap()).ok()["events"], json!([]));
    assert_eq!(after(1, &hash("another")).refusal(), (409, "diverged"));
    assert_holds!(after(2, chain.as_str().unwrap()).text, "restored from a backup");
}

fn a_personal_space_is_its_members_alone(database: Database) {
    let team = Team::start(database);
    let (ana, cy) = (team.key("app", "ana", "reader"), team.key("app", "cy", "admin"));
    let path = "/v1/events?personal=0123456789abcdef";
    let (plain, mut sealed) =
        (put("aaaaaaaaaa", "I like tabs."), put("bbbbbbbbbb", "I like tabs."));
    sealed["body"] = "c2VhbGVk".into();
    assert_eq!(push(&team, &ana, path, &[&plain, &sealed]), ["invalid", "stored"]);
    assert_eq!(team.get(&ana, "/v1/personal").ok()["tags"], json!(["0123456789abcdef"]));
    assert_eq!(team.get(&cy, "/v1/personal").ok()["tags"], json!([]));
    for path in [path, "/v1/events"] {
        assert_eq!(team.get(&cy, path).ok()["events"], json!([]));
    }
}
